// A port with a tensor basis. Each component of each element has a box for its values, and one for each
// slope. They are contracted in place, a step at a time; the transpose takes the steps in reverse.
//
// Missing elements are contracted too, whatever their boxes hold, since no result of theirs is used.
#pragma once

#include "stages/contract_planes.h"

namespace ferroceed {

template <class Port>
struct TensorPort {
  using Scalar = typename Port::Scalar;
  using Layout = Box<Port>;
  using Matrices = Contractions<Port, Port::IS_OUTPUT, Port::MATRICES_BY_VALUE>;
  static constexpr int DIM = Port::DIM, LAST = DIM - 1, Q = Port::Q, COMPS = Port::COMPS, ITEMS = COMPS * Port::ELEMS;
  static constexpr bool HAS_VALUES = Port::VALUE_PARTS > 0, IS_COLLOCATED = Port::INTERP_STRUCTURE == Structure::Identity;
  // The last slope needs no box if it stays in registers, or can take the place of unwanted values.
  static constexpr int BOXES = !Port::GRAD ? 1 : Port::BY_COLUMNS || !HAS_VALUES ? DIM : DIM + 1;
  static constexpr int BOX_VALUES = ITEMS * Port::ITEM_STRIDE, COMP_STRIDE = Port::ELEMS * Port::ITEM_STRIDE;

  static FERROCEED_FN Scalar *s_node(unsigned local, unsigned comp) { return s_values() + comp * COMP_STRIDE + Layout::place(local); }

  // Once every axis is contracted. `index` is as in `Point::set`.
  static FERROCEED_FN Scalar *s_point(unsigned local, int index) {
    const int part = index / COMPS - Port::VALUE_PARTS;
    return (part < 0 ? s_values() : s_slopes(part)) + index % COMPS * COMP_STRIDE + Layout::template place<Q>(local);
  }

  template <int STEP, class Args>
  static FERROCEED_FN void step(const Args &args) {
    const Matrices &matrices = args.template matrices_of<Matrices>(Port{});
    constexpr int AXIS = Port::BY_PLANES ? STEP + 1 : STEP;
    if constexpr (Port::BY_PLANES && STEP == 0) along_planes(matrices);
    else if constexpr (AXIS < (Port::BY_COLUMNS ? LAST : DIM)) along<AXIS>(matrices);
  }

  // The last axis, from a thread's own line of each box to the points in its registers.
  template <class Args, class Point>
  static FERROCEED_FN void read_column(const Args &args, Point (&r_points)[Q]) {
    const Matrices &matrices = args.template matrices_of<Matrices>(Port{});
    FERROCEED_UNROLL
    for (int comp = 0; comp < COMPS; comp++) {
      const auto to = [&](int part) { return [&r_points, part, comp](int q, Scalar value) { r_points[q].template set<Port>(part * COMPS + comp, value); }; };
      Scalar r_line[Port::P];
      column(s_values(), comp).read(r_line);
      if constexpr (HAS_VALUES) matrices.interp.matrix.apply(r_line, to(0));
      if constexpr (Port::GRAD) {
        matrices.grad.matrix.apply(r_line, to(HAS_VALUES + LAST));
        FERROCEED_UNROLL
        for (int axis = 0; axis < LAST; axis++) matrices.interp.apply(column(s_slopes(axis), comp), to(HAS_VALUES + axis));
      }
    }
  }

  template <class Args, class Point>
  static FERROCEED_FN void write_column(const Args &args, const Point (&r_points)[Q]) {
    const Matrices &matrices = args.template matrices_of<Matrices>(Port{});
    FERROCEED_UNROLL
    for (int comp = 0; comp < COMPS; comp++) {
      const auto contract = [&](const auto &matrix, int part, auto emit) {
        Scalar r_line[Q];
        FERROCEED_UNROLL
        for (int q = 0; q < Q; q++) r_line[q] = r_points[q].template get<Port>(part * COMPS + comp);
        matrix.apply(r_line, emit);
      };
      const auto values = column(s_values(), comp);
      if constexpr (Port::GRAD) {
        FERROCEED_UNROLL
        for (int axis = 0; axis < LAST; axis++) contract(matrices.interp.matrix, HAS_VALUES + axis, column(s_slopes(axis), comp));
        Scalar r_sums[Port::P] = {};
        if constexpr (HAS_VALUES) contract(matrices.interp.matrix, 0, Line<Scalar, 1>{r_sums});
        contract(matrices.grad.matrix, HAS_VALUES + LAST, [&](int i, Scalar value) { values(i, HAS_VALUES ? r_sums[i] + value : value); });
      } else {
        contract(matrices.interp.matrix, 0, values);
      }
    }
  }

 private:
  static FERROCEED_FN Scalar *s_values() { return Port::Boxes::template take<BOXES * BOX_VALUES>(); }
  static FERROCEED_FN Scalar *s_slopes(int axis) { return s_values() + (axis + 1) % BOXES * BOX_VALUES; }
  static FERROCEED_FN auto column(Scalar *s_box, int comp) { return Layout::template line_of<LAST>(s_box + comp * COMP_STRIDE, thread_id()); }

  template <int AXIS>
  static FERROCEED_FN void along(const Matrices &matrices) {
    Layout::template for_each_line<AXIS, ITEMS>(ITEMS, [&](unsigned line) {
      const auto in = [&](Scalar *s_box) { return Layout::template line_of<AXIS>(s_box, line); };
      const auto values = in(s_values());
      if constexpr (Port::GRAD) {
        FERROCEED_UNROLL
        for (int axis = 0; axis < (IS_COLLOCATED ? 0 : AXIS); axis++) matrices.interp(in(s_slopes(axis)), in(s_slopes(axis)));
        if constexpr (AXIS == LAST && !HAS_VALUES) matrices.grad(values, values);
        else if constexpr (IS_COLLOCATED && !Port::IS_OUTPUT) matrices.grad(values, in(s_slopes(AXIS)));
        else matrices.branch(values, in(s_slopes(AXIS)));
      } else if constexpr (!IS_COLLOCATED) {
        matrices.interp(values, values);
      }
    });
  }

  static FERROCEED_FN void along_planes(const Matrices &matrices) {
    FERROCEED_NO_UNROLL
    for (unsigned plane = thread_id(); plane < ITEMS * Port::P; plane += Port::THREADS) {
      const unsigned start = quotient<Port::P>(plane) * Port::ITEM_STRIDE + remainder_of<Port::P>(plane) * Port::PLANE_STRIDE;
      PlaneContraction<Port>{s_values() + start, s_slopes(0) + start, s_slopes(1) + start}.apply(matrices);
    }
  }
};

}  // namespace ferroceed
