// Small square matrices, stored by rows, and one point's share of a QFunction's arrays.
#ifndef BENCH_MATRICES_H
#define BENCH_MATRICES_H

CEED_QFUNCTION_HELPER void TakeEntries(int count, const CeedScalar *field, CeedInt Q, CeedInt q,
                                       CeedScalar *values) {
  for (int i = 0; i < count; i++) values[i] = field[i * Q + q];
}

CEED_QFUNCTION_HELPER void PutEntries(int count, const CeedScalar *values, CeedInt Q, CeedInt q,
                                      CeedScalar *field) {
  for (int i = 0; i < count; i++) field[i * Q + q] = values[i];
}

CEED_QFUNCTION_HELPER CeedScalar Dot(int count, const CeedScalar *a, int a_step,
                                     const CeedScalar *b, int b_step) {
  CeedScalar sum = a[0] * b[0];
  for (int i = 1; i < count; i++) sum += a[i * a_step] * b[i * b_step];
  return sum;
}

CEED_QFUNCTION_HELPER void Multiply(int n, const CeedScalar *matrix, const CeedScalar *x,
                                    CeedScalar *y) {
  for (int row = 0; row < n; row++) y[row] = Dot(n, &matrix[row * n], 1, x, 1);
}

CEED_QFUNCTION_HELPER void MultiplyTransposed(int n, const CeedScalar *matrix, const CeedScalar *x,
                                              CeedScalar *y) {
  for (int column = 0; column < n; column++) y[column] = Dot(n, &matrix[column], n, x, 1);
}

#endif
