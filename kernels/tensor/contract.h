// Interp and grad along one line. `from(part)` and `to(part)` give the line in each array.
//
// Grad carries DIM arrays. Part d holds the derivative along axis d once that axis is done, and the
// last part holds plain values until its own turn. Interp has that last part only.
#pragma once

#include "matrix.h"

namespace ferroceed {

// For the transpose, the host has already transposed both matrices.
template <class Plan, bool GRAD = Plan::GRAD>
struct TensorMatrices {
  using Scalar = typename Plan::Scalar;
  static constexpr int IN = Plan::TRANSPOSE ? Plan::Q : Plan::P, OUT = Plan::TRANSPOSE ? Plan::P : Plan::Q;

  Matrix<Scalar, OUT, IN, Plan::INTERP_STRUCTURE> interp;

  template <int AXIS, class From, class To>
  FERROCEED_FN void contract(From from, To to) const {
    Scalar r_line[IN];
    from(0).read(r_line);
    interp.apply(r_line, to(0));
  }
};

template <class Plan>
struct TensorMatrices<Plan, true> {
  using Scalar = typename Plan::Scalar;
  static constexpr int IN = Plan::TRANSPOSE ? Plan::Q : Plan::P, OUT = Plan::TRANSPOSE ? Plan::P : Plan::Q;
  static constexpr int VALUES = Plan::DIM - 1;

  Matrix<Scalar, OUT, IN, Plan::INTERP_STRUCTURE> interp;
  Matrix<Scalar, OUT, IN, Plan::GRAD_STRUCTURE> grad;

  template <int AXIS, class From, class To>
  FERROCEED_FN void contract(From from, To to) const {
    Scalar r_line[IN];
    FERROCEED_UNROLL
    for (int part = 0; part < AXIS; part++) {
      from(part).read(r_line);
      interp.apply(r_line, to(part));
    }
    if constexpr (AXIS == VALUES) {
      from(VALUES).read(r_line);
      grad.apply(r_line, to(VALUES));
    } else if constexpr (!Plan::TRANSPOSE) {
      from(VALUES).read(r_line);
      grad.apply(r_line, to(AXIS));
      interp.apply(r_line, to(VALUES));
    } else {
      Scalar r_sum[OUT];
      from(AXIS).read(r_line);
      grad.apply(r_line, [&](int i, Scalar value) { r_sum[i] = value; });
      from(VALUES).read(r_line);
      interp.apply(r_line, [&](int i, Scalar value) { to(VALUES)(i, r_sum[i] + value); });
    }
  }
};

}  // namespace ferroceed
