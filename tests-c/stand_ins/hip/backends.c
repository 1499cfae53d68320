// libCEED's three HIP backends, with their own names, priorities, flags and delegation, but on the
// CPU. Linked into libCEED, they take the place of its stubs. Bases that they make themselves, and
// backend strides, use the CPU's layout, which is the GPU's only for one element.
#include "device_getters.h"
#include "operators.h"
#include "vector.h"

#include <ceed-impl.h>
#include <hip/hip_runtime_api.h>
#include <stdlib.h>
#include <string.h>

static int adopt_delegate(Ceed ceed, Ceed delegate, bool is_deterministic) {
  CeedCall(CeedSetDelegate(ceed, delegate));
  CeedCall(CeedSetDeterministic(ceed, is_deterministic));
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
  CeedCall(CeedSetBackendFunction(cpu, "Ceed", cpu, "VectorCreate", stand_in_vector_create));
  CeedCall(CeedSetBackendFunction(ceed, "Ceed", ceed, "GetPreferredMemType", prefer_device));
  stand_in_add_device_getters(cpu);
  stand_in_own_as_ref(ceed, cpu);
  return adopt_delegate(ceed, cpu, true);
}

#if CEED_VERSION_GE(0, 13, 0)
#define OWNER(object) (object)->obj.ceed
#else
#define OWNER(object) (object)->ceed
#endif

// As the main branch's shared does with one that is too large for it: two creators see one basis.
static int hand_on_dense(CeedElemTopology topology, CeedInt dim, CeedInt P, CeedInt Q,
                         const CeedScalar *interp, const CeedScalar *grad, const CeedScalar *q_ref,
                         const CeedScalar *q_weight, CeedBasis basis) {
  Ceed next = OWNER(basis)->delegate;
  while (!next->BasisCreateH1) next = next->delegate;
  CeedCall(CeedReferenceCopy(next, &OWNER(basis)));
  return next->BasisCreateH1(topology, dim, P, Q, interp, grad, q_ref, q_weight, basis);
}

static int init_shared(const char *resource, Ceed ceed) {
  Ceed ref;
  CeedCall(start(resource, ceed, "/gpu/hip/ref", &ref));
  CeedCall(CeedSetBackendFunction(ceed, "Ceed", ceed, "BasisCreateH1", hand_on_dense));
  return adopt_delegate(ceed, ref, true);
}

static int init_gen(const char *resource, Ceed ceed) {
  Ceed shared;
  CeedCall(start(resource, ceed, "/gpu/hip/shared", &shared));
  CeedCall(stand_in_own_as_gen(ceed));
  return adopt_delegate(ceed, shared, false);
}

int CeedRegister_Hip(void) { return CeedRegister("/gpu/hip/ref", init_ref, 40); }
int CeedRegister_Hip_Shared(void) { return CeedRegister("/gpu/hip/shared", init_shared, 25); }
int CeedRegister_Hip_Gen(void) { return CeedRegister("/gpu/hip/gen", init_gen, 20); }
