// A Ceed keeps to its own device, and leaves the caller's current.
#include "support/check_batch.h"
#include "support/harness.h"
#include "testbed/device.h"

enum { NUM_ELEM = 101, LENGTH = 1 << 15 };

static void check(Ceed ceed, Buffers buffers, Shape shape, const CeedInt *num_points) {
  Basis basis;
  int own, current;
  GPU_CALL(GetDevice(&own));
  MUST(basis_create(ceed, shape, &basis));
  Batch batch = batch_open(
      ceed, (Apply){&basis, NUM_ELEM, CEED_EVAL_GRAD, CEED_TRANSPOSE, .num_points = num_points},
      buffers);

  GPU_CALL(SetDevice(!own));
  expect_we_run(ceed, &batch);
  GPU_CALL(GetDevice(&current));
  expect(current == !own, "the apply changed the current device");
  GPU_CALL(SetDevice(own));

  expect_batch_right(&batch, NUM_ELEM);
  batch_close(&batch);
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test(Ceed ceed) {
  int num_devices;
  test_case("another device is current at a kernel's first use");
  GPU_CALL(GetDeviceCount(&num_devices));
  if (num_devices < 2) {
    test_skip("this machine has one GPU");
    return;
  }

  CeedInt counts[NUM_ELEM];
  for (CeedInt e = 0; e < NUM_ELEM; e++) counts[e] = random_below(10);
  Buffers buffers = buffers_for(ceed, LENGTH);
  check(ceed, buffers, (Shape){H1, TET, 10, 14, 1, RANDOM}, NULL);
  check(ceed, buffers, (Shape){TENSOR, HEX, 2, 2, 1, LAGRANGE}, counts);
  buffers_destroy(&buffers);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
