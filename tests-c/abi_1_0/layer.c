// libCEED 1.0's symbols, reference counting and basis callbacks, over the real 0.12, which is all
// that CI can get. 0.12's own functions are renamed as in renamed.txt, so its inner calls stay as
// they were. contract.c checks this against a real 1.0.
//
// LAYER_GIT_VERSION  what CeedGetGitVersion gives
// LAYER_RELEASE      if set, it calls itself release 1.0.0
// LAYER_FAULT        a change that a later libCEED might make: see has_fault's callers
#include "layer.h"

#include <ceed-impl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

int Old_CeedGetDelegate(Ceed, Ceed *);
int Old_CeedGetObjectDelegate(Ceed, Ceed *, const char *);
int Old_CeedGetParent(Ceed, Ceed *);
int Old_CeedSetBackendFunction(Ceed, const char *, void *, const char *, void (*)(void));
int Old_CeedSetDelegate(Ceed, Ceed);
int Old_CeedSetObjectDelegate(Ceed, Ceed, const char *);

static bool has_fault(const char *name) {
  const char *fault = getenv("LAYER_FAULT");
  return fault && !strcmp(fault, name);
}

int CeedGetVersion(int *major, int *minor, int *patch, bool *is_release) {
  const bool is_1_0 = getenv("LAYER_RELEASE");
  if (major) *major = is_1_0;
  if (minor) *minor = is_1_0 ? 0 : 12;
  if (patch) *patch = 0;
  if (is_release) *is_release = is_1_0;
  return CEED_ERROR_SUCCESS;
}

int CeedGetGitVersion(const char **version) {
  *version = getenv("LAYER_GIT_VERSION");
  if (!*version) *version = "layer";
  return CEED_ERROR_SUCCESS;
}

// ferroceed only asks whether this is there.
void CeedObjectView(void) { abort(); }

// Reference counting

int CeedBasisGetCeed(CeedBasis basis, Ceed *ceed) { return CeedReference(*ceed = basis->ceed); }

int CeedVectorGetCeed(CeedVector vector, Ceed *ceed) { return CeedReference(*ceed = vector->ceed); }

int CeedElemRestrictionGetCeed(CeedElemRestriction restriction, Ceed *ceed) {
  return CeedReference(*ceed = restriction->ceed);
}

int CeedQFunctionGetCeed(CeedQFunction qf, Ceed *ceed) { return CeedReference(*ceed = qf->ceed); }

int CeedOperatorGetCeed(CeedOperator op, Ceed *ceed) { return CeedReference(*ceed = op->ceed); }

int CeedOperatorGetQFunction(CeedOperator op, CeedQFunction *qf) {
  CeedCheck(!op->is_composite, op->ceed, CEED_ERROR_MINOR, "a composite has no QFunction");
  return *qf = NULL, CeedQFunctionReferenceCopy(op->qf, qf);
}

// The copies leave libCEED's constants uncounted.
int CeedOperatorFieldGetBasis(CeedOperatorField field, CeedBasis *basis) {
  return *basis = NULL, CeedBasisReferenceCopy(field->basis, basis);
}

int CeedOperatorFieldGetElemRestriction(CeedOperatorField field, CeedElemRestriction *restriction) {
  return *restriction = NULL, CeedElemRestrictionReferenceCopy(field->elem_rstr, restriction);
}

int CeedOperatorFieldGetVector(CeedOperatorField field, CeedVector *vector) {
  return *vector = NULL, CeedVectorReferenceCopy(field->vec, vector);
}

int CeedGetParent(Ceed ceed, Ceed *parent) {
  CeedCall(Old_CeedGetParent(ceed, parent));
  return CeedReference(*parent);
}

int CeedGetDelegate(Ceed ceed, Ceed *delegate) {
  CeedCall(Old_CeedGetDelegate(ceed, delegate));
  return *delegate ? CeedReference(*delegate) : CEED_ERROR_SUCCESS;
}

int CeedGetObjectDelegate(Ceed ceed, Ceed *delegate, const char *name) {
  CeedCall(Old_CeedGetObjectDelegate(ceed, delegate, name));
  return *delegate ? CeedReference(*delegate) : CEED_ERROR_SUCCESS;
}

int CeedSetDelegate(Ceed ceed, Ceed delegate) {
  CeedCall(CeedReference(delegate));
  return Old_CeedSetDelegate(ceed, delegate);
}

int CeedSetObjectDelegate(Ceed ceed, Ceed delegate, const char *name) {
  CeedCall(CeedReference(delegate));
  return Old_CeedSetObjectDelegate(ceed, delegate, name);
}

// The callbacks that 0.12's basis has no room for. Its Destroy is taken to free them.

enum { APPLY_ADD, AT_POINTS, ADD_AT_POINTS, DESTROY, NUM_CALLBACKS };
static const char *const callback_names[] = {"ApplyAdd", "ApplyAtPoints", "ApplyAddAtPoints",
                                             "Destroy"};

typedef struct Extension {
  CeedBasis basis;
  void (*callbacks[NUM_CALLBACKS])(void);
  struct Extension *next;
} Extension;

static Extension *extensions;
static pthread_mutex_t extensions_lock = PTHREAD_MUTEX_INITIALIZER;

static Extension **link_to(CeedBasis basis) {
  Extension **link = &extensions;
  while (*link && (*link)->basis != basis) link = &(*link)->next;
  return link;
}

static int destroy_extended(CeedBasis basis) {
  pthread_mutex_lock(&extensions_lock);
  Extension **link = link_to(basis), *extension = *link;
  *link = extension->next;
  pthread_mutex_unlock(&extensions_lock);

  int (*destroy)(CeedBasis) = (int (*)(CeedBasis))extension->callbacks[DESTROY];
  free(extension);
  return destroy && !has_fault("no_destroy") ? destroy(basis) : CEED_ERROR_SUCCESS;
}

static Extension *extension_of(CeedBasis basis) {
  pthread_mutex_lock(&extensions_lock);
  Extension **link = link_to(basis);
  if (!*link) {
    if (!(*link = calloc(1, sizeof **link))) abort();
    (*link)->basis = basis;
    (*link)->callbacks[DESTROY] = (void (*)(void))basis->Destroy;
    basis->Destroy = destroy_extended;
  }
  Extension *extension = *link;
  pthread_mutex_unlock(&extensions_lock);
  return extension;
}

int CeedSetBackendFunctionImpl(Ceed ceed, const char *type, void *object, const char *name,
                               void (*function)(void)) {
  for (int i = has_fault("renamed_callback") ? APPLY_ADD + 1 : 0; i < NUM_CALLBACKS; i++)
    if (!strcmp(type, "Basis") && !strcmp(name, callback_names[i])) {
      extension_of(object)->callbacks[i] = function;
      return CEED_ERROR_SUCCESS;
    }
  return Old_CeedSetBackendFunction(ceed, type, object, name, function);
}

// Applying

// Unlike 0.12, this takes vectors whose length is not a whole number of elements.
static int apply(LayerApply *callback, CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode,
                 CeedEvalMode eval_mode, CeedVector u, CeedVector v) {
  CeedInt q_comp;
  CeedCall(CeedBasisGetNumQuadratureComponents(basis, eval_mode, &q_comp));
  const CeedSize items = (CeedSize)num_elem * basis->num_comp, u_length = u ? u->length : 0;
  const CeedSize nodes = items * basis->P, points = items * basis->Q * q_comp;
  const bool fits = eval_mode == CEED_EVAL_WEIGHT ? v->length >= (CeedSize)num_elem * basis->Q
                    : t_mode == CEED_TRANSPOSE    ? u_length >= points && v->length >= nodes
                                                  : u_length >= nodes && v->length >= points;
  CeedCheck(fits, basis->ceed, CEED_ERROR_DIMENSION, "the vectors are too short");
  CeedCheck(callback, basis->ceed, CEED_ERROR_UNSUPPORTED, "the backend lacks this callback");
  if (has_fault("swapped_modes"))
    return callback(basis, num_elem, (CeedTransposeMode)eval_mode, (CeedEvalMode)t_mode, u, v);
  return callback(basis, num_elem, t_mode, eval_mode, u, v);
}

int CeedBasisApply(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode,
                   CeedEvalMode eval_mode, CeedVector u, CeedVector v) {
  return apply(basis->Apply, basis, num_elem, t_mode, eval_mode, u, v);
}

int CeedBasisApplyAdd(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode,
                      CeedEvalMode eval_mode, CeedVector u, CeedVector v) {
  CeedCheck(t_mode == CEED_TRANSPOSE, basis->ceed, CEED_ERROR_UNSUPPORTED, "only transposes add");
  LayerApply *callback = (LayerApply *)extension_of(basis)->callbacks[APPLY_ADD];
  return apply(callback, basis, num_elem, t_mode, eval_mode, u, v);
}

// 1.0's own length checks here are too loose to rely on, so there are none.
static int apply_at_points(int which, CeedBasis basis, CeedInt num_elem, const CeedInt *num_points,
                           CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector x,
                           CeedVector u, CeedVector v) {
  LayerApplyAtPoints *callback = (LayerApplyAtPoints *)extension_of(basis)->callbacks[which];
  CeedCheck(callback, basis->ceed, CEED_ERROR_UNSUPPORTED, "the backend lacks this callback");
  if (has_fault("swapped_vectors"))
    return callback(basis, num_elem, num_points, t_mode, eval_mode, u, x, v);
  return callback(basis, num_elem, num_points, t_mode, eval_mode, x, u, v);
}

int CeedBasisApplyAtPoints(CeedBasis basis, CeedInt num_elem, const CeedInt *num_points,
                           CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector x,
                           CeedVector u, CeedVector v) {
  return apply_at_points(AT_POINTS, basis, num_elem, num_points, t_mode, eval_mode, x, u, v);
}

int CeedBasisApplyAddAtPoints(CeedBasis basis, CeedInt num_elem, const CeedInt *num_points,
                              CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector x,
                              CeedVector u, CeedVector v) {
  CeedCheck(t_mode == CEED_TRANSPOSE, basis->ceed, CEED_ERROR_UNSUPPORTED, "only transposes add");
  return apply_at_points(ADD_AT_POINTS, basis, num_elem, num_points, t_mode, eval_mode, x, u, v);
}
