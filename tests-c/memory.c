// Memory does not grow over many cycles, and a full GPU gives an error that the program survives.
// On a GPU this must run alone, since it reads and takes the memory of the whole device.
#include "support/check_batch.h"
#include "support/harness.h"
#include "testbed/device.h"
#include "testbed/plugin.h"

#include <malloc.h>

enum { CYCLES = 10000, WARM_UP = 30, NUM_ELEM = 3, LENGTH = 1 << 16 };

static const CeedInt counts[NUM_ELEM] = {2, 0, 5};

static void cycle(Ceed ceed, Buffers buffers, int index) {
  const Shape tensor = {TENSOR, QUAD, 2, 3, 2, RANDOM}, dense = {H1, TET, 10, 14, 1, RANDOM};
  Basis basis;
  MUST(basis_create(ceed, index % 3 ? tensor : dense, &basis));
  const Apply apply = {&basis, NUM_ELEM, CEED_EVAL_INTERP,
                       .num_points = index % 3 == 1 ? counts : NULL};
  Batch batch = batch_open(ceed, apply, buffers);
  MUST(batch_run(&batch));
  batch_close(&batch);
  MUST(CeedBasisDestroy(&basis.handle));
}

static long host_bytes_used(void) {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

static long device_bytes_free(void) {
  size_t free_bytes = 0;
#ifdef WITH_CUDA
  if (device_is_gpu()) {
    device_wait();
    GPU_CALL(MemGetInfo(&free_bytes, &(size_t){0}));
  }
#endif
  return free_bytes;
}

static void test_cycles(Ceed ceed, Buffers buffers) {
  test_case("%d cycles of create, apply and destroy grow no memory", CYCLES);
  for (int i = 0; i < WARM_UP; i++) cycle(ceed, buffers, i);
  const long device = device_bytes_free(), host = host_bytes_used();
  const uint64_t launches = plugin_launches();
  for (int i = 0; i < CYCLES; i++) cycle(ceed, buffers, i);

  // The allocator counts the blocks that it keeps at hand, but a leak in any one of the three kinds
  // takes at least 32 bytes a time.
  const long growth = host_bytes_used() - host, loss = device - device_bytes_free();
  expect(growth < CYCLES / 3 * 32, "the heap grew by %ld bytes", growth);
  expect(loss <= 0, "the device lost %ld bytes", loss);
  expect(plugin_launches() == launches + CYCLES, "ferroceed did not answer");
}

static void test_full_device(Ceed ceed, Buffers buffers) {
  test_case("a full device gives an error, and the same call works once there is room");
  // Its matrix is 8 MB, more than any scrap that is left.
  Basis basis;
  MUST(basis_create(ceed, (Shape){H1, TET, 1000, 1000, 1, RANDOM}, &basis));
  Batch batch = batch_open(
      ceed, (Apply){.basis = &basis, .num_elem = NUM_ELEM, .eval_mode = CEED_EVAL_INTERP}, buffers);

  CeedScalar *hoard[256];
  size_t held = 0;
  for (size_t count = (size_t)1 << 34; count >= 1 << 17 && held < COUNT(hoard);)
    if ((hoard[held] = device_allocate(count))) held++;
    else count /= 2;
  expect_our_error(ceed, batch_run(&batch), "out of memory");
  while (held) device_free(hoard[--held]);

  expect_success(ceed, batch_run(&batch));
  expect_batch_right(&batch, NUM_ELEM);
  batch_close(&batch);
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test(Ceed ceed) {
  Buffers buffers = buffers_for(ceed, LENGTH);
  test_cycles(ceed, buffers);
  if (device_is_gpu()) test_full_device(ceed, buffers);
  buffers_destroy(&buffers);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
