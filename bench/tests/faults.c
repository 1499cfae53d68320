// Preloaded into the benchmark, this spoils some calls as a broken backend would. FAULT says how.
// It strikes transposes of bases with two components, and operators. With FAULT=trace, it only says
// when an operator is being built.
#include <ceed.h>
#include <ceed/backend.h>
#include <dlfcn.h>
#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static bool fault_is(const char *name) { return getenv("FAULT") && !strcmp(getenv("FAULT"), name); }

static bool in_operator;
static uint64_t operator_applies;

static void spoil(CeedVector vector) { CeedVectorScale(vector, 1 + 1e-9); }

int CeedBasisApply(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode,
                   CeedEvalMode eval_mode, CeedVector u, CeedVector v) {
  static int calls;
  CeedInt num_comp;
  CeedBasisGetNumComponents(basis, &num_comp);
  const bool strikes = num_comp == 2 && t_mode == CEED_TRANSPOSE && !in_operator;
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

uint64_t FerroceedGetFusedApplyCount(void) {
  if (fault_is("fused-once")) return operator_applies > 0;
  if (fault_is("always-fused")) return operator_applies;
  return NEXT(FerroceedGetFusedApplyCount) ? NEXT(FerroceedGetFusedApplyCount)() : 0;
}

int CeedQFunctionCreateInterior(Ceed ceed, CeedInt length, CeedQFunctionUser function,
                                const char *source, CeedQFunction *qfunction) {
  if (fault_is("trace")) dprintf(STDOUT_FILENO, "building\n");
  return NEXT(CeedQFunctionCreateInterior)(ceed, length, function, source, qfunction);
}

static void spoil_one_entry(CeedVector vector) {
  CeedSize length;
  CeedScalar *entries;
  CeedVectorGetLength(vector, &length);
  CeedVectorGetArray(vector, CEED_MEM_HOST, &entries);
  if (fault_is("last-entry")) entries[length - 1] += 1e-9;
  if (fault_is("middle-nan")) entries[length / 2] = NAN;
  if (fault_is("wobble") && operator_applies % 2) entries[0] *= 1 + 2 * CEED_EPSILON;
  CeedVectorRestoreArray(vector, &entries);
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

int CeedOperatorApply(CeedOperator op, CeedVector u, CeedVector v, CeedRequest *request) {
  static int calls;
  CeedInt num_elem;
  CeedOperator *parts;
  if (fault_is("first-part") && !CeedCompositeOperatorGetSubList(op, &parts)) op = parts[0];
  bool is_composite;
  CeedOperatorIsComposite(op, &is_composite);
  // These faults are for one row. Its first two calls are checked, and later ones are being timed.
  const bool strikes =
      !is_composite && !CeedOperatorGetNumElements(op, &num_elem) && num_elem == 13;
  const bool is_late = strikes && ++calls > 2;

  if ((strikes && fault_is("crash")) || (is_late && fault_is("late-crash"))) raise(SIGKILL);
  if ((strikes && fault_is("early-hang")) || (is_late && fault_is("hang"))) sleep(600);
  if (strikes && fault_is("refuse")) return CEED_ERROR_BACKEND;
  if (fault_is("idle")) return CEED_ERROR_SUCCESS;

  in_operator = true;
  const int error = NEXT(CeedOperatorApply)(op, u, v, request);
  in_operator = false;
  operator_applies++;
  if (fault_is("spoil") || (is_late && fault_is("late-spoil"))) spoil(v);
  spoil_one_entry(v);
  return error;
}
