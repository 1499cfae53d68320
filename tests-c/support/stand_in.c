#include "stand_in.h"

#include "harness.h"

#include <ceed/backend.h>
#include <dlfcn.h>

bool host_has_cuda(void) { return dlsym(RTLD_DEFAULT, "CeedQFunctionSetCUDAUserFunction"); }

bool cuda_driver_works(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  int (*init)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
  return init && init(0) == 0;
}

static int init_stand_in(const char *resource, Ceed ceed) {
  (void)resource;
  Ceed cpu;
  CeedCall(CeedInit("/cpu/self/ref/serial", &cpu));
  CeedCall(CeedSetDelegate(ceed, cpu));
  return HOST_AFTER_0_12 ? CeedDestroy(&cpu) : CEED_ERROR_SUCCESS;
}

// Priority 39 beats a real /gpu/cuda/ref, and leaves a bare /gpu/cuda to gen or shared.
void register_stand_in_ref(void) { MUST(CeedRegister("/gpu/cuda/ref", init_stand_in, 39)); }
