// What ferroceed relies on in libCEED 1.0, checked without ferroceed. The layer and a real 1.0 must
// both pass, which is what lets the one stand for the other.
#include "support/harness.h"
#include "support/interpolation.h"
#include "support/vectors.h"
#include "testbed/basis.h"

#include <ceed/backend.h>
#include <dlfcn.h>

#if HOST_AFTER_0_12

static int destroyed;

static int count_ceed(Ceed ceed) {
  (void)ceed;
  destroyed++;
  return CEED_ERROR_SUCCESS;
}

static int count_basis(CeedBasis basis) {
  (void)basis;
  destroyed++;
  return CEED_ERROR_SUCCESS;
}

static Ceed watched_ceed(void) {
  Ceed ceed = ceed_open("/cpu/self/ref/serial");
  MUST(CeedSetBackendFunction(ceed, "Ceed", ceed, "Destroy", count_ceed));
  return ceed;
}

static void test_symbols(void) {
  test_case("the symbols are 1.0's");
  const char *present[] = {"CeedSetBackendFunctionImpl", "CeedBasisApplyAdd",
                           "CeedBasisApplyAddAtPoints", "CeedGetGitVersion"};
  for (size_t i = 0; i < COUNT(present); i++)
    expect(dlsym(RTLD_DEFAULT, present[i]), "%s is missing", present[i]);
  expect(!dlsym(RTLD_DEFAULT, "CeedSetBackendFunction"), "0.12's setter is still there");
}

static void test_references(void) {
  test_case("setters and getters add a reference of their own");
  Ceed ceed = watched_ceed(), delegate = watched_ceed(), for_vectors = watched_ceed(), got;
  Basis basis;
  MUST(basis_create(ceed, (Shape){TENSOR, LINE, 2, 2, 1, LAGRANGE}, &basis));
  CeedVector vector = vector_random(ceed, 1);
  MUST(CeedSetDelegate(ceed, delegate));
  MUST(CeedSetObjectDelegate(ceed, for_vectors, "Vector"));
  MUST(CeedGetParent(delegate, &got));
  expect(got == ceed, "the parent is another Ceed");
  MUST(CeedDestroy(&got));
  MUST(CeedDestroy(&delegate));
  MUST(CeedDestroy(&for_vectors));
  MUST(CeedGetDelegate(ceed, &got));
  MUST(CeedDestroy(&got));
  MUST(CeedBasisGetCeed(basis.handle, &got));
  MUST(CeedDestroy(&got));
  MUST(CeedVectorGetCeed(vector, &got));
  MUST(CeedDestroy(&got));
  MUST(CeedVectorDestroy(&vector));
  MUST(CeedBasisDestroy(&basis.handle));
  expect(destroyed == 0, "%d Ceeds went early", destroyed);
  MUST(CeedDestroy(&ceed));
  expect(destroyed == 3, "%d Ceeds went, of 3", destroyed);
}

static void test_operator_references(void) {
  test_case("so do the getters of operators, their fields and QFunctions");
  Ceed ceed = watched_ceed();
  CeedBasis basis;
  CeedQFunction qfunction;
  CeedElemRestriction restriction;
  CeedOperatorField *inputs;
  MUST(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 2, CEED_GAUSS, &basis));
  CeedOperator op = interpolation_create(ceed, basis);
  MUST(CeedBasisDestroy(&basis) || CeedOperatorGetFields(op, NULL, &inputs, NULL, NULL));

  Ceed owners[3];
  MUST(CeedOperatorGetQFunction(op, &qfunction) || CeedOperatorFieldGetBasis(inputs[0], &basis));
  MUST(CeedOperatorFieldGetElemRestriction(inputs[0], &restriction));
  MUST(CeedOperatorGetCeed(op, &owners[0]) || CeedQFunctionGetCeed(qfunction, &owners[1]));
  MUST(CeedElemRestrictionGetCeed(restriction, &owners[2]));
  destroyed = 0;
  MUST(CeedOperatorDestroy(&op) || CeedQFunctionDestroy(&qfunction) || CeedBasisDestroy(&basis));
  MUST(CeedElemRestrictionDestroy(&restriction));
  for (size_t i = 0; i < COUNT(owners); i++) MUST(CeedDestroy(&owners[i]));
  expect(destroyed == 0, "the Ceed went early");
  MUST(CeedDestroy(&ceed));
  expect(destroyed == 1, "the Ceed stayed");
}

static const CeedInt counts[] = {2, 0, 1};
static CeedVector x, u, v;
static int calls;

static int note_apply(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode,
                      CeedEvalMode eval_mode, CeedVector in, CeedVector out) {
  calls += basis && num_elem == 3 && t_mode == CEED_TRANSPOSE && eval_mode == CEED_EVAL_GRAD &&
           in == u && out == v;
  return CEED_ERROR_SUCCESS;
}

static int note_at_points(CeedBasis basis, CeedInt num_elem, const CeedInt *num_points,
                          CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector x_ref,
                          CeedVector in, CeedVector out) {
  return num_points == counts && x_ref == x
             ? note_apply(basis, num_elem, t_mode, eval_mode, in, out)
             : CEED_ERROR_SUCCESS;
}

static int create_nothing(CeedInt dim, CeedInt P, CeedInt Q, const CeedScalar *interp,
                          const CeedScalar *grad, const CeedScalar *q_ref,
                          const CeedScalar *q_weight, CeedBasis basis) {
  calls += dim == 1 && P == 2 && Q == 3 && interp && grad && q_ref && q_weight && basis;
  return CEED_ERROR_SUCCESS;
}

static void test_callbacks(void) {
  test_case("each callback gets its call, with vectors of odd lengths");
  Ceed ceed = ceed_open("/cpu/self/ref/serial");
  x = vector_random(ceed, 17), u = vector_random(ceed, 17), v = vector_random(ceed, 17);
  CeedBasis b;
  MUST(CeedSetBackendFunction(ceed, "Ceed", ceed, "BasisCreateTensorH1", create_nothing));
  MUST(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 3, CEED_GAUSS, &b));
  MUST(CeedSetBackendFunction(ceed, "Basis", b, "Destroy", count_basis));
  MUST(CeedSetBackendFunction(ceed, "Basis", b, "Apply", note_apply));
  MUST(CeedBasisApply(b, 3, CEED_TRANSPOSE, CEED_EVAL_GRAD, u, v));
  MUST(CeedSetBackendFunction(ceed, "Basis", b, "ApplyAdd", note_apply));
  MUST(CeedBasisApplyAdd(b, 3, CEED_TRANSPOSE, CEED_EVAL_GRAD, u, v));
  MUST(CeedSetBackendFunction(ceed, "Basis", b, "ApplyAtPoints", note_at_points));
  MUST(CeedBasisApplyAtPoints(b, 3, counts, CEED_TRANSPOSE, CEED_EVAL_GRAD, x, u, v));
  MUST(CeedSetBackendFunction(ceed, "Basis", b, "ApplyAddAtPoints", note_at_points));
  MUST(CeedBasisApplyAddAtPoints(b, 3, counts, CEED_TRANSPOSE, CEED_EVAL_GRAD, x, u, v));
  expect(calls == 5, "%d of 5 calls had the right arguments", calls);

  test_case("short vectors and forward additions never reach the backend");
  expect_error(ceed, CeedBasisApply(b, 6, CEED_TRANSPOSE, CEED_EVAL_GRAD, u, v), "too short");
  expect(CeedBasisApplyAdd(b, 3, CEED_NOTRANSPOSE, CEED_EVAL_GRAD, u, v) == CEED_ERROR_UNSUPPORTED,
         "a forward ApplyAdd was not refused");

  test_case("an unknown callback is an error, and Destroy is called once");
  expect_error(ceed, CeedSetBackendFunction(ceed, "Basis", b, "Fold", note_apply), "not found");
  destroyed = 0;
  MUST(CeedBasisDestroy(&b));
  expect(destroyed == 1, "it was called %d times", destroyed);
  MUST(CeedVectorDestroy(&x));
  MUST(CeedVectorDestroy(&u));
  MUST(CeedVectorDestroy(&v));
  MUST(CeedDestroy(&ceed));
}

#endif

int main(void) {
#if HOST_AFTER_0_12
  test_symbols();
  test_references();
  test_operator_references();
  test_callbacks();
#else
  test_case("the 1.0 contract");
  test_skip("this is libCEED 0.12");
#endif
  return test_exit_status();
}
