// libCEED's three HIP backends, with their own names, priorities and delegation, but on the CPU.
// Linked into libCEED, they take the place of its stubs. Bases that they make themselves use the
// CPU's layout, which is the GPU's only for one element.
#include "vector.h"

#include <hip/hip_runtime_api.h>
#include <stdlib.h>
#include <string.h>

static int adopt_delegate(Ceed ceed, Ceed delegate) {
  CeedCall(CeedSetDelegate(ceed, delegate));
  CeedCall(CeedSetDeterministic(ceed, true));
  return CEED_VERSION_GE(0, 13, 0) ? CeedDestroy(&delegate) : CEED_ERROR_SUCCESS;
}

static int start(const char *resource, Ceed ceed, const char *delegate_resource, Ceed *delegate) {
  const char *option = strstr(resource, ":device_id=");
  const int device = option ? atoi(strchr(option, '=') + 1) : -1;
  CeedCheck(device < 0 || !hipSetDevice(device), ceed, CEED_ERROR_BACKEND, "no such device");
  return CeedInit(delegate_resource, delegate);
}

static int prefer_device(CeedMemType *type) { return *type = CEED_MEM_DEVICE, CEED_ERROR_SUCCESS; }

static int init_ref(const char *resource, Ceed ceed) {
  Ceed cpu;
  CeedCall(start(resource, ceed, "/cpu/self/ref/serial", &cpu));
  // On the CPU's own Ceed, since its operators make vectors too.
  CeedCall(CeedSetBackendFunction(cpu, "Ceed", cpu, "VectorCreate", stand_in_vector_create));
  CeedCall(CeedSetBackendFunction(ceed, "Ceed", ceed, "GetPreferredMemType", prefer_device));
  return adopt_delegate(ceed, cpu);
}

static int init_shared(const char *resource, Ceed ceed) {
  Ceed ref;
  CeedCall(start(resource, ceed, "/gpu/hip/ref", &ref));
  return adopt_delegate(ceed, ref);
}

static int init_gen(const char *resource, Ceed ceed) {
  Ceed shared;
  CeedCall(start(resource, ceed, "/gpu/hip/shared", &shared));
  return adopt_delegate(ceed, shared);
}

int CeedRegister_Hip(void) { return CeedRegister("/gpu/hip/ref", init_ref, 40); }
int CeedRegister_Hip_Shared(void) { return CeedRegister("/gpu/hip/shared", init_shared, 25); }
int CeedRegister_Hip_Gen(void) { return CeedRegister("/gpu/hip/gen", init_gen, 20); }
