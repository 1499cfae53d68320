// Assembly stays stock's, and stays right before and after fused applies.
#include "model/check.h"
#include "model/predict.h"
#include "support/vectors.h"

#include <stdio.h>
#include <stdlib.h>

// libCEED's diagonal is exact only if no element repeats a node or mixes two. With three
// active values at a point, its own apply would spoil its next assembly.
// clang-format off
static const Spec rows[] = {
    {"a tensor operator", 7, {{TENSOR, QUAD, 3, 4, 1, LAGRANGE}},
     {DERIV(0, NO_REPEATS), NONE(3, Q_DATA)}, {DERIV(0, NO_REPEATS)}, .function = MIX_LINEAR},
    {"a dense operator", 11, {{H1, TRIANGLE, 6, 4, 1, RANDOM}},
     {DERIV(0, NO_REPEATS), NONE(3, Q_DATA)}, {DERIV(0, NO_REPEATS)}, .function = MIX_LINEAR},
    {"an oriented divergence", 11, {{HDIV, TET, 4, 4, 1, RANDOM}},
     {DERIV(0, NO_REPEATS | ORIENTED), NONE(2, Q_DATA)}, {DERIV(0, NO_REPEATS | ORIENTED)},
     .function = MIX_LINEAR},
    {"a curl-oriented curl", 11, {{HCURL, TRIANGLE, 8, 6, 1, RANDOM}},
     {DERIV(0, NO_REPEATS | CURL_SIGNS), NONE(2, Q_DATA)}, {DERIV(0, NO_REPEATS | CURL_SIGNS)},
     .function = MIX_LINEAR},
};

static const Spec at_points = {
    "an operator at points with two Q_1d is applied, and then gives its diagonal", 3,
    {{TENSOR, QUAD, 3, 3, 1, LAGRANGE}, {TENSOR, QUAD, 2, 2, 1, LAGRANGE}},
    {INTERP(0, NO_REPEATS), INTERP(1, PASSIVE)}, {INTERP(0, NO_REPEATS)}, .cloud = EVEN,
    .function = MIX_LINEAR};
// clang-format on

// Row after row, from the prediction for each unit vector. It leaves other values in the input.
static Tracked predict_matrix(Problem *problem) {
  const CeedSize n = problem->in->length;
  Tracked matrix = {.length = n * n, .expected = NEW(Bounded, n * n)};

  for (CeedSize column = 0; column < n; column++) {
    for (CeedSize i = 0; i < n; i++) problem->in->expected[i] = exactly(i == column);
    predict_apply(problem);
    for (CeedSize i = 0; i < n; i++) matrix.expected[i * n + column] = problem->out->expected[i];
  }
  tracked_set_random(problem->in);
  tracked_set_random(problem->out);
  return matrix;
}

static void expect_entries(const char *what, Tracked expected, CeedScalar *found) {
  const char *mistake = tracked_mistake(&expected, found);
  expect(!mistake, "in the %s, %s", what, mistake);
  free(expected.expected);
  free(found);
}

static void check_diagonal(Problem *problem) {
  const CeedSize n = problem->in->length;
  CeedVector vector = vector_from(problem->ceed, NULL, n);
  if (!expect_success(problem->ceed, CeedOperatorLinearAssembleDiagonal(problem->op, vector,
                                                                        CEED_REQUEST_IMMEDIATE)))
    return;

  Tracked diagonal = predict_matrix(problem);
  for (CeedSize i = 0; i < n; i++) diagonal.expected[i] = diagonal.expected[i * n + i];
  diagonal.length = n;
  expect_entries("diagonal", diagonal, vector_copy_out(vector));
  MUST(CeedVectorDestroy(&vector));
}

static void check_matrix(Problem *problem) {
  const CeedSize n = problem->in->length;
  CeedSize count;
  CeedInt *row_of, *column_of;

  MUST(CeedOperatorLinearAssembleSymbolic(problem->op, &count, &row_of, &column_of));
  CeedVector vector = vector_from(problem->ceed, NULL, count);
  if (!expect_success(problem->ceed, CeedOperatorLinearAssemble(problem->op, vector))) return;

  CeedScalar *values = vector_copy_out(vector), *found = NEW(CeedScalar, n * n);
  for (CeedSize k = 0; k < count; k++) found[row_of[k] * n + column_of[k]] += values[k];
  expect_entries("matrix", predict_matrix(problem), found);
  free(values);
  free(row_of);
  free(column_of);
  MUST(CeedVectorDestroy(&vector));
}

static void assemble_first(Problem *problem) {
  check_matrix(problem);
  check_call(problem, APPLY);
  function_set_scale(problem->parts[0].function, -1.5);
  check_matrix(problem);
  check_diagonal(problem);
  check_call(problem, APPLY_ADD);
}

// gen then first builds its own kernel for the sake of the assembly.
static void apply_around_diagonal(Problem *problem) {
  check_call(problem, APPLY);
  check_diagonal(problem);
  check_call(problem, APPLY);
}

static void apply_first(Problem *problem) {
  apply_around_diagonal(problem);
  check_matrix(problem);
}

// Levels share their assembled QFunction, so a coarse one only ever updates it. Here the two levels
// have the same space, and so the same predictions.
static void coarsen(Problem *problem) {
  const Binding space = problem->parts[0].in[0];
  CeedOperator coarse;

  check_diagonal(problem);
  MUST(CeedOperatorMultigridLevelCreate(problem->op, NULL, space.restriction->handle,
                                        space.basis->handle, &coarse, NULL, NULL));
  MUST(CeedOperatorDestroy(&problem->op));
  problem->op = coarse;
  function_set_scale(problem->parts[0].function, -1.5);
}

static void apply_coarse_first(Problem *problem) {
  coarsen(problem);
  apply_around_diagonal(problem);
}

static void assemble_coarse_first(Problem *problem) {
  coarsen(problem);
  check_diagonal(problem);
}

static void test(Ceed ceed) {
  for (const Spec *row = rows; row < rows + COUNT(rows); row++) {
    char name[128];
    snprintf(name, sizeof name, "%s is assembled, applied, changed and assembled", row->name);
    run_case(ceed, EXTRA, name, row, assemble_first);
    snprintf(name, sizeof name, "%s is applied, and then gives its diagonal", row->name);
    run_case(ceed, row == rows ? CORE : EXTRA, name, row, apply_first);
    snprintf(name, sizeof name, "%s does so as a coarse level", row->name);
    run_case(ceed, EXTRA, name, row, apply_coarse_first);
    snprintf(name, sizeof name, "%s gives a coarse diagonal before any apply", row->name);
    run_case(ceed, EXTRA, name, row, assemble_coarse_first);
  }
  run_case(ceed, EXTRA, at_points.name, &at_points, apply_around_diagonal);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
