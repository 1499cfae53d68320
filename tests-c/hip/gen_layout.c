// libCEED 0.12's hip/gen casts any basis's data to stock shared's struct. Here that is libCEED's
// own.
#include "support/harness.h"
#include "testbed/basis.h"
#include "testbed/device.h"

#if HOST_AFTER_0_12 || !__has_include(<../backends/hip-shared/ceed-hip-shared.h>)

static void test(Ceed ceed) {
  (void)ceed;
  test_case("gen finds its arrays in our basis");
  test_skip("it takes the source tree of libCEED 0.12");
}

#else
#include <../backends/hip-shared/ceed-hip-shared.h>
#include <string.h>

enum { P = 3, Q = 4 };

static void expect_holds(const char *name, const CeedScalar *on_device, const CeedScalar *expected,
                         size_t count) {
  CeedScalar found[Q * Q];
  if (!expect(on_device, "%s is null", name)) return;
  device_fetch(found, on_device, count);
  expect(!memcmp(found, expected, count * sizeof *found), "%s holds other values", name);
}

static void test(Ceed ceed) {
  Basis basis;
  CeedBasis_Hip_shared *data;
  CeedScalar collocated_grad[Q * Q];

  test_case("gen finds its arrays in our basis");
  device_select(ceed);
  MUST(basis_create(ceed, (Shape){TENSOR, HEX, P, Q, 1, LAGRANGE}, &basis));
  MUST(CeedBasisGetData(basis.handle, &data));
  MUST(CeedBasisGetCollocatedGrad(basis.handle, collocated_grad));
  expect_holds("d_interp_1d", data->d_interp_1d, basis.interp, P * Q);
  expect_holds("d_grad_1d", data->d_grad_1d, basis.deriv, P * Q);
  expect_holds("d_collo_grad_1d", data->d_collo_grad_1d, collocated_grad, Q * Q);
  expect_holds("d_q_weight_1d", data->d_q_weight_1d, basis.q_weight, Q);
  MUST(CeedBasisDestroy(&basis.handle));
}

#endif

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
