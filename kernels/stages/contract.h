// Interp and grad along one axis. `nodes` and `points` are the two ends of a line, in registers, shared or
// global memory: the forward contraction reads the first and writes the second, and the transpose does
// the reverse. They may be the same memory.
#pragma once

#include "stages/box.h"

namespace ferroceed {

// For the transpose, the host has already transposed the matrix.
template <class Shape, bool TRANSPOSE, Structure STRUCTURE, bool IS_ARGUMENT = true>
struct Contraction {
  using Scalar = typename Shape::Scalar;
  static constexpr int IN = TRANSPOSE ? Shape::Q : Shape::P, OUT = TRANSPOSE ? Shape::P : Shape::Q;

  Matrix<Scalar, OUT, IN, STRUCTURE, IS_ARGUMENT> matrix;

  template <class From, class Emit>
  FERROCEED_FN void apply(From from, Emit emit) const {
    Scalar r_line[IN];
    from.read(r_line);
    matrix.apply(r_line, emit);
  }

  template <class Nodes, class Points>
  FERROCEED_FN void operator()(Nodes nodes, Points points) const {
    if constexpr (TRANSPOSE) apply(points, nodes);
    else apply(nodes, points);
  }

  // Every line along AXIS of `count` boxes. MOST bounds `count`, if known.
  template <int AXIS, int MOST = 0>
  FERROCEED_FN void in_place(Scalar *s_items, unsigned count) const {
    Box<Shape>::template for_each_line<AXIS, MOST>(count, [&](unsigned line) {
      const auto both_ends = Box<Shape>::template line_of<AXIS>(s_items, line);
      (*this)(both_ends, both_ends);
    });
  }
};

// A basis's 1D matrices, for one direction.
template <class Shape, bool TRANSPOSE, bool IS_ARGUMENT = true, bool GRAD = Shape::GRAD>
struct Contractions {
  Contraction<Shape, TRANSPOSE, Shape::INTERP_STRUCTURE, IS_ARGUMENT> interp;
};

template <class Shape, bool TRANSPOSE, bool IS_ARGUMENT>
struct Contractions<Shape, TRANSPOSE, IS_ARGUMENT, true> {
  using Scalar = typename Shape::Scalar;

  Contraction<Shape, TRANSPOSE, Shape::INTERP_STRUCTURE, IS_ARGUMENT> interp;
  Contraction<Shape, TRANSPOSE, Shape::GRAD_STRUCTURE, IS_ARGUMENT> grad;

  // Both at once: interp within `values`, and grad between them and `slopes`.
  template <class AnyLine>
  FERROCEED_FN void branch(AnyLine values, AnyLine slopes) const {
    Scalar r_line[Shape::P];
    if constexpr (TRANSPOSE) {
      grad.apply(slopes, [&](int i, Scalar value) { r_line[i] = value; });
      interp.apply(values, [&](int i, Scalar value) { values(i, r_line[i] + value); });
    } else {
      values.read(r_line);
      grad.matrix.apply(r_line, slopes);
      interp.matrix.apply(r_line, values);
    }
  }

  template <int AXIS, int MOST>
  FERROCEED_FN void branch_in_place(Scalar *s_values, Scalar *s_slopes, unsigned count) const {
    using Layout = Box<Shape>;
    Layout::template for_each_line<AXIS, MOST>(
        count, [&](unsigned line) { branch(Layout::template line_of<AXIS>(s_values, line), Layout::template line_of<AXIS>(s_slopes, line)); });
  }
};

// Runs the steps with barriers between them: in order, or for the transpose in reverse.
template <bool TRANSPOSE, class First, class... Rest>
FERROCEED_FN void in_turn(First step, Rest... rest) {
  if constexpr (!TRANSPOSE) step();
  if constexpr (sizeof...(Rest) > 0) {
    if constexpr (!TRANSPOSE) barrier();
    in_turn<TRANSPOSE>(rest...);
    if constexpr (TRANSPOSE) barrier();
  }
  if constexpr (TRANSPOSE) step();
}

}  // namespace ferroceed
