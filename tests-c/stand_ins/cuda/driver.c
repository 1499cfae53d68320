// A libcuda.so.1 with two devices, for one thread. It records its calls as state.h says.
#include "state.h"

#include <stddef.h>
#include <stdlib.h>

enum { OUT_OF_MEMORY = 2, INVALID_IMAGE = 200, INVALID_CONTEXT = 201 };
enum { INVALID_HANDLE = 400, NOT_READY = 600, CONTEXT_IS_DESTROYED = 709 };

Driver stand_in_driver = {.primary = {{0}, {1}}, .acquisitions_left = -1};
static Driver *const driver = &stand_in_driver;
static Context *pushed_over[8];
static int depth;

// Every handle and address points just past the context that made it.
enum { HEADER = 16 };

static int acquire(void **handle, size_t bytes) {
  if (!driver->current) return INVALID_CONTEXT;
  if (driver->acquisitions_left >= 0 && driver->acquisitions_left-- == 0) return OUT_OF_MEMORY;
  Context **block = malloc(HEADER + bytes);
  if (!block) return OUT_OF_MEMORY;
  *block = driver->current;
  *handle = (char *)block + HEADER;
  driver->acquired++;
  driver->live++;
  return 0;
}

static int use(void *handle, long *counter) {
  driver->misplaced += *(Context **)((char *)handle - HEADER) != driver->current;
  ++*counter;
  return 0;
}

static int release(void *handle) {
  use(handle, &(long){0});
  free((char *)handle - HEADER);
  driver->live--;
  return 0;
}

#define GIVE(place, value) (*(place) = (value), 0)

// The arguments are the driver's, whether or not the stand-in needs them.
#pragma GCC diagnostic ignored "-Wunused-parameter"

int cuInit(unsigned flags) { return 0; }
int cuGetErrorString(int error, const char **text) {
  return GIVE(text, error == OUT_OF_MEMORY ? "out of memory" : "stand-in error");
}

int cuDeviceGetCount(int *count) { return GIVE(count, NUM_DEVICES); }
int cuDeviceGet(int *device, int ordinal) { return GIVE(device, ordinal); }
int cuDeviceGetName(char *name, int length, int device) { return GIVE(name, 0); }

// Compute capability 9.0, by the numbers of CUdevice_attribute.
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  static const int values[] = {[16] = 4,      [38] = 1572864, [39] = 2048,  [75] = 9,
                               [81] = 233472, [82] = 65536,   [97] = 232448};
  return GIVE(value, attribute <= 97 ? values[attribute] : 0);
}

int cuDevicePrimaryCtxRetain(Context **context, int device) {
  return GIVE(context, &driver->primary[device]);
}
int cuCtxGetCurrent(Context **context) { return GIVE(context, driver->current); }
int cuCtxGetDevice(int *device) { return GIVE(device, driver->current->device); }
int cuCtxGetApiVersion(Context *context, unsigned *version) {
  return driver->is_reset ? CONTEXT_IS_DESTROYED : GIVE(version, 3020);
}
int cuCtxPushCurrent_v2(Context *context) {
  pushed_over[depth++] = driver->current;
  return GIVE(&driver->current, context);
}
int cuCtxPopCurrent_v2(Context **context) {
  *context = driver->current;
  return GIVE(&driver->current, pushed_over[--depth]);
}

int cuMemAlloc_v2(void **address, size_t bytes) { return acquire(address, 0); }
int cuMemFree_v2(void *address) { return release(address); }
int cuMemAllocHost_v2(void **memory, size_t bytes) { return acquire(memory, bytes); }
int cuMemFreeHost(void *memory) { return release(memory); }
int cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) { return use(to, &driver->waits); }
int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
  return use(to, &driver->copies);
}

// The device's clock goes on by 5 us with each launch.
typedef struct {
  bool keeps_time;
  long launches; // negative until it is recorded
} Event;

int cuEventCreate(Event **event, unsigned flags) {
  const int error = acquire((void **)event, sizeof **event);
  return error ? error : GIVE(*event, ((Event){.keeps_time = flags == 0, .launches = -1}));
}
int cuEventDestroy_v2(void *event) { return release(event); }
int cuEventRecord(Event *event, void *stream) {
  event->launches = driver->launches;
  return stream ? INVALID_HANDLE : use(event, &driver->copies);
}
int cuEventQuery(Event *event) {
  if (driver->is_reset) abort();
  return driver->is_busy ? NOT_READY : use(event, &(long){0});
}
int cuEventElapsedTime(float *milliseconds, Event *start, Event *stop) {
  if (!start->keeps_time || !stop->keeps_time || start->launches < 0 || stop->launches < 0)
    return INVALID_HANDLE;
  *milliseconds = 5e-3 * (stop->launches - start->launches);
  return cuEventQuery(stop);
}
int cuEventSynchronize(void *event) { return use(event, &driver->waits); }
int cuStreamSynchronize(void *stream) { return GIVE(&driver->waits, driver->waits + 1); }

int cuModuleLoadData(void **module, const void *code) {
  return driver->rejects_modules ? INVALID_IMAGE : acquire(module, 0);
}
int cuModuleUnload(void *module) { return release(module); }
int cuModuleGetFunction(void **function, void *module, const char *name) {
  return GIVE(function, module);
}
int cuFuncSetAttribute(void *function, int attribute, int value) { return 0; }
// Asked only for the architecture that the code was compiled for.
int cuFuncGetAttribute(int *value, int attribute, void *function) { return GIVE(value, 90); }
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void *function, int threads,
                                                size_t shared_bytes) {
  return GIVE(blocks, 2);
}
int cuLaunchKernelEx(const void *config, void *function, void **parameters, void **extra) {
  driver->last_launch = driver->current;
  return use(function, &driver->launches);
}
