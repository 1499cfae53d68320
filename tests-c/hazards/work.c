#include "work.h"

#include "support/harness.h"
#include "support/interpolation.h"
#include "support/vectors.h"
#include "testbed/plugin.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { NODES = 4, POINTS = 9 };

static int apply_in_operator(Ceed ceed, CeedBasis basis, CeedVector u, CeedVector v) {
  CeedOperator op = interpolation_create(ceed, basis);
  const int error = CeedOperatorApply(op, u, v, CEED_REQUEST_IMMEDIATE);
  // After a failure, libCEED's own operator leaves its vectors locked.
  if (!error) MUST(CeedOperatorDestroy(&op));
  return error;
}

static void interpolate_constant(Ceed ceed, Work *work) {
  CeedBasis basis;
  MUST(CeedBasisCreateTensorH1Lagrange(ceed, 2, 1, 2, 3, CEED_GAUSS, &basis));
  CeedVector u = vector_from(ceed, NULL, NODES), v = vector_from(ceed, NULL, POINTS);
  if (!work->skips_values) MUST(CeedVectorSetValue(u, 3));
  if (work->depth == OPERATOR
          ? apply_in_operator(ceed, basis, u, v)
          : CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v)) {
    const char *message;
    MUST(CeedGetErrorMessage(ceed, &message));
    snprintf(work->error, sizeof work->error, "%s", message);
    work->is_right = false;
    if (work->depth == OPERATOR) return;
  } else if (!work->skips_values) {
    CeedScalar *values = vector_copy_out(v);
    for (int i = 0; i < POINTS; i++) work->is_right &= fabs(values[i] - 3) <= 16 * EPSILON;
    free(values);
  }
  MUST(CeedVectorDestroy(&u));
  MUST(CeedVectorDestroy(&v));
  MUST(CeedBasisDestroy(&basis));
}

void *work_run(void *argument) {
  Work *work = argument;
  Ceed ceed = ceed_open(work->resource);
  work->is_right = true;
  if (work->depth != INIT_ONLY) interpolate_constant(ceed, work);
  MUST(CeedDestroy(&ceed));
  return NULL;
}

void expect_done(const Work *work) {
  expect(work->is_right, "the work failed: %s", work->error);
  expect(work->depth == INIT_ONLY || plugin_launches() > 0, "ferroceed did not answer");
  expect(work->depth != OPERATOR || plugin_fused_applies() > 0, "the operator was not fused");
}

void die_if_hung(void) { alarm(45); }

static void (*timed_test)(void);

static void run_timed(void) { die_if_hung(), timed_test(); }

void test_in_time(const char *name, void (*test)(void)) {
  timed_test = test;
  test_in_child(name, run_timed);
}
