// Values of very different sizes, and very many quadrature points.
#include "support/harness.h"
#include "support/interpolation.h"
#include "support/vectors.h"
#include "testbed/apply.h"
#include "testbed/plugin.h"

#include <math.h>
#include <stdlib.h>

#define LARGEST (sizeof(CeedScalar) == sizeof(float) ? 3e38 : 1e308)

// The first and the last node of the first row. All other nodes are zero.
static const double ends[][2] = {{1.1, 1e12}, {1e-20, 1}, {1e12, 1.1}, {LARGEST, LARGEST}};

typedef struct {
  CeedInt dim, P, Q;
  CeedQuadMode points;
  Rank rank;
} Row;

static const Row rows[] = {
    {2, 4, 5, CEED_GAUSS_LOBATTO, CORE},  {3, 4, 5, CEED_GAUSS_LOBATTO, EXTRA},
    {1, 4, 5, CEED_GAUSS_LOBATTO, EXTRA}, {2, 5, 5, CEED_GAUSS_LOBATTO, EXTRA},
    {2, 5, 7, CEED_GAUSS, CORE},
};

static void expect_value(CeedVector vector, CeedInt point, CeedScalar expected) {
  CeedScalar *values = vector_copy_out(vector);
  expect(values[point] == expected, "point %d is %.17g, and its node %.17g", point, values[point],
         expected);
  free(values);
}

// Lobatto points lie on the end nodes. An odd number of Gauss points lie on the middle node.
static void check_on_nodes(Ceed ceed, Row row, bool in_operator) {
  const CeedInt nodes = CeedIntPow(row.P, row.dim), points = CeedIntPow(row.Q, row.dim);
  const bool is_lobatto = row.points == CEED_GAUSS_LOBATTO;
  test_case("%dD, P=%d, Q=%d %s: a point on a node has its value, in %s", row.dim, row.P, row.Q,
            is_lobatto ? "Lobatto" : "Gauss", in_operator ? "an operator" : "a basis");
  CeedBasis basis;
  MUST(CeedBasisCreateTensorH1Lagrange(ceed, row.dim, 1, row.P, row.Q, row.points, &basis));
  CeedOperator op = in_operator ? interpolation_create(ceed, basis) : NULL;

  // The last pair is past the limit that the manual gives for Gauss points.
  for (size_t i = 0; i < COUNT(ends) - !is_lobatto; i++) {
    CeedScalar *values = NEW(CeedScalar, nodes);
    CeedScalar *line = values + (is_lobatto ? 0 : nodes / 2 - row.P / 2);
    line[0] = ends[i][0], line[row.P - 1] = ends[i][1];
    if (!is_lobatto) line[row.P / 2] = 0.7;
    CeedVector u = vector_from(ceed, values, nodes), v = vector_from(ceed, NULL, points);
    const uint64_t launches = plugin_launches(), fused = plugin_fused_applies();
    expect_success(ceed, op ? CeedOperatorApply(op, u, v, CEED_REQUEST_IMMEDIATE)
                            : CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v));
    expect(plugin_launches() > launches && plugin_fused_applies() == fused + in_operator,
           "ferroceed did not answer so");
    if (is_lobatto) expect_value(v, 0, line[0]), expect_value(v, row.Q - 1, line[row.P - 1]);
    else expect_value(v, points / 2, line[row.P / 2]);
    free(values);
    MUST(CeedVectorDestroy(&u));
    MUST(CeedVectorDestroy(&v));
  }
  MUST(CeedOperatorDestroy(&op));
  MUST(CeedBasisDestroy(&basis));
}

static void check_many_points(Ceed ceed, CeedInt Q) {
  test_case("a line from 1 to 3 with Q=%d is 2.25 at 0.25", Q);
  Basis basis;
  MUST(basis_create(ceed, (Shape){TENSOR, LINE, 2, Q, 1, LAGRANGE}, &basis));
  CeedVector x = vector_from(ceed, (CeedScalar[]){0.25}, 1), v = vector_from(ceed, NULL, 1);
  CeedVector u = vector_from(ceed, (CeedScalar[]){1, 3}, 2);
  expect_success(
      ceed,
      apply_run(&(Apply){&basis, 1, CEED_EVAL_INTERP, .num_points = (CeedInt[]){1}}, x, u, v));
  CeedScalar *value = vector_copy_out(v);
  expect(fabs(*value - 2.25) <= 64 * EPSILON, "it is %.17g", *value);
  free(value);
  MUST(CeedVectorDestroy(&x));
  MUST(CeedVectorDestroy(&u));
  MUST(CeedVectorDestroy(&v));
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test(Ceed ceed) {
  for (size_t i = 0; i < COUNT(rows); i++)
    if (test_selects(rows[i].rank))
      check_on_nodes(ceed, rows[i], false), check_on_nodes(ceed, rows[i], true);
  check_many_points(ceed, 619);
  check_many_points(ceed, 1024);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
