// A nonlinear residual with the sizes and the arithmetic of a compressible flow, but not its
// physics. A point's data is its weight and its inverse Jacobian.
#ifndef CEED_RUNNING_JIT_PASS
#include <math.h>
#endif

#include "matrices.h"

CEED_QFUNCTION(Flow)
(void *context, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  enum { MASS_AT = 0, MOMENTUM_AT = 1, ENERGY_AT = 4, UNKNOWNS = 5 };
  const CeedScalar *constants = (const CeedScalar *)context;
  const CeedScalar gamma = constants[0], nu = constants[1];

  for (CeedInt q = 0; q < Q; q++) {
    const CeedScalar weight = in[0][q];
    CeedScalar inverse[9], state[UNKNOWNS];
    TakeEntries(9, &in[0][Q], Q, q, inverse);
    TakeEntries(UNKNOWNS, in[1], Q, q, state);

    // Random states must give a positive density.
    const CeedScalar density = 4 + state[MASS_AT] * state[MASS_AT], *momentum = &state[MOMENTUM_AT];
    const CeedScalar twice_kinetic = Dot(3, momentum, 1, momentum, 1) / density;
    const CeedScalar pressure = gamma * (state[ENERGY_AT] - twice_kinetic / 2);
    const CeedScalar viscosity = nu + sqrt(twice_kinetic + 1);

    for (int c = 0; c < UNKNOWNS; c++) {
      CeedScalar on_reference[3], gradient[3], flux[3];
      TakeEntries(3, &in[2][c * Q], UNKNOWNS * Q, q, on_reference);
      MultiplyTransposed(3, inverse, on_reference, gradient);
      for (int j = 0; j < 3; j++) {
        flux[j] = state[c] * momentum[j] / density;
        if (c == MOMENTUM_AT + j) flux[j] += pressure;
        flux[j] -= viscosity * gradient[j];
      }
      Multiply(3, inverse, flux, on_reference);
      for (int d = 0; d < 3; d++) out[1][(d * UNKNOWNS + c) * Q + q] = weight * on_reference[d];
      out[0][c * Q + q] = weight * nu * state[c];
    }
  }
  return 0;
}
