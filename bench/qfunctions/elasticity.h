// Linear elasticity. A point's data is its weight and its inverse Jacobian. The context starts with
// Lame's two constants.
#include "matrices.h"

CEED_QFUNCTION_HELPER int ApplyElasticity(int dim, const CeedScalar *lame, CeedInt Q,
                                          const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedScalar lambda = lame[0], mu = lame[1];
  for (CeedInt q = 0; q < Q; q++) {
    const CeedScalar weight = in[0][q];
    CeedScalar inverse[9], gradient[3][3], on_reference[3];
    TakeEntries(dim * dim, &in[0][Q], Q, q, inverse);
    for (int c = 0; c < dim; c++) {
      TakeEntries(dim, &in[1][c * Q], dim * Q, q, on_reference);
      MultiplyTransposed(dim, inverse, on_reference, gradient[c]);
    }

    CeedScalar divergence = gradient[0][0];
    for (int c = 1; c < dim; c++) divergence += gradient[c][c];
    for (int c = 0; c < dim; c++) {
      CeedScalar stress[3];
      for (int j = 0; j < dim; j++) stress[j] = mu * (gradient[c][j] + gradient[j][c]);
      stress[c] += lambda * divergence;
      for (int j = 0; j < dim; j++) stress[j] *= weight;
      Multiply(dim, inverse, stress, on_reference);
      PutEntries(dim, on_reference, dim * Q, q, &out[0][c * Q]);
    }
  }
  return 0;
}

CEED_QFUNCTION(Elasticity2D)
(void *context, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  return ApplyElasticity(2, (const CeedScalar *)context, Q, in, out);
}

CEED_QFUNCTION(Elasticity3D)
(void *context, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  return ApplyElasticity(3, (const CeedScalar *)context, Q, in, out);
}
