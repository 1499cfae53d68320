// The basis calls of Palace, an electromagnetics solver, as read from its source. Each operator is
// compared with its global matrix, assembled here in long double.
#include "support/check_apply.h"
#include "support/harness.h"
#include "support/vectors.h"
#include "testbed/plugin.h"
#include "testbed/reference.h"

#include <ceed/backend.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NUM_ELEM = 37, TET_QPTS = 14 };

// The input or the output of an operator.
typedef struct {
  CeedEvalMode eval_mode;
  CeedBasis basis;
  const CeedScalar *matrix; // [value][node]; NULL for CEED_EVAL_NONE
  CeedInt num_nodes, num_values, length;
  CeedInt *offsets;
  CeedElemRestriction restriction;
} Side;

typedef struct {
  CeedInt rows, columns;
  CeedInt roundings; // at most this many lie between an entry and a product with it
  Sum *entries;
} Matrix;

// Neighbours share half of their nodes, unless there is only one.
static Side side_create(Ceed ceed, CeedInt num_nodes) {
  const CeedInt stride = (num_nodes + 1) / 2;
  Side side = {.eval_mode = CEED_EVAL_NONE,
               .basis = CEED_BASIS_NONE,
               .num_nodes = num_nodes,
               .num_values = num_nodes,
               .length = (NUM_ELEM - 1) * stride + num_nodes,
               .offsets = NEW(CeedInt, NUM_ELEM * num_nodes)};

  for (CeedInt e = 0; e < NUM_ELEM; e++)
    for (CeedInt p = 0; p < num_nodes; p++)
      side.offsets[e * num_nodes + p] = e * stride + (p + e) % num_nodes;
  MUST(CeedElemRestrictionCreate(ceed, NUM_ELEM, num_nodes, 1, 1, side.length, CEED_MEM_HOST,
                                 CEED_COPY_VALUES, side.offsets, &side.restriction));
  return side;
}

static Side side_with_basis(Ceed ceed, const Basis *basis, CeedEvalMode eval_mode) {
  Side side = side_create(ceed, basis->num_nodes);
  side.eval_mode = eval_mode;
  side.basis = basis->handle;
  side.matrix = eval_mode == CEED_EVAL_INTERP ? basis->interp : basis->deriv;
  side.num_values = basis_q_comp(basis, eval_mode) * basis->num_qpts;
  return side;
}

static void side_destroy(Side side) {
  free(side.offsets);
  MUST(CeedElemRestrictionDestroy(&side.restriction));
}

static long double side_entry(const Side *side, CeedInt value, CeedInt node) {
  return side->matrix ? side->matrix[value * side->num_nodes + node] : value == node;
}

static void add_term(Sum *sum, long double value, long double magnitude) {
  sum->value += value;
  sum->magnitude += magnitude;
}

// `q_data` scales each of the `num_qpts` points of each element, unless it is NULL.
static Matrix matrix_assemble(const Side *in, const Side *out, const CeedScalar *q_data,
                              CeedInt num_qpts) {
  const Matrix a = {out->length, in->length, in->num_nodes + in->num_values + 4,
                    NEW(Sum, out->length * in->length)};

  for (CeedInt e = 0; e < NUM_ELEM; e++)
    for (CeedInt i = 0; i < out->num_nodes; i++)
      for (CeedInt j = 0; j < in->num_nodes; j++) {
        const CeedInt row = out->offsets[e * out->num_nodes + i];
        Sum *entry = &a.entries[row * a.columns + in->offsets[e * in->num_nodes + j]];
        for (CeedInt k = 0; k < in->num_values; k++) {
          const long double scale = q_data ? q_data[e * num_qpts + k % num_qpts] : 1;
          const long double term = side_entry(out, k, i) * scale * side_entry(in, k, j);
          add_term(entry, term, fabsl(term));
        }
      }
  return a;
}

static void expect_entry(const Matrix *a, const char *what, CeedInt index, long double found,
                         Sum expected) {
  const long double limit = a->roundings * EPSILON * expected.magnitude;
  expect(fabsl(found - expected.value) <= limit, "entry %d of %s is %.17Lg, expected %.17Lg", index,
         what, found, expected.value);
}

static void expect_product(Ceed ceed, CeedOperator op, const Matrix *a) {
  CeedScalar *x = random_scalars(a->columns), *y = random_scalars(a->rows);
  CeedVector u = vector_from(ceed, x, a->columns), v = vector_from(ceed, y, a->rows);
  const uint64_t launches = plugin_launches(), fused = plugin_fused_applies();

  if (expect_success(ceed, CeedOperatorApplyAdd(op, u, v, CEED_REQUEST_IMMEDIATE))) {
    expect(plugin_launches() > launches, "ferroceed did not answer");
    expect(plugin_fused_applies() == fused + fusion_is_on(), "the operator took the other path");
    CeedScalar *result = vector_copy_out(v);
    for (CeedInt i = 0; i < a->rows; i++) {
      Sum sum = sum_of(y[i]);
      for (CeedInt j = 0; j < a->columns; j++) {
        const Sum entry = a->entries[i * a->columns + j];
        add_term(&sum, entry.value * x[j], entry.magnitude * fabs(x[j]));
      }
      expect_entry(a, "the product", i, result[i], sum);
    }
    free(result);
    MUST(CeedVectorDestroy(&u));
    MUST(CeedVectorDestroy(&v));
  }
  free(x);
  free(y);
}

static void expect_diagonal(Ceed ceed, CeedOperator op, const Matrix *a) {
  CeedVector v = vector_from(ceed, NULL, a->rows);
  MUST(CeedVectorSetValue(v, 0));
  if (!expect_success(ceed, CeedOperatorLinearAssembleAddDiagonal(op, v, CEED_REQUEST_IMMEDIATE)))
    return;

  CeedScalar *diagonal = vector_copy_out(v);
  for (CeedInt i = 0; i < a->rows; i++)
    expect_entry(a, "the diagonal", i, diagonal[i], a->entries[i * a->columns + i]);
  free(diagonal);
  MUST(CeedVectorDestroy(&v));
}

static void expect_assembly(Ceed ceed, CeedOperator op, const Matrix *a) {
  CeedSize count;
  CeedInt *rows, *columns;
  if (!expect_success(ceed, CeedOperatorLinearAssembleSymbolic(op, &count, &rows, &columns)))
    return;
  CeedVector v = vector_from(ceed, NULL, count);
  if (!expect_success(ceed, CeedOperatorLinearAssemble(op, v))) return;

  CeedScalar *values = vector_copy_out(v);
  long double *found = NEW(long double, a->rows * a->columns);
  for (CeedSize k = 0; k < count; k++) found[rows[k] * a->columns + columns[k]] += values[k];
  for (CeedInt i = 0; i < a->rows * a->columns; i++)
    expect_entry(a, "the matrix", i, found[i], a->entries[i]);

  void *arrays[] = {rows, columns, values, found};
  for (size_t i = 0; i < COUNT(arrays); i++) free(arrays[i]);
  MUST(CeedVectorDestroy(&v));
}

static void set_active(CeedOperator op, const char *field, const Side *side) {
  MUST(CeedOperatorSetField(op, field, side->restriction, side->basis, CEED_VECTOR_ACTIVE));
}

// The two bases with nothing between them. `size` counts the values at a point.
static CeedOperator identity_create(Ceed ceed, const Side *in, const Side *out, CeedInt size) {
  CeedQFunction qfunction;
  CeedOperator op;

  MUST(CeedQFunctionCreateIdentity(ceed, size, in->eval_mode, out->eval_mode, &qfunction));
  MUST(CeedOperatorCreate(ceed, qfunction, NULL, NULL, &op));
  MUST(CeedQFunctionDestroy(&qfunction));
  set_active(op, "input", in);
  set_active(op, "output", out);
  return op;
}

// Operators without quadrature

typedef enum { ZEROS, NULLS } Unused;

// Palace passes any matrix off as an H1 basis on a line, and frees its arrays at once.
static Basis line_basis_create(Ceed ceed, CeedInt P, CeedInt Q, const CeedScalar *matrix,
                               Unused unused) {
  Basis basis = basis_describe((Shape){H1, LINE, P, Q, 1, RANDOM});
  CeedScalar *arrays = NEW(CeedScalar, 2 * P * Q);
  const CeedScalar *zeros = unused == ZEROS ? &arrays[P * Q] : NULL;

  memcpy(arrays, matrix, P * Q * sizeof *matrix);
  MUST(CeedBasisCreateH1(ceed, LINE, 1, P, Q, arrays, zeros, zeros, zeros, &basis.handle));
  fill(arrays, 2 * P * Q, NAN);
  free(arrays);
  basis.interp = matrix;
  return basis;
}

// Takes over the basis: as in Palace, only the operators hold it when they run.
static void expect_both_ways(Ceed ceed, Basis basis) {
  const Side sides[] = {side_with_basis(ceed, &basis, CEED_EVAL_INTERP),
                        side_create(ceed, basis.num_qpts)};
  CeedOperator ops[2];

  for (int i = 0; i < 2; i++) ops[i] = identity_create(ceed, &sides[i], &sides[1 - i], 1);
  MUST(CeedBasisDestroy(&basis.handle));
  for (int i = 0; i < 2; i++) {
    const Matrix a = matrix_assemble(&sides[i], &sides[1 - i], NULL, 0);
    expect_product(ceed, ops[i], &a);
    free(a.entries);
    MUST(CeedOperatorDestroy(&ops[i]));
  }
  for (int i = 0; i < 2; i++) side_destroy(sides[i]);
}

static void check_line_basis(Ceed ceed, const char *name, CeedInt P, CeedInt Q,
                             const CeedScalar *matrix) {
  for (Unused unused = ZEROS; unused <= NULLS; unused++) {
    test_case("%s, %d to %d values and back, with %s for the other arrays", name, P, Q,
              unused == ZEROS ? "zeros" : "NULL");
    expect_both_ways(ceed, line_basis_create(ceed, P, Q, matrix, unused));
  }
}

static void test_transfers(Ceed ceed) {
  // Node counts of tetrahedra.
  static const struct {
    const char *name;
    CeedInt from, to;
  } transfers[] = {
      {"prolongation from H(curl) of degree 2 to 3", 20, 45},
      {"the discrete gradient of degree 2", 10, 20},
      {"the discrete curl of degree 1", 6, 4},
      {"the discrete divergence of degree 1", 4, 1},
  };

  for (size_t i = 0; i < COUNT(transfers); i++) {
    CeedScalar *matrix = random_scalars(transfers[i].from * transfers[i].to);
    check_line_basis(ceed, transfers[i].name, transfers[i].from, transfers[i].to, matrix);
    free(matrix);
  }
}

// Forward, it spreads an element's attribute over its points. Backward, it sums an error estimate.
static void test_broadcast(Ceed ceed) {
  CeedScalar ones[TET_QPTS];
  fill(ones, TET_QPTS, 1);
  check_line_basis(ceed, "a broadcast", 1, TET_QPTS, ones);
}

// Multigrid levels

static CeedOperator mass_create(Ceed ceed, const Side *side, const CeedScalar *q_data) {
  const char *name = side->num_values == TET_QPTS ? "MassApply" : "Vector3MassApply";
  CeedVector vector = vector_from(ceed, q_data, NUM_ELEM * TET_QPTS);
  CeedElemRestriction points;
  CeedQFunction qfunction;
  CeedOperator op;

  MUST(CeedElemRestrictionCreateStrided(ceed, NUM_ELEM, TET_QPTS, 1, NUM_ELEM * TET_QPTS,
                                        (CeedInt[]){1, TET_QPTS, TET_QPTS}, &points));
  MUST(CeedQFunctionCreateInteriorByName(ceed, name, &qfunction));
  MUST(CeedOperatorCreate(ceed, qfunction, NULL, NULL, &op));
  set_active(op, "u", side);
  MUST(CeedOperatorSetField(op, "qdata", points, CEED_BASIS_NONE, vector));
  set_active(op, "v", side);
  MUST(CeedQFunctionDestroy(&qfunction));
  MUST(CeedElemRestrictionDestroy(&points));
  MUST(CeedVectorDestroy(&vector));
  return op;
}

// Palace finds a level's cached bases by these two, so neither may show an inner object of ours.
static void expect_lookup_keys(Ceed ceed, CeedOperator op) {
  Ceed owner = NULL, parent = NULL;
  CeedBasis basis = NULL;
  CeedElemTopology topology;

  MUST(CeedOperatorGetCeed(op, &owner));
  MUST(CeedGetParent(owner, &parent));
  expect(parent == ceed, "the operator's Ceed does not lead back to the program's");
  MUST(CeedOperatorGetActiveBasis(op, &basis));
  MUST(CeedBasisGetTopology(basis, &topology));
  expect(topology == TET, "the active basis has topology %d", topology);
  if (HOST_AFTER_0_12) {
    MUST(CeedBasisDestroy(&basis));
    MUST(CeedDestroy(&parent));
    MUST(CeedDestroy(&owner));
  }
}

// The coarse level keeps the fine level's points, and has no multiplicity or transfer operators.
static void check_coarse_mass(Ceed ceed, const Basis *fine_basis, const Basis *coarse_basis) {
  const Side fine = side_with_basis(ceed, fine_basis, CEED_EVAL_INTERP);
  const Side coarse = side_with_basis(ceed, coarse_basis, CEED_EVAL_INTERP);
  CeedScalar *q_data = random_scalars(NUM_ELEM * TET_QPTS);
  const Matrix a = matrix_assemble(&coarse, &coarse, q_data, TET_QPTS);
  CeedOperator fine_op = mass_create(ceed, &fine, q_data), coarse_op = NULL;

  test_case("a mass operator coarsened to %s applies and assembles",
            shape_name(coarse_basis->shape));
  expect_lookup_keys(ceed, fine_op);
  if (expect_success(ceed,
                     CeedOperatorMultigridLevelCreate(fine_op, NULL, coarse.restriction,
                                                      coarse.basis, &coarse_op, NULL, NULL))) {
    expect_product(ceed, coarse_op, &a);
    expect_diagonal(ceed, coarse_op, &a);
    expect_assembly(ceed, coarse_op, &a);
  }
  MUST(CeedOperatorDestroy(&coarse_op));
  MUST(CeedOperatorDestroy(&fine_op));
  free(a.entries);
  free(q_data);
  side_destroy(coarse);
  side_destroy(fine);
}

static void check_stiffness(Ceed ceed, const Basis *basis) {
  test_case("%s takes its %s both ways", shape_name(basis->shape),
            CeedEvalModes[basis->deriv_mode]);
  const Side side = side_with_basis(ceed, basis, basis->deriv_mode);
  const Matrix a = matrix_assemble(&side, &side, NULL, 0);
  CeedOperator op = identity_create(ceed, &side, &side, basis_q_comp(basis, basis->deriv_mode));

  expect_product(ceed, op, &a);
  MUST(CeedOperatorDestroy(&op));
  free(a.entries);
  side_destroy(side);
}

static void test_levels(Ceed ceed, Space space, CeedInt fine_nodes, CeedInt coarse_nodes) {
  const Shape shape = {space, TET, fine_nodes, TET_QPTS, 1, RANDOM};
  Basis fine, coarse;

  if (shape_is_refused(shape)) {
    test_case("multigrid levels of %s", shape_name(shape));
    test_skip("libCEED 0.12 has no such operators on a GPU");
    return;
  }
  MUST(basis_create(ceed, shape, &fine));
  MUST(basis_create(ceed, (Shape){space, TET, coarse_nodes, TET_QPTS, 1, RANDOM}, &coarse));
  check_coarse_mass(ceed, &fine, &coarse);
  check_stiffness(ceed, &fine);
  MUST(CeedBasisDestroy(&coarse.handle));
  MUST(CeedBasisDestroy(&fine.handle));
}

// Errors

// Palace reads the message from the Ceed that it made, whichever inner Ceed ran the operator.
static void test_stored_errors(Ceed ceed) {
  CeedScalar ones[TET_QPTS];
  fill(ones, TET_QPTS, 1);
  Basis basis = line_basis_create(ceed, 1, TET_QPTS, ones, NULLS);
  const Side points = side_create(ceed, TET_QPTS);
  CeedVector u = vector_random(ceed, NUM_ELEM), v = vector_random(ceed, NUM_ELEM * TET_QPTS);
  CeedVector result = vector_random(ceed, points.length);

  test_case("a gradient that was given as NULL is a stored error");
  expect_our_error(ceed,
                   CeedBasisApply(basis.handle, NUM_ELEM, CEED_NOTRANSPOSE, CEED_EVAL_GRAD, u, v),
                   "CEED_EVAL_GRAD");

  test_case("weights that were given as NULL are an operator's stored error");
  CeedQFunction qfunction;
  CeedOperator op;
  MUST(CeedQFunctionCreateIdentity(ceed, 1, CEED_EVAL_WEIGHT, CEED_EVAL_NONE, &qfunction));
  MUST(CeedOperatorCreate(ceed, qfunction, NULL, NULL, &op));
  MUST(
      CeedOperatorSetField(op, "input", CEED_ELEMRESTRICTION_NONE, basis.handle, CEED_VECTOR_NONE));
  set_active(op, "output", &points);
  expect_our_error(ceed, CeedOperatorApply(op, CEED_VECTOR_NONE, result, CEED_REQUEST_IMMEDIATE),
                   "quadrature weights");
  MUST(CeedOperatorDestroy(&op));
  MUST(CeedQFunctionDestroy(&qfunction));

  test_case("the basis still works after those errors");
  expect_both_ways(ceed, basis);
  MUST(CeedVectorDestroy(&u));
  MUST(CeedVectorDestroy(&v));
  MUST(CeedVectorDestroy(&result));
  side_destroy(points);
}

static void test(Ceed ceed) {
  test_transfers(ceed);
  test_broadcast(ceed);
  test_levels(ceed, H1, 10, 4);
  test_levels(ceed, HCURL, 20, 6);
  test_levels(ceed, HDIV, 15, 4);
  test_stored_errors(ceed);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
