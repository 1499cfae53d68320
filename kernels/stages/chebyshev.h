// A field at arbitrary points is a sum of products of Chebyshev polynomials, with Shape::Q modes an axis.
// The tensor contractions turn nodal values into their coefficients.
#pragma once

#include "stages/contract.h"

namespace ferroceed {

// The first MODES Chebyshev polynomials at one point, and their slopes. T0 = 1, T0' = 0 and T1' = 1
// are known, so the sums below spend no product on them.
template <class Scalar, int MODES>
struct Chebyshev {
  Scalar value[MODES], slope[MODES];

  FERROCEED_FN void evaluate(Scalar x) {
    FERROCEED_UNROLL
    for (int n = 0; n < MODES; n++) {
      value[n] = n == 0 ? 1 : n == 1 ? x : 2 * x * value[n - 1] - value[n - 2];
      slope[n] = n < 2 ? n : n == 2 ? 4 * x : n == 3 ? 6 * value[n - 1] + 3 : 2 * x * slope[n - 1] + (2 * value[n - 1] - slope[n - 2]);
    }
  }

  // Terms of a sum over rising n. The first sets it.
  FERROCEED_FN void sum_value(Scalar &sum, int n, Scalar coefficient) const { sum = n == 0 ? coefficient : sum + coefficient * value[n]; }
  FERROCEED_FN void sum_slope(Scalar &sum, int n, Scalar coefficient) const {
    sum = n == 0 ? 0 : n == 1 ? coefficient : sum + coefficient * slope[n];
  }
};

// Between nodal values and coefficients, in place, for `count` items in shared memory. The
// transpose starts from the last axis, and may stop after NUM_AXES.
template <int NUM_AXES, int STEP = 0, class Shape, bool TRANSPOSE, bool IS_ARGUMENT>
FERROCEED_FN void change_basis(const Contraction<Shape, TRANSPOSE, Structure::General, IS_ARGUMENT> &contraction, typename Shape::Scalar *s_items, unsigned count) {
  contraction.template in_place<TRANSPOSE ? Shape::DIM - 1 - STEP : STEP>(s_items, count);
  barrier();
  if constexpr (STEP + 1 < NUM_AXES) change_basis<NUM_AXES, STEP + 1>(contraction, s_items, count);
}

// One 1D basis function at x, or its slope, in constant space. Its coefficients lie STRIDE apart.
template <int MODES, int STRIDE, class Scalar>
FERROCEED_FN Scalar sum_series(const Scalar *coefficients, Scalar x, bool wants_slope) {
  // The recurrence starts from T(-1) = T(1).
  Scalar value = 1, slope = 0, last_value = x, last_slope = 1, sum = 0;
  for (int mode = 0; mode < MODES; mode++) {
    sum += load_constant(coefficients + mode * STRIDE) * (wants_slope ? slope : value);
    const Scalar next_value = 2 * x * value - last_value, next_slope = 2 * x * slope + 2 * value - last_slope;
    last_value = value, last_slope = slope, value = next_value, slope = next_slope;
  }
  return sum;
}

}  // namespace ferroceed
