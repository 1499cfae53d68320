// The transpose of evaluate.h. A thread sums the coefficients of some points in its registers. Where those
// would outgrow them, threads split the last axis into slabs of SLAB modes.
#pragma once

#include "stages/chebyshev.h"

namespace ferroceed {

// SLAB_PER_WARP says that a warp's threads all take the same slab.
template <class Shape, int SLAB, bool SLAB_PER_WARP>
struct Deposit {
  using Scalar = typename Shape::Scalar;
  using Layout = Box<Shape>;
  static constexpr int DIM = Shape::DIM, MODES = Shape::Q, PARTS = Shape::GRAD ? DIM : 1;
  static constexpr int LAST_AXIS = DIM - 1, NUM_SLABS = div_ceil(MODES, SLAB);
  // The axes before the last. One that does not exist has a single mode.
  static constexpr int MODES_X = DIM > 1 ? MODES : 1, MODES_Y = DIM > 2 ? MODES : 1;
  // With as many modes as nodes, a thread changes basis by itself along the axes that it holds whole.
  static constexpr int AXES_IN_REGISTERS = Shape::P != MODES ? 0 : NUM_SLABS == 1 ? DIM : DIM - 1;
  static constexpr bool IS_SLAB_KNOWN = SLAB_PER_WARP || NUM_SLABS == 1;
  using Sums = Scalar[SLAB][MODES_Y][MODES_X];

  // A thread's points in a chunk: every `step`th of the next `slots`.
  struct Turns {
    const Scalar *s_x, *s_values;
    int slots, step;
  };

  // A slab that a whole warp shares gets a loop of its own, which computes that slab's polynomials alone.
  template <unsigned KNOWN_SLAB = 0>
  static FERROCEED_FN void add_points(Sums &r_sums, unsigned slab, Turns turns) {
    if constexpr (SLAB_PER_WARP && KNOWN_SLAB + 1 < NUM_SLABS) {
      if (slab != KNOWN_SLAB) return add_points<KNOWN_SLAB + 1>(r_sums, slab, turns);
    }
    FERROCEED_NO_UNROLL
    for (; turns.slots > 0; turns.slots -= turns.step, turns.s_x += turns.step * DIM, turns.s_values += turns.step * PARTS) {
      add_point(r_sums, IS_SLAB_KNOWN ? KNOWN_SLAB : slab, turns.s_x, turns.s_values);
    }
  }

  // Entry `index` of a slab, by selection: a run-time index would put the array in local memory.
  static FERROCEED_FN Scalar in_slab(const Scalar (&modes)[MODES], unsigned slab, int index) {
    Scalar chosen = modes[index];
    FERROCEED_UNROLL
    for (int other = 1; other * SLAB + index < MODES; other++) chosen = slab == static_cast<unsigned>(other) ? modes[other * SLAB + index] : chosen;
    return chosen;
  }

  static FERROCEED_FN void add_point(Sums &r_sums, unsigned slab, const Scalar *s_point, const Scalar *s_value) {
    Chebyshev<Scalar, MODES> along_last;
    Chebyshev<Scalar, MODES_X> along_x;
    Chebyshev<Scalar, MODES_Y> along_y;
    along_last.evaluate(s_point[LAST_AXIS]);
    along_x.evaluate(DIM > 1 ? s_point[0] : 0);
    along_y.evaluate(DIM > 2 ? s_point[1] : 0);
    const Scalar u_last = s_value[PARTS - 1], u_x = PARTS > 1 ? s_value[0] : 0, u_y = PARTS > 2 ? s_value[1] : 0;

    FERROCEED_UNROLL
    for (int z = 0; z < SLAB; z++) {
      if (IS_SLAB_KNOWN && slab * SLAB + z >= MODES) break;
      const Scalar value = in_slab(along_last.value, slab, z);
      const Scalar plane = u_last * (Shape::GRAD ? in_slab(along_last.slope, slab, z) : value);
      // The last axis's first mode is constant, so its slope adds nothing.
      const bool has_plane = !(Shape::GRAD && IS_SLAB_KNOWN && slab * SLAB + z == 0);
      FERROCEED_UNROLL
      for (int y = 0; y < MODES_Y; y++) {
        const bool has_y_part = PARTS > 2 && y > 0;
        const Scalar y_part = u_y * value * along_y.slope[y], last_part = plane * along_y.value[y];
        const Scalar row = !has_y_part ? last_part : has_plane ? last_part + y_part : y_part;
        const Scalar row_slope = u_x * value * along_y.value[y];
        FERROCEED_UNROLL
        for (int x = 0; x < MODES_X; x++) {
          if (has_plane || has_y_part) r_sums[z][y][x] += row * along_x.value[x];
          if (PARTS > 1 && x > 0) r_sums[z][y][x] += row_slope * along_x.slope[x];
        }
      }
    }
  }

  template <class Visit>
  static FERROCEED_FN void for_each_mode(Visit visit) {
    FERROCEED_UNROLL
    for (int mode = 0; mode < SLAB * MODES_Y * MODES_X; mode++) visit(mode / (MODES_Y * MODES_X), mode / MODES_X % MODES_Y, mode % MODES_X);
  }

  static FERROCEED_FN void combine_lanes(Sums &r_sums, int lanes) {
    FERROCEED_NO_UNROLL
    for (int mask = 1; mask < lanes; mask *= 2) {
      for_each_mode([&](int z, int y, int x) { r_sums[z][y][x] += shuffle_xor(r_sums[z][y][x], mask); });
    }
  }

  template <class ToNodes, class At>
  static FERROCEED_FN void contract(const ToNodes &to_nodes, At at) {
    Scalar r_line[MODES];
    FERROCEED_UNROLL
    for (int i = 0; i < MODES; i++) r_line[i] = at(i);
    to_nodes.apply(r_line, [&](int i, Scalar value) { at(i) = value; });
  }

  template <class ToNodes>
  static FERROCEED_FN void change_basis_in_registers(Sums &r_sums, const ToNodes &to_nodes) {
    for_each_mode([&](int z, int y, int x) {
      if (DIM > 1 && x == 0) contract(to_nodes, [&](int i) -> Scalar & { return r_sums[z][y][i % MODES_X]; });
    });
    for_each_mode([&](int z, int y, int x) {
      if (DIM > 2 && y == 0) contract(to_nodes, [&](int i) -> Scalar & { return r_sums[z][i % MODES_Y][x]; });
    });
    for_each_mode([&](int z, int y, int x) {
      if (NUM_SLABS == 1 && z == 0) contract(to_nodes, [&](int i) -> Scalar & { return r_sums[i % SLAB][y][x]; });
    });
  }

  static FERROCEED_FN void read_box(const Scalar *s_item, Sums &r_sums) {
    static_assert(NUM_SLABS == 1, "the registers must hold the whole box");
    for_each_mode([&](int z, int y, int x) { r_sums[z][y][x] = s_item[z * Layout::stride(LAST_AXIS) + y * Layout::stride(1) + x]; });
  }

  static FERROCEED_FN void write_slab(Scalar *s_item, unsigned slab, const Sums &r_sums) {
    for_each_mode([&](int z, int y, int x) {
      const unsigned last = slab * SLAB + z;
      if (last < MODES) s_item[last * Layout::stride(LAST_AXIS) + y * Layout::stride(1) + x] = r_sums[z][y][x];
    });
  }
};

}  // namespace ferroceed
