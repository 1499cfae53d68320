// Preloaded into the benchmark, this spoils some calls as a broken backend would. FAULT says how.
// It strikes transposes of bases with two components, and operators.
#include <ceed.h>
#include <ceed/backend.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static bool fault_is(const char *name) { return getenv("FAULT") && !strcmp(getenv("FAULT"), name); }

static void spoil(CeedVector vector) { CeedVectorScale(vector, 1 + 1e-9); }

int CeedBasisApply(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode,
                   CeedEvalMode eval_mode, CeedVector u, CeedVector v) {
  static int calls;
  CeedInt num_comp;
  CeedBasisGetNumComponents(basis, &num_comp);
  const bool strikes = num_comp == 2 && t_mode == CEED_TRANSPOSE;
  // The first call is the rehearsal and the second is checked. Later ones are being timed.
  calls += strikes;

  if (strikes && (fault_is("crash") || (fault_is("late-crash") && calls > 2))) raise(SIGKILL);
  if (strikes && fault_is("hang") && calls > 2) sleep(600);
  if (strikes && fault_is("refuse")) {
    Ceed ceed;
    CeedBasisGetCeed(basis, &ceed);
    return CeedError(ceed, CEED_ERROR_BACKEND, "no %s here", CeedEvalModes[eval_mode]);
  }
  if (strikes && fault_is("idle")) return CEED_ERROR_SUCCESS;
  const int error = NEXT(CeedBasisApply)(basis, num_elem, t_mode, eval_mode, u, v);
  if (strikes && fault_is("spoil")) spoil(v);
  return error;
}

int CeedOperatorApply(CeedOperator op, CeedVector u, CeedVector v, CeedRequest *request) {
  if (fault_is("idle")) return CEED_ERROR_SUCCESS;
  const int error = NEXT(CeedOperatorApply)(op, u, v, request);
  if (fault_is("spoil")) spoil(v);
  return error;
}
