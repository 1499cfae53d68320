#include "stand_in.h"

#include "harness.h"

#include <ceed/backend.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void (*stand_in_select_device)(int device);
int stand_in_shared_starts;

bool host_has_cuda(void) { return dlsym(RTLD_DEFAULT, "CeedQFunctionSetCUDAUserFunction"); }

bool cuda_driver_works(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  int (*init)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
  return init && init(0) == 0;
}

// A vector is one array, which starts as zeros and serves as either kind of memory.
static int get_array(CeedVector vector, CeedMemType mem_type, CeedScalar **array) {
  (void)mem_type;
  return CeedVectorGetData(vector, array);
}

static int has_valid_array(CeedVector vector, bool *has) {
  *has = vector;
  return CEED_ERROR_SUCCESS;
}

static int destroy_vector(CeedVector vector) {
  CeedScalar *array;
  CeedCall(CeedVectorGetData(vector, &array));
  free(array);
  return CEED_ERROR_SUCCESS;
}

static int create_vector(CeedSize length, CeedVector vector) {
  Ceed ceed;
  CeedCall(CeedVectorGetCeed(vector, &ceed));
  CeedCall(CeedSetBackendFunction(ceed, "Vector", vector, "GetArray", get_array));
  CeedCall(CeedSetBackendFunction(ceed, "Vector", vector, "GetArrayRead", get_array));
  CeedCall(CeedSetBackendFunction(ceed, "Vector", vector, "GetArrayWrite", get_array));
  CeedCall(CeedSetBackendFunction(ceed, "Vector", vector, "HasValidArray", has_valid_array));
  CeedCall(CeedSetBackendFunction(ceed, "Vector", vector, "Destroy", destroy_vector));
  if (HOST_AFTER_0_12) CeedCall(CeedDestroy(&ceed));
  return CeedVectorSetData(vector, NEW(CeedScalar, length));
}

static int init_ref(const char *resource, Ceed ceed) {
  const char *device_id = strstr(resource, ":device_id=");
  if (stand_in_select_device)
    stand_in_select_device(device_id ? atoi(strchr(device_id, '=') + 1) : -1);

  Ceed cpu;
  CeedCall(CeedInit("/cpu/self/ref/serial", &cpu));
  CeedCall(CeedSetDelegate(ceed, cpu));
  CeedCall(CeedSetBackendFunction(ceed, "Ceed", ceed, "VectorCreate", create_vector));
  return HOST_AFTER_0_12 ? CeedDestroy(&cpu) : CEED_ERROR_SUCCESS;
}

static int init_shared(const char *resource, Ceed ceed) {
  stand_in_shared_starts++;
  return init_ref(resource, ceed);
}

// Priority 39 beats a real /gpu/cuda/ref, and leaves a bare /gpu/cuda to gen or shared.
void register_stand_in_ref(void) { MUST(CeedRegister("/gpu/cuda/ref", init_ref, 39)); }

void register_stand_in_shared(void) { MUST(CeedRegister("/gpu/cuda/shared", init_shared, 25)); }
