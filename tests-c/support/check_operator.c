#include "check_operator.h"

#include "harness.h"
#include "testbed/plugin.h"
#include "vectors.h"

#include <math.h>
#include <stdlib.h>

enum { NUM_ELEM = 45 };

const OperatorSpec hex_diffusion = {
    "Poisson3DApply", "du", "dv", 6, {TENSOR, HEX, 3, 4, 1, LAGRANGE}, 0};

typedef struct {
  OperatorSpec spec;
  CeedInt mesh_nodes, num_points;
  CeedInt *offsets, *point_offsets;
  CeedScalar *q_data, *x, *u;
} Problem;

// libCEED's form: where each element's list starts in this same array, then the lists.
static void scatter_points(Problem *problem) {
  CeedInt *offsets = NEW(CeedInt, NUM_ELEM + 1 + NUM_ELEM * problem->spec.max_points);
  offsets[0] = NUM_ELEM + 1;
  for (CeedInt e = 0; e < NUM_ELEM; e++)
    offsets[e + 1] = offsets[e] + 1 + random_below(problem->spec.max_points);
  problem->num_points = offsets[NUM_ELEM] - offsets[0];
  for (CeedInt i = 0; i < problem->num_points; i++) offsets[NUM_ELEM + 1 + i] = i;
  problem->point_offsets = offsets;
}

static Problem problem_create(OperatorSpec spec, const Basis *basis) {
  Problem problem = {.spec = spec,
                     .mesh_nodes = NUM_ELEM * basis->num_nodes / 2,
                     .num_points = NUM_ELEM * basis->num_qpts,
                     .offsets = NEW(CeedInt, NUM_ELEM * basis->num_nodes)};

  for (CeedInt e = 0; e < NUM_ELEM; e++)
    for (CeedInt p = 0, first = random_below(problem.mesh_nodes); p < basis->num_nodes; p++)
      problem.offsets[e * basis->num_nodes + p] = (first + p) % problem.mesh_nodes;
  if (spec.max_points) scatter_points(&problem);
  problem.q_data = random_scalars(problem.num_points * spec.q_data_size);
  problem.x = random_scalars(problem.num_points * basis->dim);
  problem.u = random_scalars(problem.mesh_nodes * spec.shape.num_comp);
  return problem;
}

static CeedElemRestriction restrict_to_points(Ceed ceed, const Problem *problem, CeedInt size) {
  const CeedInt Q = problem->num_points / NUM_ELEM, length = problem->num_points * size;
  CeedElemRestriction restriction;

  if (problem->point_offsets)
    MUST(CeedElemRestrictionCreateAtPoints(ceed, NUM_ELEM, problem->num_points, size, length,
                                           CEED_MEM_HOST, CEED_COPY_VALUES, problem->point_offsets,
                                           &restriction));
  else
    MUST(CeedElemRestrictionCreateStrided(ceed, NUM_ELEM, Q, size, length,
                                          (CeedInt[]){1, Q, Q * size}, &restriction));
  return restriction;
}

static CeedOperator operator_create(Ceed ceed, const Problem *problem, const Basis *basis) {
  CeedQFunction qfunction;
  CeedOperator op = NULL;

  MUST(CeedQFunctionCreateInteriorByName(ceed, problem->spec.qfunction, &qfunction));
  if (!problem->point_offsets) MUST(CeedOperatorCreate(ceed, qfunction, NULL, NULL, &op));
#if HOST_AFTER_0_12 && !defined(CEED_1_0_LAYER)
  if (problem->point_offsets) {
    CeedElemRestriction points = restrict_to_points(ceed, problem, basis->dim);
    CeedVector x = vector_from(ceed, problem->x, problem->num_points * basis->dim);
    MUST(CeedOperatorCreateAtPoints(ceed, qfunction, NULL, NULL, &op));
    MUST(CeedOperatorAtPointsSetPoints(op, points, x));
    MUST(CeedElemRestrictionDestroy(&points));
    MUST(CeedVectorDestroy(&x));
  }
#else
  (void)basis;
#endif
  MUST(CeedQFunctionDestroy(&qfunction));
  return op;
}

// Returns the result, or NULL after a failure.
static CeedScalar *evaluate(Ceed ceed, const Problem *problem, const Basis *basis) {
  const OperatorSpec spec = problem->spec;
  const CeedInt length = problem->mesh_nodes * spec.shape.num_comp;
  CeedOperator op = operator_create(ceed, problem, basis);
  CeedElemRestriction nodes, points = restrict_to_points(ceed, problem, spec.q_data_size);
  CeedVector q_data = vector_from(ceed, problem->q_data, problem->num_points * spec.q_data_size);
  CeedVector u = vector_from(ceed, problem->u, length), v = vector_random(ceed, length);

  MUST(CeedElemRestrictionCreate(ceed, NUM_ELEM, basis->num_nodes, spec.shape.num_comp,
                                 problem->mesh_nodes, length, CEED_MEM_HOST, CEED_COPY_VALUES,
                                 problem->offsets, &nodes));
  MUST(CeedOperatorSetField(op, spec.input, nodes, basis->handle, CEED_VECTOR_ACTIVE));
  MUST(CeedOperatorSetField(op, "qdata", points, CEED_BASIS_NONE, q_data));
  MUST(CeedOperatorSetField(op, spec.output, nodes, basis->handle, CEED_VECTOR_ACTIVE));
  if (!expect_success(ceed, CeedOperatorApply(op, u, v, CEED_REQUEST_IMMEDIATE))) return NULL;

  CeedScalar *result = vector_copy_out(v);
  MUST(CeedOperatorDestroy(&op));
  MUST(CeedElemRestrictionDestroy(&nodes));
  MUST(CeedElemRestrictionDestroy(&points));
  MUST(CeedVectorDestroy(&q_data));
  MUST(CeedVectorDestroy(&u));
  MUST(CeedVectorDestroy(&v));
  return result;
}

// The same matrices as `basis`, in another Ceed.
static Basis basis_copy(Ceed ceed, Basis basis) {
  const Shape s = basis.shape;
  basis.handle = NULL;
  if (s.space == TENSOR)
    MUST(CeedBasisCreateTensorH1(ceed, basis.dim, s.num_comp, s.P, s.Q, basis.interp, basis.deriv,
                                 basis.q_ref, basis.q_weight, &basis.handle));
  else
    MUST(CeedBasisCreateH1(ceed, s.topo, s.num_comp, s.P, s.Q, basis.interp, basis.deriv,
                           basis.q_ref, basis.q_weight, &basis.handle));
  return basis;
}

// Both sides round, in two contractions each, over an element's nodes and points.
static void expect_close(const CeedScalar *result, const CeedScalar *expected, CeedInt length,
                         const Basis *basis) {
  double scale = 0;
  for (CeedInt i = 0; i < length; i++) scale = fmax(scale, fabs(expected[i]));
  const double limit = 8 * sqrt(basis->num_nodes + basis->num_qpts) * EPSILON * scale;

  expect(scale > 0, "the reference is all zeros");
  for (CeedInt i = 0; i < length; i++)
    expect(fabs(result[i] - expected[i]) <= limit, "entry %d is %.17g, expected %.17g within %.2g",
           i, result[i], expected[i], limit);
}

Path check_operator(Ceed ceed, Ceed basis_ceed, OperatorSpec spec) {
  Ceed stock = ceed_open("/cpu/self/ref/serial");
  Basis basis;
  MUST(basis_create(basis_ceed, spec.shape, &basis));
  Basis stock_basis = basis_copy(stock, basis);
  const Problem problem = problem_create(spec, &basis);

  CeedScalar *expected = evaluate(stock, &problem, &stock_basis);
  const uint64_t launches = plugin_launches(), fused = plugin_fused_applies();
  CeedScalar *result = evaluate(ceed, &problem, &basis);
  const Path path = {plugin_launches() - launches, plugin_fused_applies() - fused};
  if (expected && result)
    expect_close(result, expected, problem.mesh_nodes * spec.shape.num_comp, &basis);

  void *arrays[] = {expected,       result,    problem.offsets, problem.point_offsets,
                    problem.q_data, problem.x, problem.u};
  for (size_t i = 0; i < COUNT(arrays); i++) free(arrays[i]);
  MUST(CeedBasisDestroy(&basis.handle));
  MUST(CeedBasisDestroy(&stock_basis.handle));
  MUST(CeedDestroy(&stock));
  return path;
}

void expect_ours(Path path) {
  expect(path.fused == fusion_is_on(), "%d applies ran fused", path.fused);
  expect(path.launches >= (fusion_is_on() ? 1 : 2), "ferroceed launched %d kernels", path.launches);
}
