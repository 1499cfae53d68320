// The transfers that libCEED itself makes for a multigrid level. Each row describes a prolongation,
// whose scale lies on an unsigned copy of the fine restriction.
#include "model/check.h"

#include <stdlib.h>

// clang-format off
static const Spec rows[] = {
    {"transfers between tensor levels", 67, {{TENSOR, HEX, 2, 3, 3, RANDOM}},
     {INTERP(0, INTERLACED), NONE(3, PASSIVE)}, {NONE(3, ACTIVE)}, .function = PRODUCT},
    {"transfers between oriented dense levels", 139, {{H1, TET, 6, 20, 1, RANDOM}},
     {INTERP(0, ORIENTED), NONE(1, PASSIVE)}, {NONE(1, ORIENTED)}, .function = PRODUCT},
};
// clang-format on

// A level's own basis, of which libCEED needs only the sizes.
static CeedBasis level_basis(Ceed ceed, Shape shape, CeedInt P) {
  Basis basis;
  shape.P = P;
  MUST(basis_create(ceed, shape, &basis));
  return basis.handle;
}

static void create_transfers(const Problem *problem, CeedOperator *up, CeedOperator *down) {
  const Part *part = &problem->parts[0];
  const Shape shape = part->bases[0].shape;
  const CeedElemRestriction coarse = part->in[0].restriction->handle;
  const CeedElemRestriction fine = part->out[0].restriction->handle;
  CeedBasis fine_basis = level_basis(problem->ceed, shape, shape.Q);
  CeedBasis coarse_basis = level_basis(problem->ceed, shape, shape.P);
  CeedOperator fine_op, coarse_op;
  CeedQFunction identity;
  CeedVector ones;

  MUST(CeedQFunctionCreateIdentity(problem->ceed, shape.num_comp, CEED_EVAL_INTERP,
                                   CEED_EVAL_INTERP, &identity));
  MUST(CeedOperatorCreate(problem->ceed, identity, NULL, NULL, &fine_op));
  MUST(CeedOperatorSetField(fine_op, "input", fine, fine_basis, CEED_VECTOR_ACTIVE));
  MUST(CeedOperatorSetField(fine_op, "output", fine, fine_basis, CEED_VECTOR_ACTIVE));
  MUST(CeedElemRestrictionCreateVector(fine, &ones, NULL));
  MUST(CeedVectorSetValue(ones, 1));
  MUST((shape.space == TENSOR ? CeedOperatorMultigridLevelCreateTensorH1
                              : CeedOperatorMultigridLevelCreateH1)(
      fine_op, ones, coarse, coarse_basis, part->bases[0].interp, &coarse_op, up, down));

  MUST(CeedOperatorDestroy(&coarse_op));
  MUST(CeedOperatorDestroy(&fine_op));
  MUST(CeedQFunctionDestroy(&identity));
  MUST(CeedVectorDestroy(&ones));
  MUST(CeedBasisDestroy(&coarse_basis));
  MUST(CeedBasisDestroy(&fine_basis));
}

// The scale is one over the number of times that elements name an entry.
static void describe_scale(Part *part, Restriction *unsigned_fine) {
  const RestrictionSpec spec = unsigned_fine->spec;
  CeedScalar *scale = NEW(CeedScalar, spec.length);

  unsigned_fine->spec.traits |= UNSIGNED_COPY;
  for (CeedInt k = 0; k < spec.num_elem * spec.elem_size; k++)
    for (CeedInt c = 0; c < spec.num_comp; c++) {
      Term terms[3];
      restriction_terms(unsigned_fine, k / spec.elem_size, c, k % spec.elem_size, terms);
      scale[terms[0].index]++;
    }
  for (CeedSize i = 0; i < spec.length; i++) scale[i] = scale[i] ? 1 / scale[i] : 0;
  part->in[1].restriction = unsigned_fine;
  tracked_set(part->in[1].vector, scale);
  free(scale);
}

static void check_both_ways(Problem *problem) {
  Part *part = &problem->parts[0];
  const Binding coarse = part->in[0], fine = part->out[0];
  Tracked *coarse_vector = problem->in;
  Restriction unsigned_fine = *fine.restriction;
  CeedOperator down;

  MUST(CeedOperatorDestroy(&problem->op));
  create_transfers(problem, &problem->op, &down);
  describe_scale(part, &unsigned_fine);
  check_every_call(problem);

  MUST(CeedOperatorDestroy(&problem->op));
  problem->op = down;
  problem->in = problem->out;
  problem->out = coarse_vector;
  part->in[0] = fine;
  part->out[0] = coarse;
  check_every_call(problem);
}

static void test(Ceed ceed) {
  for (const Spec *row = rows; row < rows + COUNT(rows); row++)
    run_case(ceed, row == rows ? CORE : EXTRA, row->name, row, check_both_ways);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
