#include "interpolation.h"

#include "harness.h"

CeedOperator interpolation_create(Ceed ceed, CeedBasis basis) {
  CeedInt nodes, points;
  CeedQFunction copy;
  CeedElemRestriction in, out;
  CeedOperator op;
  MUST(CeedBasisGetNumNodes(basis, &nodes));
  MUST(CeedBasisGetNumQuadraturePoints(basis, &points));
  MUST(CeedQFunctionCreateIdentity(ceed, 1, CEED_EVAL_INTERP, CEED_EVAL_NONE, &copy));
  MUST(CeedElemRestrictionCreateStrided(ceed, 1, nodes, 1, nodes, (CeedInt[]){1, 1, nodes}, &in));
  MUST(CeedElemRestrictionCreateStrided(ceed, 1, points, 1, points, (CeedInt[]){1, 1, points},
                                        &out));
  MUST(CeedOperatorCreate(ceed, copy, NULL, NULL, &op));
  MUST(CeedOperatorSetField(op, "input", in, basis, CEED_VECTOR_ACTIVE));
  MUST(CeedOperatorSetField(op, "output", out, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  MUST(CeedElemRestrictionDestroy(&in));
  MUST(CeedElemRestrictionDestroy(&out));
  MUST(CeedQFunctionDestroy(&copy));
  return op;
}
