// When NVRTC cannot compile a kernel of ours, stock takes the basis over.
// Run it with refusing_nvrtc.c preloaded, and with FERROCEED_CACHE_DIR=off.
#include "support/check_batch.h"
#include "support/check_operator.h"
#include "support/harness.h"
#include "testbed/device.h"
#include "testbed/plugin.h"

enum { NUM_ELEM = 65, LENGTH = 1 << 14 };

static void check(Ceed ceed, Buffers buffers, Shape shape) {
  test_case("stock takes over %s", shape_name(shape));
  Basis basis;
  MUST(basis_create(ceed, shape, &basis));
  for (int i = 0; i < 4; i++) {
    const Apply apply = {.basis = &basis,
                         .num_elem = NUM_ELEM,
                         .eval_mode = i / 2 ? CEED_EVAL_GRAD : CEED_EVAL_INTERP,
                         .t_mode = i % 2 ? CEED_TRANSPOSE : CEED_NOTRANSPOSE};
    Batch batch = batch_open(ceed, apply, buffers);
    expect_success(ceed, batch_run(&batch));
    expect_batch_right(&batch, NUM_ELEM);
    batch_close(&batch);
  }
  expect(plugin_launches() == 0, "a kernel of ours ran");
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test(Ceed ceed) {
  Buffers buffers = buffers_for(ceed, LENGTH);
  check(ceed, buffers, (Shape){TENSOR, QUAD, 2, 3, 1, LAGRANGE});
  check(ceed, buffers, (Shape){H1, TRIANGLE, 6, 4, 1, RANDOM});
  buffers_destroy(&buffers);

  test_case("stock takes over within an operator");
  const OperatorSpec mass = {"MassApply", "u", "v", 1, {TENSOR, QUAD, 2, 3, 1, LAGRANGE}, 0};
  const Path path = check_operator(ceed, ceed, mass);
  expect(path.launches == 0 && path.fused == 0, "a kernel of ours ran");
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
