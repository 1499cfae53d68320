// Values and slopes at points, from Chebyshev coefficients in shared memory. A thread takes POINTS points
// of one element, so that each coefficient it reads serves them all.
#pragma once

#include "stages/chebyshev.h"

namespace ferroceed {

template <class Shape, int POINTS>
struct Evaluation {
  using Scalar = typename Shape::Scalar;
  using Layout = Box<Shape>;
  static constexpr int DIM = Shape::DIM, MODES = Shape::Q, MODES_Y = DIM > 1 ? MODES : 1, MODES_Z = DIM > 2 ? MODES : 1;

  Chebyshev<Scalar, MODES> r_polynomials[POINTS][3];

  FERROCEED_FN explicit Evaluation(const Scalar (&r_x)[POINTS][3]) {
    FERROCEED_UNROLL
    for (int point = 0; point < POINTS; point++) {
      FERROCEED_UNROLL
      for (int axis = 0; axis < 3; axis++) r_polynomials[point][axis].evaluate(r_x[point][axis]);
    }
  }

  // A sum over the first few axes, with its slopes along them. The compiler drops what goes unused.
  struct Sum {
    Scalar value = 0, slope[3] = {};

    template <int AXIS>
    FERROCEED_FN void add(int mode, const Sum &inner, const Chebyshev<Scalar, MODES> &polynomials) {
      polynomials.sum_value(value, mode, inner.value);
      FERROCEED_UNROLL
      for (int axis = 0; axis < AXIS; axis++) polynomials.sum_value(slope[axis], mode, inner.slope[axis]);
      polynomials.sum_slope(slope[AXIS], mode, inner.value);
    }
  };

  FERROCEED_FN void sum_modes(Sum (&r_sums)[POINTS], const Scalar *s_coefficients) const {
    FERROCEED_UNROLL
    for (int z = 0; z < MODES_Z; z++) {
      Sum r_plane[POINTS];
      FERROCEED_UNROLL
      for (int y = 0; y < MODES_Y; y++) {
        Sum r_row[POINTS];
        FERROCEED_UNROLL
        for (int x = 0; x < MODES; x++) {
          const Sum coefficient{s_coefficients[z * Layout::stride(2) + y * Layout::stride(1) + x]};
          FERROCEED_UNROLL
          for (int point = 0; point < POINTS; point++) r_row[point].template add<0>(x, coefficient, r_polynomials[point][0]);
        }
        FERROCEED_UNROLL
        for (int point = 0; point < POINTS; point++) r_plane[point].template add<1>(y, r_row[point], r_polynomials[point][1]);
      }
      FERROCEED_UNROLL
      for (int point = 0; point < POINTS; point++) r_sums[point].template add<2>(z, r_plane[point], r_polynomials[point][2]);
    }
  }
};

}  // namespace ferroceed
