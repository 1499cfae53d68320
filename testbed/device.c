#include "device.h"

#include <stdlib.h>
#include <string.h>

static bool on_gpu;

#ifdef GPU
#define EITHER(gpu_call, host_call) (on_gpu ? GPU_CALL(gpu_call) : (void)(host_call))

void gpu_must_succeed(GPU(Error_t) error, const char *call) {
  if (error != GPU(Success)) die("%s: %s", call, GPU(GetErrorString)(error));
}
#else
#define EITHER(gpu_call, host_call)                                                                \
  (on_gpu ? die("this program was built without a GPU toolkit") : (void)(host_call))
#endif

void device_select(Ceed ceed) {
  CeedMemType mem_type;
  if (CeedGetPreferredMemType(ceed, &mem_type)) die("the resource has no preferred memory");
  on_gpu = mem_type == CEED_MEM_DEVICE;
}

bool device_is_gpu(void) { return on_gpu; }

CeedMemType device_mem_type(void) { return on_gpu ? CEED_MEM_DEVICE : CEED_MEM_HOST; }

CeedScalar *device_allocate(size_t count) {
  const size_t bytes = (count ? count : 1) * sizeof(CeedScalar);
#ifdef GPU
  if (on_gpu) {
    void *array;
    if (GPU(Malloc)(&array, bytes) == GPU(Success)) return array;
    // Clears the error, so that libCEED does not take it for its own.
    const GPU(Error_t) error = GPU(GetLastError)();
    if (error != GPU(ErrorMemoryAllocation)) gpu_must_succeed(error, "Malloc");
    return NULL;
  }
#endif
  return malloc(bytes);
}

void device_free(CeedScalar *array) { EITHER(Free(array), free(array)); }

void device_copy(CeedScalar *to, const CeedScalar *from, size_t count) {
  const size_t bytes = count * sizeof *to;
  EITHER(MemcpyAsync(to, from, bytes, GPU(MemcpyDeviceToDevice), 0), memcpy(to, from, bytes));
}

// All bits set is NaN in either precision.
void device_fill_nan(CeedScalar *array, size_t count) {
  const size_t bytes = count * sizeof *array;
  EITHER(MemsetAsync(array, 0xff, bytes, 0), memset(array, 0xff, bytes));
}

// Repeats one block by doubling. Its length is prime, so that elements do not repeat with it.
void device_fill_random(CeedScalar *array, size_t count) {
  const size_t period = 1000003;
  size_t filled = count < period ? count : period;
  CeedScalar *block = random_scalars(filled);

  device_store(array, block, filled);
  free(block);
  for (; filled < count; filled *= 2)
    device_copy(&array[filled], array, count - filled < filled ? count - filled : filled);
}

void device_fetch(CeedScalar *to_host, const CeedScalar *from, size_t count) {
  const size_t bytes = count * sizeof *from;
  EITHER(Memcpy(to_host, from, bytes, GPU(MemcpyDeviceToHost)), memcpy(to_host, from, bytes));
}

void device_store(CeedScalar *to, const CeedScalar *from_host, size_t count) {
  const size_t bytes = count * sizeof *to;
  EITHER(Memcpy(to, from_host, bytes, GPU(MemcpyHostToDevice)), memcpy(to, from_host, bytes));
}

void device_wait(void) { EITHER(DeviceSynchronize(), 0); }
