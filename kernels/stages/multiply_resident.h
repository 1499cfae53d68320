// A matrix that stays in a block's registers, times tiles of rows in STAGES buffers of shared memory.
//
// Warps form a grid: ROW_WARPS over items, COLUMN_WARPS over outputs, and DEPTH_WARPS over inputs.
// The last give partial sums, which are added in a fixed order on the way out.
#pragma once

#include "stages/units.h"

namespace ferroceed {

template <class Plan, int IN, class Inputs, class Outputs>
struct ResidentProduct {
  using Scalar = typename Plan::Scalar;
  using Unit = typename Plan::Unit;
  using Operand = typename Plan::Operand;
  static constexpr int STAGES = Plan::STAGES, COLUMN_TILES = Plan::COLUMN_TILES, DEPTH_TILES = Plan::DEPTH_TILES;
  static constexpr int ITEMS = Plan::ROW_WARPS * Plan::ROW_TILES * Unit::ROWS;
  static constexpr int PADDED_IN = Plan::DEPTH_WARPS * DEPTH_TILES * Unit::DEPTH, WIDTH = Plan::COLUMN_WARPS * COLUMN_TILES * Unit::COLUMNS;
  static constexpr int IN_STRIDE = Plan::IN_STRIDE, OUT_STRIDE = Plan::OUT_STRIDE;

  // This warp's piece.
  unsigned first_row, first_column, slice;
  Operand r_matrix[DEPTH_TILES][COLUMN_TILES][Unit::NUM_B];

  static FERROCEED_FN Scalar *s_in(int stage) { return Inputs::template take<STAGES * ITEMS * IN_STRIDE>() + stage * ITEMS * IN_STRIDE; }
  static FERROCEED_FN Scalar *s_out() { return Outputs::template take<Plan::DEPTH_WARPS * ITEMS * OUT_STRIDE>(); }
  FERROCEED_FN unsigned first_input() const { return slice * DEPTH_TILES * Unit::DEPTH; }

  static FERROCEED_FN Scalar result(unsigned offset) {
    Scalar sum = s_out()[offset];
    FERROCEED_UNROLL
    for (int slice = 1; slice < Plan::DEPTH_WARPS; slice++) sum += s_out()[slice * ITEMS * OUT_STRIDE + offset];
    return sum;
  }

  // Zeros in the matrix are not enough: zero times a stray NaN is NaN.
  static FERROCEED_FN void zero_padding() {
    for (unsigned row = thread_id(); row < STAGES * ITEMS; row += Plan::THREADS) {
      FERROCEED_UNROLL
      for (int i = IN; i < PADDED_IN; i++) s_in(0)[row * IN_STRIDE + i] = 0;
    }
  }

  // The matrix has rows of PADDED_IN, and is padded with zeros both ways.
  FERROCEED_FN void load_matrix(const Scalar *matrix, unsigned first_output) {
    const unsigned id = thread_id() / WARP_SIZE;
    first_column = id % Plan::COLUMN_WARPS * COLUMN_TILES * Unit::COLUMNS;
    slice = id / Plan::COLUMN_WARPS % Plan::DEPTH_WARPS;
    first_row = id / (Plan::COLUMN_WARPS * Plan::DEPTH_WARPS) * Plan::ROW_TILES * Unit::ROWS;
    const Scalar *corner = matrix + (first_output + first_column) * PADDED_IN + first_input();
    FERROCEED_UNROLL
    for (int k = 0; k < DEPTH_TILES; k++) {
      FERROCEED_UNROLL
      for (int j = 0; j < COLUMN_TILES; j++) read_b<Unit, PADDED_IN>(r_matrix[k][j], corner + j * Unit::COLUMNS * PADDED_IN + k * Unit::DEPTH);
    }
  }

  // Rows past the end of the batch hold stale values. They reach only rows that are never stored.
  FERROCEED_FN void multiply(int stage) const {
    const Scalar *s_items = s_in(stage);
    FERROCEED_NO_UNROLL
    for (int tile = 0; tile < Plan::ROW_TILES; tile++) {
      const unsigned row = first_row + tile * Unit::ROWS;
      Operand r_sums[COLUMN_TILES][Unit::NUM_C] = {};
      FERROCEED_UNROLL
      for (int k = 0; k < DEPTH_TILES; k++) {
        Operand r_items[Unit::NUM_A];
        read_a<Unit, IN_STRIDE>(r_items, s_items + row * IN_STRIDE + first_input() + k * Unit::DEPTH);
        FERROCEED_UNROLL
        for (int j = 0; j < COLUMN_TILES; j++) Unit::multiply(r_sums[j], r_items, r_matrix[k][j]);
      }
      FERROCEED_UNROLL
      for (int j = 0; j < COLUMN_TILES; j++) {
        const int column = first_column + j * Unit::COLUMNS;
        // Known when compiling, so that most tiles need no check.
        const bool always_fits = WIDTH - (COLUMN_TILES - 1 - j) * Unit::COLUMNS <= OUT_STRIDE;
        write_c<Unit, OUT_STRIDE>(s_out() + (slice * ITEMS + row) * OUT_STRIDE + column, r_sums[j],
                                  always_fits ? Unit::COLUMNS : OUT_STRIDE - column);
      }
    }
  }
};

}  // namespace ferroceed
