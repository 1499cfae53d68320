// Applies share libCEED's context and its default stream.
#include "support/batch.h"
#include "support/device.h"
#include "support/harness.h"
#include "support/plugin.h"

#include <dlfcn.h>
#include <unistd.h>

enum { NUM_ELEM = 501, LENGTH = 1 << 17 };

// Looked up by their versioned names, because cuda.h changes what cuCtxCreate means.
static void *driver_function(const char *name) {
  void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  if (!function) die("the CUDA driver has no %s", name);
  return function;
}

static void expect_runs(Ceed ceed, const Batch *batch) {
  const uint64_t launches = plugin_launches();
  expect_success(ceed, batch_run(batch));
  expect(plugin_launches() == launches + 1, "ferroceed did not answer");
}

static void expect_right(Batch *batch) {
  const char *wrong = batch_verify(batch, NUM_ELEM);
  expect(!wrong, "%s", wrong ? wrong : "");
  batch_close(batch);
}

static void run_in_own_context(Ceed ceed, Apply apply, Buffers buffers) {
  Batch batch = batch_open(ceed, apply, buffers);
  expect_runs(ceed, &batch);
  expect_right(&batch);
}

static void run_in_foreign_context(Ceed ceed, Apply apply, Buffers buffers) {
  int (*create)(void **, unsigned, int) = driver_function("cuCtxCreate_v2");
  int (*get_current)(void **) = driver_function("cuCtxGetCurrent");
  int (*set_current)(void *) = driver_function("cuCtxSetCurrent");
  int (*destroy)(void *) = driver_function("cuCtxDestroy_v2");
  Batch batch = batch_open(ceed, apply, buffers);
  void *own, *foreign, *current;
  int device;

  device_wait();
  GPU_CALL(GetDevice(&device));
  MUST(get_current(&own));
  MUST(create(&foreign, 0, device));
  expect_runs(ceed, &batch);
  MUST(get_current(&current));
  expect(current == foreign, "the apply changed the current context");
  MUST(destroy(foreign));
  MUST(set_current(own));
  expect_right(&batch);
}

static void CUDART_CB stall(void *unused) {
  (void)unused;
  usleep(100 * 1000);
}

// A kernel on any stream that does not wait for the default one would read NaN.
static void run_behind_slow_write(Ceed ceed, Apply apply, Buffers buffers) {
  Batch batch = batch_open(ceed, apply, buffers);
  device_fill_nan(buffers.u, LENGTH);
  device_wait();
  GPU_CALL(LaunchHostFunc(0, stall, NULL));
  device_copy(buffers.u, buffers.x, LENGTH);
  expect_runs(ceed, &batch);
  expect_right(&batch);
}

static void check(Ceed ceed, Buffers buffers, Shape shape, const CeedInt *num_points) {
  const char *where = num_points ? " at points" : "";
  Basis basis;
  MUST(basis_create(ceed, shape, &basis));
  Apply apply = {&basis, NUM_ELEM, CEED_EVAL_INTERP, .num_points = num_points};

  test_case("%s%s, a foreign context between applies", shape_name(shape), where);
  run_in_own_context(ceed, apply, buffers);
  run_in_foreign_context(ceed, apply, buffers);

  test_case("%s%s, a foreign context at a kernel's first use", shape_name(shape), where);
  apply.t_mode = CEED_TRANSPOSE;
  run_in_foreign_context(ceed, apply, buffers);
  run_in_own_context(ceed, apply, buffers);

  test_case("%s%s, a slow write queued before the apply", shape_name(shape), where);
  run_behind_slow_write(ceed, apply, buffers);
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test(Ceed ceed) {
  CeedInt counts[NUM_ELEM];
  for (CeedInt e = 0; e < NUM_ELEM; e++) counts[e] = random_below(10);
  Buffers buffers;
  device_select(ceed);
  if (!buffers_create(&buffers, LENGTH, LENGTH, LENGTH)) die("out of GPU memory");

  check(ceed, buffers, (Shape){TENSOR, HEX, 3, 4, 1, LAGRANGE}, NULL);
  check(ceed, buffers, (Shape){H1, TET, 10, 14, 1, RANDOM}, NULL);
  check(ceed, buffers, (Shape){TENSOR, HEX, 2, 2, 1, LAGRANGE}, counts);
  buffers_destroy(&buffers);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
