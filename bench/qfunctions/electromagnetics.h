// Operators with the sizes and the arithmetic of Palace's. A point's data is an attribute, a weight
// and the Jacobian's adjugate. The attribute picks one of two materials from the context, and a
// material is two 3 x 3 tensors.
#include "matrices.h"

CEED_QFUNCTION_HELPER const CeedScalar *MaterialOf(void *context, CeedScalar attribute) {
  return (const CeedScalar *)context + (attribute > 0 ? 18 : 0);
}

// Up to a factor, the cross products of the adjugate's rows give back the Jacobian.
CEED_QFUNCTION_HELPER void TakeGeometry(const CeedScalar *data, CeedInt Q, CeedInt q,
                                        CeedScalar *adjugate, CeedScalar *jacobian) {
  TakeEntries(9, &data[2 * Q], Q, q, adjugate);
  for (int row = 0; row < 3; row++) {
    const CeedScalar *a = &adjugate[(row + 1) % 3 * 3], *b = &adjugate[(row + 2) % 3 * 3];
    jacobian[3 * row + 0] = a[1] * b[2] - a[2] * b[1];
    jacobian[3 * row + 1] = a[2] * b[0] - a[0] * b[2];
    jacobian[3 * row + 2] = a[0] * b[1] - a[1] * b[0];
  }
}

// Takes a vector from the reference element to space, through a material's tensor, and back. `map`
// is dim x 3.
CEED_QFUNCTION_HELPER void ApplyTensor(int dim, const CeedScalar *map, const CeedScalar *tensor,
                                       CeedScalar weight, CeedInt Q, CeedInt q,
                                       const CeedScalar *in, CeedScalar *out) {
  CeedScalar on_reference[3], in_space[3], response[3];
  TakeEntries(dim, in, Q, q, on_reference);
  for (int j = 0; j < 3; j++) in_space[j] = Dot(dim, &map[j], 3, on_reference, 1);
  MultiplyTransposed(3, tensor, in_space, response);
  for (int d = 0; d < dim; d++) out[d * Q + q] = weight * Dot(3, &map[3 * d], 1, response, 1);
}

CEED_QFUNCTION(CurlCurlMass)
(void *context, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt q = 0; q < Q; q++) {
    const CeedScalar *material = MaterialOf(context, in[0][q]), weight = in[0][Q + q];
    CeedScalar adjugate[9], jacobian[9];
    TakeGeometry(in[0], Q, q, adjugate, jacobian);
    ApplyTensor(3, adjugate, material, weight, Q, q, in[1], out[0]);
    ApplyTensor(3, jacobian, &material[9], weight, Q, q, in[2], out[1]);
  }
  return 0;
}

// in[1] is the basis's own weights.
CEED_QFUNCTION(DivDivMass)
(void *context, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt q = 0; q < Q; q++) {
    const CeedScalar *material = MaterialOf(context, in[0][q]), weight = in[0][Q + q];
    CeedScalar adjugate[9], jacobian[9];
    TakeGeometry(in[0], Q, q, adjugate, jacobian);
    ApplyTensor(3, jacobian, material, weight, Q, q, in[2], out[0]);
    // The 2 keeps a random weight away from zero.
    out[1][q] = material[9] * in[1][q] * in[1][q] / (2 + weight) * in[3][q];
  }
  return 0;
}

// On triangles in space.
CEED_QFUNCTION(BoundaryMass)
(void *context, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt q = 0; q < Q; q++) {
    CeedScalar adjugate[6];
    TakeEntries(6, &in[0][2 * Q], Q, q, adjugate);
    ApplyTensor(2, adjugate, MaterialOf(context, in[0][q]), in[0][Q + q], Q, q, in[1], out[0]);
  }
  return 0;
}
