// Mass and Poisson operators of 1 to 9 components. The gallery has only 1 and 3. Each count has its
// own function, such as Mass5 or Poisson2D5, since a real program's count is a constant too.
#include "matrices.h"

CEED_QFUNCTION_HELPER int ApplyMass(int num_comp, CeedInt Q, const CeedScalar *const *in,
                                    CeedScalar *const *out) {
  for (CeedInt q = 0; q < Q; q++)
    for (int c = 0; c < num_comp; c++) out[0][c * Q + q] = in[0][q] * in[1][c * Q + q];
  return 0;
}

// The data is a symmetric matrix: its diagonal, and then the rest in Voigt's order.
CEED_QFUNCTION_HELPER int ApplyPoisson(int dim, int num_comp, CeedInt Q,
                                       const CeedScalar *const *in, CeedScalar *const *out) {
  const int entries = dim * (dim + 1) / 2;
  for (CeedInt q = 0; q < Q; q++) {
    CeedScalar matrix[9];
    for (int i = 0; i < dim; i++)
      for (int j = 0; j < dim; j++)
        matrix[i * dim + j] = in[0][(i == j ? i : dim == 2 ? 2 : entries - i - j) * Q + q];
    for (int c = 0; c < num_comp; c++) {
      CeedScalar gradient[3], flux[3];
      TakeEntries(dim, &in[1][c * Q], num_comp * Q, q, gradient);
      Multiply(dim, matrix, gradient, flux);
      PutEntries(dim, flux, num_comp * Q, q, &out[0][c * Q]);
    }
  }
  return 0;
}

#define DEFINE_QFUNCTION(name, apply, ...)                                                         \
  CEED_QFUNCTION(name)                                                                             \
  (void *context, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {          \
    (void)context;                                                                                 \
    return apply(__VA_ARGS__, Q, in, out);                                                         \
  }

#define DEFINE_FOR_COMPONENTS(count)                                                               \
  DEFINE_QFUNCTION(Mass##count, ApplyMass, count)                                                  \
  DEFINE_QFUNCTION(Poisson1D##count, ApplyPoisson, 1, count)                                       \
  DEFINE_QFUNCTION(Poisson2D##count, ApplyPoisson, 2, count)                                       \
  DEFINE_QFUNCTION(Poisson3D##count, ApplyPoisson, 3, count)

#define EACH_COMPONENT_COUNT(call)                                                                 \
  call(1) call(2) call(3) call(4) call(5) call(6) call(7) call(8) call(9)

EACH_COMPONENT_COUNT(DEFINE_FOR_COMPONENTS)
