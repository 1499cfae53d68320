// Contracts along x and y at once, with a whole plane in one thread's registers. At low degree that
// spares shared memory, the busiest part of the chip, a third of its accesses.
#pragma once

#include "stages/contract.h"

namespace ferroceed {

// The plane starts at the same place in each box: of values, of slopes along x, and of slopes along y.
template <class Shape>
struct PlaneContraction {
  using Scalar = typename Shape::Scalar;
  using Column = Line<Scalar, Shape::ROW_STRIDE>;
  static constexpr int P = Shape::P, Q = Shape::Q;

  Scalar *s_values, *s_slopes_x, *s_slopes_y;

  template <bool IS_ARGUMENT>
  FERROCEED_FN void apply(const Contractions<Shape, false, IS_ARGUMENT> &matrices) const {
    Scalar r_nodes[P][P], r_columns[Q][P];
    FERROCEED_UNROLL
    for (int y = 0; y < P; y++) Line<Scalar, 1>{s_values + y * Shape::ROW_STRIDE}.read(r_nodes[y]);
    const auto along_x = [&](const auto &matrix) {
      FERROCEED_UNROLL
      for (int y = 0; y < P; y++) matrix.apply(r_nodes[y], [&](int x, Scalar value) { r_columns[x][y] = value; });
    };
    if constexpr (Shape::GRAD) {
      along_x(matrices.grad.matrix);
      FERROCEED_UNROLL
      for (int x = 0; x < Q; x++) matrices.interp.matrix.apply(r_columns[x], Column{s_slopes_x + x});
    }
    along_x(matrices.interp.matrix);
    FERROCEED_UNROLL
    for (int x = 0; x < Q; x++) {
      matrices.interp.matrix.apply(r_columns[x], Column{s_values + x});
      if constexpr (Shape::GRAD) matrices.grad.matrix.apply(r_columns[x], Column{s_slopes_y + x});
    }
  }

  template <bool IS_ARGUMENT>
  FERROCEED_FN void apply(const Contractions<Shape, true, IS_ARGUMENT> &matrices) const {
    Scalar r_nodes[P][P] = {};
    Scalar r_rows[P][Q];
    if constexpr (Shape::GRAD) {
      FERROCEED_UNROLL
      for (int x = 0; x < Q; x++) matrices.interp.apply(Column{s_slopes_x + x}, [&](int y, Scalar value) { r_rows[y][x] = value; });
      FERROCEED_UNROLL
      for (int y = 0; y < P; y++) matrices.grad.matrix.apply(r_rows[y], Line<Scalar, 1>{r_nodes[y]});
    }
    FERROCEED_UNROLL
    for (int x = 0; x < Q; x++) {
      matrices.interp.apply(Column{s_values + x}, [&](int y, Scalar value) { r_rows[y][x] = value; });
      if constexpr (Shape::GRAD) matrices.grad.apply(Column{s_slopes_y + x}, [&](int y, Scalar value) { r_rows[y][x] += value; });
    }
    FERROCEED_UNROLL
    for (int y = 0; y < P; y++) {
      matrices.interp.matrix.apply(r_rows[y], [&](int x, Scalar value) { s_values[y * Shape::ROW_STRIDE + x] = Shape::GRAD ? r_nodes[y][x] + value : value; });
    }
  }
};

}  // namespace ferroceed
