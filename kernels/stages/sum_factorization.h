// Tensor interp or grad of up to ITEMS boxes in shared memory, in 2D and 3D. Each thread contracts one
// line at a time, with a barrier after each step.
//
// Interp works in one box an item. Grad has a second for slopes, and finishes one derivative before
// it starts the next: a third box would leave room for too few blocks at high degree.
#pragma once

#include "stages/contract.h"
#include "stages/load.h"
#include "stages/store.h"

namespace ferroceed {

template <class Shape, int ITEMS, class Boxes>
struct SumFactorization {
  using Scalar = typename Shape::Scalar;
  using Layout = Box<Shape>;
  static constexpr int DIM = Shape::DIM, NODES = power(Shape::P, DIM), X = 0, Y = 1, LAST = DIM - 1;
  static constexpr int BOX_VALUES = ITEMS * Shape::ITEM_STRIDE, SHARED_VALUES = (Shape::GRAD ? 2 : 1) * BOX_VALUES;

  const unsigned count;

  FERROCEED_FN void load_nodes(const Scalar *from) const {
    start_loading<Shape::THREADS, ITEMS * NODES>(s_values(), from, count * NODES, [](unsigned i) { return Layout::place(i); });
    finish_loading();
  }

  template <bool ADD>
  FERROCEED_FN void store_nodes(Scalar *to) const {
    barrier();
    store_run<Shape::THREADS, ITEMS * NODES, ADD>(to, count * NODES, [](unsigned i) { return s_values()[Layout::place(i)]; });
  }

  // `points(part, line)` is the far end of a line along the last axis, wherever that lies.
  template <bool TRANSPOSE, class Matrices, class Points>
  FERROCEED_FN void contract(const Matrices &matrices, Points points) const {
    if constexpr (Shape::GRAD) grad<TRANSPOSE>(matrices, points);
    else interp<TRANSPOSE>(matrices.interp, points);
  }

 private:
  static FERROCEED_FN Scalar *s_values() { return Boxes::template take<SHARED_VALUES>(); }
  static FERROCEED_FN Scalar *s_slopes() { return s_values() + BOX_VALUES; }
  static FERROCEED_FN auto last_line(Scalar *s_items, unsigned line) { return Layout::template line_of<LAST>(s_items, line); }

  template <class Visit>
  FERROCEED_FN void each_last_line(Visit visit) const {
    Layout::template for_each_line<LAST, ITEMS>(count, visit);
  }

  template <bool TRANSPOSE, class Interp, class Points>
  FERROCEED_FN void interp(const Interp &matrix, Points points) const {
    const auto along_x = [&] { matrix.template in_place<X, ITEMS>(s_values(), count); };
    const auto along_last = [&] { each_last_line([&](unsigned line) { matrix(last_line(s_values(), line), points(0, line)); }); };
    if constexpr (DIM == 2) in_turn<TRANSPOSE>(along_x, along_last);
    else in_turn<TRANSPOSE>(along_x, [&] { matrix.template in_place<Y, ITEMS>(s_values(), count); }, along_last);
  }

  template <bool TRANSPOSE, class Matrices, class Points>
  FERROCEED_FN void grad(const Matrices &matrices, Points points) const {
    const auto branch_x = [&] { matrices.template branch_in_place<X, ITEMS>(s_values(), s_slopes(), count); };
    const auto last_two_parts = [&] {
      each_last_line([&](unsigned line) {
        matrices.interp(last_line(s_slopes(), line), points(LAST - 1, line));
        matrices.grad(last_line(s_values(), line), points(LAST, line));
      });
    };
    if constexpr (DIM == 2) {
      in_turn<TRANSPOSE>(branch_x, last_two_parts);
    } else {
      const auto slopes_along_y = [&] { matrices.interp.template in_place<Y, ITEMS>(s_slopes(), count); };
      const auto x_part = [&] { each_last_line([&](unsigned line) { matrices.interp(last_line(s_slopes(), line), points(X, line)); }); };
      const auto branch_y = [&] { matrices.template branch_in_place<Y, ITEMS>(s_values(), s_slopes(), count); };
      in_turn<TRANSPOSE>(branch_x, slopes_along_y, x_part, branch_y, last_two_parts);
    }
  }
};

}  // namespace ferroceed
