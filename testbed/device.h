// Memory where a resource keeps its vectors: the GPU's through its runtime, or the host's.
#pragma once

#include "common.h"

// The two runtimes differ only in the prefix of their names.
#if defined(WITH_CUDA)
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#elif defined(WITH_HIP)
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#endif

#ifdef GPU
#define GPU_CALL(call) gpu_must_succeed(GPU(call), #call)
void gpu_must_succeed(GPU(Error_t) error, const char *call);
#endif

// Picks the memory that the other functions use.
void device_select(Ceed ceed);
bool device_is_gpu(void);
CeedMemType device_mem_type(void);

// NULL if there is no room.
CeedScalar *device_allocate(size_t count);
void device_free(CeedScalar *array);

// These two are queued on the default stream.
void device_copy(CeedScalar *to, const CeedScalar *from, size_t count);
void device_fill_nan(CeedScalar *array, size_t count);

void device_fill_random(CeedScalar *array, size_t count);
void device_fetch(CeedScalar *to_host, const CeedScalar *from, size_t count);
void device_store(CeedScalar *to, const CeedScalar *from_host, size_t count);
void device_wait(void);
