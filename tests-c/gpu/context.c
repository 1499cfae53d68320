// Applies share libCEED's context and its default stream.
#include "support/check_batch.h"
#include "support/harness.h"
#include "testbed/device.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

enum { NUM_ELEM = 501, LENGTH = 1 << 17 };

// Looked up by their versioned names, because cuda.h changes what cuCtxCreate means.
static void *driver_function(const char *name) {
  void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  if (!function) die("the CUDA driver has no %s", name);
  return function;
}

static void expect_right(Batch *batch) {
  expect_batch_right(batch, NUM_ELEM);
  batch_close(batch);
}

static void run_in_own_context(Ceed ceed, Apply apply, Buffers buffers) {
  Batch batch = batch_open(ceed, apply, buffers);
  expect_we_run(ceed, &batch);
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
  expect_we_run(ceed, &batch);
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
  expect_we_run(ceed, &batch);
  expect_right(&batch);
}

// Copies a word a thread, after 20 ms. From sm_90, it first lets the next kernel start.
static void *load_slow_copy(void) {
  int (*load)(void **, const void *) = driver_function("cuModuleLoadData");
  int (*find)(void **, void *, const char *) = driver_function("cuModuleGetFunction");
  int device, major;
  GPU_CALL(GetDevice(&device));
  GPU_CALL(DeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  char text[1024];
  snprintf(text, sizeof text,
           ".version %s\n.address_size 64\n"
           ".entry copy(.param .u64 p_to, .param .u64 p_from, .param .u64 p_bytes) {\n"
           ".reg .u64 to, from, bytes, now, end, at, address; .reg .u32 word; .reg .pred more; %s\n"
           "ld.param.u64 to, [p_to]; ld.param.u64 from, [p_from]; ld.param.u64 bytes, [p_bytes];\n"
           "mov.u64 now, %%globaltimer; add.u64 end, now, 20000000;\n"
           "idle: mov.u64 now, %%globaltimer; setp.lt.u64 more, now, end; @more bra idle;\n"
           "mov.u32 word, %%tid.x; mul.wide.u32 at, word, 4;\n"
           "next: add.u64 address, from, at; ld.u32 word, [address];\n"
           "add.u64 address, to, at; st.u32 [address], word;\n"
           "add.u64 at, at, 4096; setp.lt.u64 more, at, bytes; @more bra next; ret; }",
           major >= 9 ? "7.8\n.target sm_90" : "6.0\n.target sm_60",
           major >= 9 ? "griddepcontrol.launch_dependents;" : "");
  void *module, *function;
  MUST(load(&module, text));
  MUST(find(&function, module, "copy"));
  return function;
}

// Our kernels may start before an earlier one has ended, but must read nothing until it has.
static void run_behind_slow_kernel(Ceed ceed, Apply apply, Buffers buffers, cudaStream_t stream) {
  int (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                cudaStream_t, void **, void **) = driver_function("cuLaunchKernel");
  void *slow_copy = load_slow_copy();
  Batch batch = batch_open(ceed, apply, buffers);
  CeedScalar *kept = device_allocate(LENGTH);
  if (!kept) die("out of GPU memory");
  uint64_t bytes = LENGTH * sizeof *kept;
  CeedScalar *late[] = {buffers.u, buffers.x};
  for (size_t i = 0; i < COUNT(late); i++) {
    device_copy(kept, late[i], LENGTH);
    device_fill_nan(late[i], LENGTH);
    device_wait();
    MUST(launch(slow_copy, 1, 1, 1, 1024, 1, 1, 0, stream, (void *[]){&late[i], &kept, &bytes},
                NULL));
    expect_we_run(ceed, &batch);
    expect_batch_right(&batch, NUM_ELEM);
  }
  batch_close(&batch);
  device_free(kept);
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

  cudaStream_t blocking;
  GPU_CALL(StreamCreate(&blocking));
  for (int i = 0; i < 4; i++) {
    apply.t_mode = i % 2 ? CEED_TRANSPOSE : CEED_NOTRANSPOSE;
    test_case("%s%s, %s behind a slow kernel on %s stream", shape_name(shape), where,
              CeedTransposeModes[apply.t_mode], i / 2 ? "a blocking" : "the default");
    run_behind_slow_kernel(ceed, apply, buffers, i / 2 ? blocking : 0);
  }
  GPU_CALL(StreamDestroy(blocking));
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test(Ceed ceed) {
  CeedInt counts[NUM_ELEM];
  for (CeedInt e = 0; e < NUM_ELEM; e++) counts[e] = random_below(10);
  Buffers buffers = buffers_for(ceed, LENGTH);

  check(ceed, buffers, (Shape){TENSOR, HEX, 3, 4, 1, LAGRANGE}, NULL);
  check(ceed, buffers, (Shape){H1, TET, 10, 14, 1, RANDOM}, NULL);
  check(ceed, buffers, (Shape){TENSOR, HEX, 2, 2, 1, LAGRANGE}, counts);
  buffers_destroy(&buffers);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
