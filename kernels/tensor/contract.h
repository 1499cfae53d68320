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
    if constexpr (AXIS == VALUES) {
      if constexpr (AXIS == 1) interpolate(from(0), to(0));
      else interpolate(from(0), to(0), from(1), to(1));
      Scalar r_line[IN];
      from(VALUES).read(r_line);
      grad.apply(r_line, to(VALUES));
    } else if constexpr (!Plan::TRANSPOSE) {
      Scalar r_line[IN];
      from(VALUES).read(r_line);
      grad.apply(r_line, to(AXIS));
      interpolate_before<AXIS>(from, to, r_line, to(VALUES));
    } else {
      Scalar r_line[IN], r_sum[OUT];
      from(AXIS).read(r_line);
      grad.apply(r_line, [&](int i, Scalar value) { r_sum[i] = value; });
      interpolate_before<AXIS>(from, to, from(VALUES), [&](int i, Scalar value) { to(VALUES)(i, r_sum[i] + value); });
    }
  }

 private:
  // The plain values, and the derivative along x if that axis is done.
  template <int AXIS, class From, class To, class Values, class Emit>
  FERROCEED_FN void interpolate_before(From from, To to, const Values &values, Emit emit) const {
    if constexpr (AXIS == 0) interpolate(values, emit);
    else interpolate(values, emit, from(0), to(0));
  }

  template <class From, class To>
  FERROCEED_FN void interpolate(const From &from, To to) const {
    Scalar r_line[IN];
    FERROCEED_UNROLL
    for (int i = 0; i < IN; i++) r_line[i] = from[i];
    interp.apply(r_line, to);
  }

  template <class From, class To, class OtherFrom, class OtherTo>
  FERROCEED_FN void interpolate(const From &from, To to, const OtherFrom &other_from, OtherTo other_to) const {
    Pair<Scalar> r_lines[IN];
    FERROCEED_UNROLL
    for (int i = 0; i < IN; i++) r_lines[i] = {from[i], other_from[i]};
    interp.apply(r_lines, [&](int i, Pair<Scalar> values) {
      to(i, values.first);
      other_to(i, values.second);
    });
  }
};

}  // namespace ferroceed
