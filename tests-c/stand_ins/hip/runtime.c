// A HIP runtime with two devices and no GPU. It is compiled against AMD's own header, so its
// signatures, constants and structs are AMD's. It refuses more than the real one does: any stream
// but the null one, and a module or memory of a device that is not current.
#include "counts.h"
#include "machine.h"

#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const struct {
  const char *target;
  int wavefront;
} devices[] = {{"gfx90a:sramecc+:xnack-", 64}, {"gfx1100", 32}};

enum { NUM_DEVICES = 2, COMPUTE_UNITS = 2, PINNED = -1, PAGEABLE = -2 };

StandInCounts stand_in_counts;

static void count_wait(void) { stand_in_counts.waits++; }

static _Thread_local int current;
static _Thread_local hipError_t last_error;

#define REQUIRE(condition, error)                                                                  \
  if (!(condition)) return last_error = (error)

const char *hipGetErrorString(hipError_t error) {
  return error == hipErrorOutOfMemory ? "out of memory" : "refused by the stand-in";
}

hipError_t hipPeekAtLastError(void) { return last_error; }

hipError_t hipGetLastError(void) {
  const hipError_t error = last_error;
  last_error = hipSuccess;
  return error;
}

// Devices

hipError_t hipGetDeviceCount(int *count) { return *count = NUM_DEVICES, hipSuccess; }

hipError_t hipGetDevice(int *device) { return *device = current, hipSuccess; }

hipError_t hipSetDevice(int device) {
  REQUIRE(device >= 0 && device < NUM_DEVICES, hipErrorInvalidDevice);
  return current = device, hipSuccess;
}

// From ROCm 6 on, the header renames both the function and the struct.
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  memset(properties, '?', sizeof *properties);
  strcpy(properties->gcnArchName, devices[device].target);
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
  switch (attribute) {
  case hipDeviceAttributeWarpSize: return *value = devices[device].wavefront, hipSuccess;
  case hipDeviceAttributeMultiprocessorCount: return *value = COMPUTE_UNITS, hipSuccess;
  case hipDeviceAttributeMaxThreadsPerMultiProcessor: return *value = 2048, hipSuccess;
  case hipDeviceAttributeMaxSharedMemoryPerBlock: return *value = STAND_IN_LDS_BYTES, hipSuccess;
  default: return last_error = hipErrorInvalidValue;
  }
}

// Work is done by the time that it is queued.
hipError_t hipDeviceSynchronize(void) { return count_wait(), hipSuccess; }

hipError_t hipStreamSynchronize(hipStream_t stream) {
  REQUIRE(!stream, hipErrorInvalidHandle);
  return hipDeviceSynchronize();
}

// Memory

typedef struct Allocation {
  struct Allocation *next;
  size_t size;
  int owner;
  _Alignas(16) char bytes[];
} Allocation;

static Allocation *allocations;
static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;

static hipError_t allocate(void **start, size_t size, int owner) {
  Allocation *allocation =
      stand_in_has_fault("no_memory") ? NULL : malloc(sizeof *allocation + size);
  REQUIRE(allocation, hipErrorOutOfMemory);
  pthread_mutex_lock(&allocations_lock);
  *allocation = (Allocation){allocations, size, owner};
  allocations = allocation;
  pthread_mutex_unlock(&allocations_lock);
  stand_in_counts.allocations++;
  if (owner >= 0) stand_in_counts.bytes_held += size;
  return *start = memset(allocation->bytes, 0xff, size), hipSuccess;
}

static hipError_t release(void *start, int owner) {
  if (!start) return hipSuccess;
  pthread_mutex_lock(&allocations_lock);
  Allocation **link = &allocations;
  while (*link && ((*link)->bytes != start || (*link)->owner != owner)) link = &(*link)->next;
  Allocation *allocation = *link;
  if (allocation) *link = allocation->next;
  pthread_mutex_unlock(&allocations_lock);
  REQUIRE(allocation, hipErrorInvalidValue);
  if (owner >= 0) stand_in_counts.bytes_held -= allocation->size;
  return free(allocation), hipSuccess;
}

static int owner_of(const char *start, size_t size) {
  int owner = PAGEABLE;
  pthread_mutex_lock(&allocations_lock);
  for (const Allocation *a = allocations; a; a = a->next)
    if (start >= a->bytes && start + size <= a->bytes + a->size) owner = a->owner;
  pthread_mutex_unlock(&allocations_lock);
  return owner;
}

hipError_t hipMalloc(void **start, size_t size) { return allocate(start, size, current); }

hipError_t hipFree(void *start) { return count_wait(), release(start, current); }

hipError_t hipHostMalloc(void **start, size_t size, unsigned flags) {
  REQUIRE(flags == hipHostMallocDefault, hipErrorInvalidValue);
  return allocate(start, size, PINNED);
}

hipError_t hipHostFree(void *start) { return release(start, PINNED); }

static hipError_t copy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  const int target = owner_of(to, size), source = owner_of(from, size);
  // The stand-in libCEED's arrays "on the device" are the CPU's own.
  const int is_on_device = source == current || source == PAGEABLE;
  REQUIRE((kind == hipMemcpyHostToDevice && source < 0 && target == current) ||
              (kind == hipMemcpyDeviceToHost && is_on_device && target < 0) ||
              (kind == hipMemcpyDeviceToDevice && source == current && target == current),
          hipErrorInvalidMemcpyDirection);
  if (kind == hipMemcpyHostToDevice) stand_in_counts.bytes_uploaded += size;
  return memcpy(to, from, size), hipSuccess;
}

hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  return count_wait(), copy(to, from, size, kind);
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
  REQUIRE(!stream && owner_of(from, size) != PAGEABLE, hipErrorInvalidValue);
  return copy(to, from, size, kind);
}

hipError_t hipMemsetAsync(void *to, int value, size_t size, hipStream_t stream) {
  REQUIRE(!stream && owner_of(to, size) == current, hipErrorInvalidValue);
  return memset(to, value, size), hipSuccess;
}

// Events

struct ihipEvent_t {
  struct timespec time;
  int keeps_time, queries;
};

// They count as allocations, so that a leak shows.
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  REQUIRE(flags == hipEventDefault || flags == hipEventDisableTiming, hipErrorInvalidValue);
  REQUIRE(!allocate((void **)event, sizeof **event, PINNED), hipErrorOutOfMemory);
  **event = (struct ihipEvent_t){.keeps_time = flags == hipEventDefault};
  return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t *event) {
  return hipEventCreateWithFlags(event, hipEventDefault);
}

hipError_t hipEventDestroy(hipEvent_t event) { return release(event, PINNED); }

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  REQUIRE(!stream, hipErrorInvalidHandle);
  event->queries = 0;
  return clock_gettime(CLOCK_MONOTONIC, &event->time), hipSuccess;
}

// As in ROCm 5, an event that is not ready is the last error, which the caller must clear.
hipError_t hipEventQuery(hipEvent_t event) {
  REQUIRE(last_error != hipErrorNotReady, hipErrorInvalidValue);
  REQUIRE(!stand_in_has_fault("busy") || ++event->queries > 3, hipErrorNotReady);
  return hipSuccess;
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  REQUIRE(owner_of((char *)event, sizeof *event) == PINNED, hipErrorInvalidHandle);
  return count_wait(), hipSuccess;
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop) {
  REQUIRE(start->keeps_time && stop->keeps_time, hipErrorInvalidHandle);
  *milliseconds = 1e3 * (stop->time.tv_sec - start->time.tv_sec) +
                  1e-6 * (stop->time.tv_nsec - start->time.tv_nsec);
  return hipSuccess;
}

// Kernels

struct ihipModule_t {
  void *library;
  struct ihipModuleSymbol_t {
    void (*kernel)(void);
    unsigned char *lds;
    int device;
  } function;
};

// The stand-in's code is a size, and then a shared library of that size.
static void *load_library(const void *code) {
  char path[] = P_tmpdir "/hip-stand-in-XXXXXX";
  size_t size;
  memcpy(&size, code, sizeof size);
  const int file = mkstemp(path);
  const int is_written = write(file, (const char *)code + sizeof size, size) == (ssize_t)size;
  void *library = is_written ? dlopen(path, RTLD_NOW) : NULL;
  close(file);
  unlink(path);
  return library;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *code) {
  void *library = stand_in_has_fault("bad_code") ? NULL : load_library(code);
  REQUIRE(library, hipErrorInvalidImage);
  const char **target = dlsym(library, "stand_in_target");
  REQUIRE(!strcmp(*target, devices[current].target), hipErrorNoBinaryForGpu);
  REQUIRE(!allocate((void **)module, sizeof **module, current), hipErrorOutOfMemory);
  unsigned char **lds = dlsym(library, "stand_in_lds");
  **module = (struct ihipModule_t){library, {NULL, *lds, current}};
  return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) {
  dlclose(module->library);
  return release(module, current);
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  REQUIRE(module->function.kernel = dlsym(module->library, name), hipErrorNotFound);
  return *function = &module->function, hipSuccess;
}

// Nothing spills, unless that is the fault.
hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute,
                               hipFunction_t function) {
  REQUIRE(function->device == current, hipErrorInvalidDevice);
  switch (attribute) {
  case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
    return *value = stand_in_has_fault("spills") ? 1 << 16 : 0, hipSuccess;
  case HIP_FUNC_ATTRIBUTE_NUM_REGS: return *value = 64, hipSuccess;
  case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return *value = 0, hipSuccess;
  case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return *value = STAND_IN_MOST_THREADS, hipSuccess;
  default: return last_error = hipErrorInvalidValue;
  }
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function,
                                                              int threads, size_t lds_bytes) {
  REQUIRE(function->device == current, hipErrorInvalidDevice);
  REQUIRE(threads > 0 && threads <= STAND_IN_MOST_THREADS, hipErrorInvalidValue);
  return *blocks = lds_bytes <= STAND_IN_LDS_BYTES, hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks, unsigned grid_y,
                                 unsigned grid_z, unsigned threads, unsigned block_y,
                                 unsigned block_z, unsigned lds_bytes, hipStream_t stream,
                                 void **parameters, void **extra) {
  const unsigned wavefront = devices[current].wavefront;
  REQUIRE(function->device == current, hipErrorInvalidDevice);
  REQUIRE(!stream && !extra && lds_bytes <= STAND_IN_LDS_BYTES, hipErrorInvalidValue);
  REQUIRE(blocks > 0 && threads > 0 && threads <= STAND_IN_MOST_THREADS &&
              threads % wavefront == 0 && grid_y * grid_z * block_y * block_z == 1,
          hipErrorInvalidConfiguration);
  REQUIRE(stand_in_run((StandInLaunch){function->kernel, parameters[0], function->lds, blocks,
                                       threads, wavefront, lds_bytes, 0, 0}),
          hipErrorIllegalAddress);
  return hipSuccess;
}

// Memory, events and modules that are still held. Only tests call this.
int stand_in_count_held(void) {
  int count = 0;
  for (const Allocation *a = allocations; a; a = a->next) count++;
  return count;
}
