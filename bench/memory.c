#include "memory.h"

#include "testbed/device.h"

#include <math.h>

double memory_total(void) {
#ifdef GPU
  if (device_is_gpu()) {
#ifdef WITH_CUDA
    struct cudaDeviceProp properties;
#else
    hipDeviceProp_t properties;
#endif
    int device;
    GPU_CALL(GetDevice(&device));
    GPU_CALL(GetDeviceProperties(&properties, device));
    return properties.totalGlobalMem;
  }
#endif
  return INFINITY;
}

double memory_used(void) {
#ifdef WITH_CUDA
  if (device_is_gpu()) {
    size_t free_bytes, total_bytes;
    device_wait();
    GPU_CALL(MemGetInfo(&free_bytes, &total_bytes));
    return total_bytes - free_bytes;
  }
#endif
  return NAN;
}
