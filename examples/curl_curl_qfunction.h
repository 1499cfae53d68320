// The integrand of (u, v) + (curl u, curl v). On a GPU, libCEED compiles this file at run time.

CEED_QFUNCTION_HELPER CeedScalar dot3(const CeedScalar *a, const CeedScalar *b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

CEED_QFUNCTION_HELPER void cross3(const CeedScalar *a, const CeedScalar *b, CeedScalar *product) {
  for (CeedInt d = 0; d < 3; d++)
    product[d] = a[(d + 1) % 3] * b[(d + 2) % 3] - a[(d + 2) % 3] * b[(d + 1) % 3];
}

// Maps a reference vector into space along the three vectors in `frame`, and tests against each.
CEED_QFUNCTION_HELPER void test_in_frame(const CeedScalar *frame, CeedScalar scale, CeedInt stride,
                                         const CeedScalar *in, CeedScalar *out) {
  for (CeedInt i = 0; i < 3; i++) {
    CeedScalar sum = 0;
    for (CeedInt j = 0; j < 3; j++) sum += dot3(&frame[3 * i], &frame[3 * j]) * in[j * stride];
    out[i * stride] = scale * sum;
  }
}

// Inputs: u, curl u, the Jacobian's columns, weights. Outputs: v, curl v.
// Values map by the inverse transpose of the Jacobian, and curls by the Jacobian over its
// determinant.
CEED_QFUNCTION(CurlCurlMass)
(void *context, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt q = 0; q < Q; q++) {
    CeedScalar columns[9], cofactors[9];
    for (CeedInt i = 0; i < 9; i++) columns[i] = in[2][i * Q + q];
    for (CeedInt i = 0; i < 3; i++)
      cross3(&columns[3 * ((i + 1) % 3)], &columns[3 * ((i + 2) % 3)], &cofactors[3 * i]);

    const CeedScalar determinant = dot3(columns, cofactors);
    const CeedScalar scale = in[3][q] / (determinant < 0 ? -determinant : determinant);
    test_in_frame(cofactors, scale, Q, &in[0][q], &out[0][q]);
    test_in_frame(columns, scale, Q, &in[1][q], &out[1][q]);
  }
  return 0;
}
