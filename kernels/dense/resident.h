// A matrix that fits in a block's registers. Each warp keeps its piece for the whole launch, while
// tiles of items stream through STAGES buffers of shared memory.
//
// Warps form a grid: ROW_WARPS over items, COLUMN_WARPS over outputs, and DEPTH_WARPS over inputs.
// The last give partial sums, which are added in a fixed order on the way out. A matrix too wide
// for one block is cut into panels of outputs, as in tiled.h.
#pragma once

#include "dense/items.h"
#include "dense/units.h"

namespace ferroceed {

template <class Plan>
struct DenseResident {
  using Scalar = typename Plan::Scalar;
  using Unit = typename Plan::Unit;
  using Operand = typename Plan::Operand;
  using Rows = Items<Plan>;
  static constexpr int STAGES = Plan::STAGES, COLUMN_TILES = Plan::COLUMN_TILES, DEPTH_TILES = Plan::DEPTH_TILES;
  static constexpr int ITEMS = Plan::ROW_WARPS * Plan::ROW_TILES * Unit::ROWS;
  static constexpr int PADDED_IN = Plan::DEPTH_WARPS * DEPTH_TILES * Unit::DEPTH;
  static constexpr int WIDTH = Plan::COLUMN_WARPS * COLUMN_TILES * Unit::COLUMNS, NUM_PANELS = div_ceil(Rows::OUT, WIDTH);
  static constexpr int IN_STRIDE = Plan::IN_STRIDE, OUT_STRIDE = Plan::OUT_STRIDE;

  struct Args {
    Batch<Scalar> batch;
    const Scalar *matrix;  // rows of PADDED_IN, padded with zeros both ways
  };

  struct Warp {
    unsigned first_row, first_column, slice;
    Operand r_matrix[DEPTH_TILES][COLUMN_TILES][Unit::NUM_B];

    FERROCEED_FN unsigned first_input() const { return slice * DEPTH_TILES * Unit::DEPTH; }
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index step = Index(num_blocks() / NUM_PANELS) * ITEMS;
    Index first = Index(block_id() / NUM_PANELS) * ITEMS;

    FERROCEED_NO_UNROLL
    for (int stage = 0; stage < STAGES - 1; stage++) start_tile(args, first + stage * step, stage);
    zero_padding();
    Warp warp;
    load_matrix(warp, args.matrix);

    for (unsigned stage = 0; first < args.batch.num_items; first += step, stage = (stage + 1) % STAGES) {
      wait_for_copies<STAGES - 2>();
      barrier();
      start_tile(args, first + (STAGES - 1) * step, (stage + STAGES - 1) % STAGES);
      multiply(warp, s_in(stage));
      barrier();
      store_tile(args, first);
    }
  }

  static FERROCEED_FN unsigned first_output() { return block_id() % NUM_PANELS * WIDTH; }
  static FERROCEED_FN Scalar *s_in(int stage) { return shared_memory<Scalar>() + stage * ITEMS * IN_STRIDE; }
  static FERROCEED_FN Scalar *s_out() { return s_in(STAGES); }

  static FERROCEED_FN void store_tile(const Args &args, Index first) {
    const auto total = [](unsigned offset) {
      Scalar sum = s_out()[offset];
      FERROCEED_UNROLL
      for (int slice = 1; slice < Plan::DEPTH_WARPS; slice++) sum += s_out()[slice * ITEMS * OUT_STRIDE + offset];
      return sum;
    };
    if constexpr (NUM_PANELS == 1) Rows::template store_rows<ITEMS, OUT_STRIDE>(args.batch, first, total);
    else Rows::template store_panel<ITEMS, WIDTH, OUT_STRIDE>(args.batch, first, first_output(), total);
  }

  static FERROCEED_FN void start_tile(const Args &args, Index first, int stage) {
    if (first < args.batch.num_items) Rows::template start_loading_rows<ITEMS, IN_STRIDE>(s_in(stage), args.batch, first);
    commit_copies();
  }

  // Zeros in the matrix are not enough: zero times a stray NaN is NaN.
  static FERROCEED_FN void zero_padding() {
    for (unsigned row = thread_id(); row < STAGES * ITEMS; row += Plan::THREADS) {
      FERROCEED_UNROLL
      for (int i = Rows::IN; i < PADDED_IN; i++) s_in(0)[row * IN_STRIDE + i] = 0;
    }
  }

  static FERROCEED_FN void load_matrix(Warp &warp, const Scalar *matrix) {
    const unsigned id = thread_id() / WARP_SIZE;
    warp.first_column = id % Plan::COLUMN_WARPS * COLUMN_TILES * Unit::COLUMNS;
    warp.slice = id / Plan::COLUMN_WARPS % Plan::DEPTH_WARPS;
    warp.first_row = id / (Plan::COLUMN_WARPS * Plan::DEPTH_WARPS) * Plan::ROW_TILES * Unit::ROWS;
    const Scalar *corner = matrix + (first_output() + warp.first_column) * PADDED_IN + warp.first_input();
    FERROCEED_UNROLL
    for (int k = 0; k < DEPTH_TILES; k++) {
      FERROCEED_UNROLL
      for (int j = 0; j < COLUMN_TILES; j++) read_b<Unit, PADDED_IN>(warp.r_matrix[k][j], corner + j * Unit::COLUMNS * PADDED_IN + k * Unit::DEPTH);
    }
  }

  // Rows past the end of the batch hold stale values. They reach only rows that are never stored.
  static FERROCEED_FN void multiply(const Warp &warp, const Scalar *s_items) {
    FERROCEED_NO_UNROLL
    for (int tile = 0; tile < Plan::ROW_TILES; tile++) {
      const unsigned row = warp.first_row + tile * Unit::ROWS;
      Operand r_sums[COLUMN_TILES][Unit::NUM_C] = {};
      FERROCEED_UNROLL
      for (int k = 0; k < DEPTH_TILES; k++) {
        Operand r_items[Unit::NUM_A];
        read_a<Unit, IN_STRIDE>(r_items, s_items + row * IN_STRIDE + warp.first_input() + k * Unit::DEPTH);
        FERROCEED_UNROLL
        for (int j = 0; j < COLUMN_TILES; j++) Unit::multiply(r_sums[j], r_items, warp.r_matrix[k][j]);
      }
      FERROCEED_UNROLL
      for (int j = 0; j < COLUMN_TILES; j++) {
        const int column = warp.first_column + j * Unit::COLUMNS;
        // Known when compiling, so that most tiles need no check.
        const bool always_fits = WIDTH - (COLUMN_TILES - 1 - j) * Unit::COLUMNS <= OUT_STRIDE;
        write_c<Unit, OUT_STRIDE>(s_out() + (warp.slice * ITEMS + row) * OUT_STRIDE + column, r_sums[j],
                                  always_fits ? Unit::COLUMNS : OUT_STRIDE - column);
      }
    }
  }
};

}  // namespace ferroceed
