// Interp and grad along one line. `nodes` and `points` are its two ends: the forward contraction reads
// the first and writes the second, and the transpose does the reverse. They may be the same memory.
#pragma once

#include "matrix.h"

namespace ferroceed {

// For the transpose, the host has already transposed the matrices.
template <class Plan, Structure STRUCTURE, bool IS_ARGUMENT = true>
struct Contraction {
  using Scalar = typename Plan::Scalar;
  static constexpr int IN = Plan::TRANSPOSE ? Plan::Q : Plan::P, OUT = Plan::TRANSPOSE ? Plan::P : Plan::Q;

  Matrix<Scalar, OUT, IN, STRUCTURE, IS_ARGUMENT> matrix;

  template <class From, class Emit>
  FERROCEED_FN void apply(From from, Emit emit) const {
    Scalar r_line[IN];
    from.read(r_line);
    matrix.apply(r_line, emit);
  }

  template <class Nodes, class Points>
  FERROCEED_FN void operator()(Nodes nodes, Points points) const {
    if constexpr (Plan::TRANSPOSE) apply(points, nodes);
    else apply(nodes, points);
  }
};

template <class Plan, bool GRAD = Plan::GRAD>
struct Contractions {
  Contraction<Plan, Plan::INTERP_STRUCTURE, Plan::MATRICES_BY_VALUE> interp;
};

template <class Plan>
struct Contractions<Plan, true> {
  using Scalar = typename Plan::Scalar;

  Contraction<Plan, Plan::INTERP_STRUCTURE, Plan::MATRICES_BY_VALUE> interp;
  Contraction<Plan, Plan::GRAD_STRUCTURE, Plan::MATRICES_BY_VALUE> grad;

  // Both at once: interp within `values`, and grad between them and `slopes`.
  template <class AnyLine>
  FERROCEED_FN void branch(AnyLine values, AnyLine slopes) const {
    Scalar r_line[Plan::P];
    if constexpr (Plan::TRANSPOSE) {
      grad.apply(slopes, [&](int i, Scalar value) { r_line[i] = value; });
      interp.apply(values, [&](int i, Scalar value) { values(i, r_line[i] + value); });
    } else {
      values.read(r_line);
      grad.matrix.apply(r_line, slopes);
      interp.matrix.apply(r_line, values);
    }
  }
};

}  // namespace ferroceed
