// A matrix of any size. A block sums ITEMS items by WIDTH outputs in registers, while chunks of the
// inputs and of the matrix stream through STAGES buffers of shared memory.
#pragma once

#include "stages/load.h"
#include "stages/units.h"

namespace ferroceed {

// The results may take the place of the chunks.
template <class Plan, int IN, class Chunks, class Results>
struct TiledProduct {
  using Scalar = typename Plan::Scalar;
  using Unit = typename Plan::Unit;
  using Operand = typename Plan::Operand;
  static constexpr int THREADS = Plan::THREADS, ROW_TILES = Plan::ROW_TILES, COLUMN_TILES = Plan::COLUMN_TILES;
  static constexpr int ITEMS = Plan::ROW_WARPS * ROW_TILES * Unit::ROWS, WIDTH = Plan::COLUMN_WARPS * COLUMN_TILES * Unit::COLUMNS;
  static constexpr int STAGES = Plan::STAGES, CHUNK = Plan::CHUNK, STRIDE = Plan::CHUNK_STRIDE, OUT_STRIDE = Plan::OUT_STRIDE;
  static constexpr int NUM_CHUNKS = div_ceil(IN, CHUNK), STAGE_VALUES = (WIDTH + ITEMS) * STRIDE;

  static FERROCEED_FN Scalar *s_results() { return Results::template take<ITEMS * OUT_STRIDE>(); }

  // The matrix is [panel][chunk][WIDTH][STRIDE], padded with zeros. `start_items(s_rows, chunk)` starts loading the inputs.
  template <class StartItems>
  static FERROCEED_FN void multiply(const Scalar *matrix, unsigned panel, StartItems start_items) {
    const unsigned id = thread_id() / WARP_SIZE;
    const TiledProduct warp{id / Plan::COLUMN_WARPS * ROW_TILES * Unit::ROWS, id % Plan::COLUMN_WARPS * COLUMN_TILES * Unit::COLUMNS};
    const auto start_chunk = [&](int chunk) {
      if (chunk < NUM_CHUNKS) {
        start_items(s_items(chunk), chunk);
        start_matrix(matrix, panel, chunk);
      }
      commit_copies();
    };
    Sums r_sums = {};

    FERROCEED_NO_UNROLL
    for (int chunk = 0; chunk < STAGES - 1; chunk++) start_chunk(chunk);
    FERROCEED_NO_UNROLL
    for (int chunk = 0; chunk < NUM_CHUNKS - 1; chunk++) {
      wait_for_copies<STAGES - 2>();
      barrier();
      start_chunk(chunk + STAGES - 1);
      warp.template add_chunk<CHUNK>(r_sums, chunk);
    }
    finish_loading();
    warp.template add_chunk<IN - (NUM_CHUNKS - 1) * CHUNK>(r_sums, NUM_CHUNKS - 1);
    barrier();
    warp.write_results(r_sums);
    barrier();
  }

  using Sums = Operand[ROW_TILES][COLUMN_TILES][Unit::NUM_C];

  const unsigned warp_row, warp_column;

  static FERROCEED_FN Scalar *s_matrix(unsigned chunk) { return Chunks::template take<STAGES * STAGE_VALUES>() + chunk % STAGES * STAGE_VALUES; }
  static FERROCEED_FN Scalar *s_items(unsigned chunk) { return s_matrix(chunk) + WIDTH * STRIDE; }

  static FERROCEED_FN void start_matrix(const Scalar *matrix, unsigned panel, int chunk) {
    constexpr int SIZE = WIDTH * STRIDE, PIECE = 16 / sizeof(Scalar);
    const Scalar *from = matrix + (Index(panel) * NUM_CHUNKS + chunk) * SIZE + thread_id() * PIECE;
    Scalar *to = s_matrix(chunk) + thread_id() * PIECE;
    FERROCEED_UNROLL
    for (int base = 0; base < SIZE; base += THREADS * PIECE) {
      if (base + THREADS * PIECE <= SIZE || base + thread_id() * PIECE < SIZE) copy_async<PIECE>(to + base, from + base);
    }
  }

  // Rows past the end of the batch hold stale values. They reach only rows that are never stored.
  template <int DEPTH>
  FERROCEED_FN void add_chunk(Sums &r_sums, int chunk) const {
    const Scalar *s_a = s_items(chunk) + warp_row * STRIDE, *s_b = s_matrix(chunk) + warp_column * STRIDE;
    FERROCEED_UNROLL
    for (int k = 0; k < DEPTH; k += Unit::DEPTH) {
      Operand r_items[ROW_TILES][Unit::NUM_A];
      FERROCEED_UNROLL
      for (int i = 0; i < ROW_TILES; i++) {
        read_a<Unit, STRIDE>(r_items[i], s_a + i * Unit::ROWS * STRIDE + k);
        // Zeros in the matrix are not enough: zero times infinity is NaN.
        if (k + Unit::DEPTH > DEPTH) zero_inputs_from<Unit>(r_items[i], DEPTH - k);
      }
      FERROCEED_UNROLL
      for (int j = 0; j < COLUMN_TILES; j++) {
        Operand r_matrix[Unit::NUM_B];
        read_b<Unit, STRIDE>(r_matrix, s_b + j * Unit::COLUMNS * STRIDE + k);
        FERROCEED_UNROLL
        for (int i = 0; i < ROW_TILES; i++) Unit::multiply(r_sums[i][j], r_items[i], r_matrix);
      }
    }
  }

  FERROCEED_FN void write_results(const Sums &r_sums) const {
    Scalar *s_out = s_results();
    FERROCEED_UNROLL
    for (int i = 0; i < ROW_TILES; i++) {
      FERROCEED_UNROLL
      for (int j = 0; j < COLUMN_TILES; j++) {
        write_c<Unit, OUT_STRIDE>(s_out + (warp_row + i * Unit::ROWS) * OUT_STRIDE + warp_column + j * Unit::COLUMNS, r_sums[i][j], Unit::COLUMNS);
      }
    }
  }
};

}  // namespace ferroceed
