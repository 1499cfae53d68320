// A matrix of any size. A block sums ITEMS items by WIDTH outputs in registers, while chunks of the
// inputs and of the matrix stream through STAGES buffers of shared memory.
//
// Where the outputs need several blocks, those are neighbours in the launch: they run together, so
// the input comes from memory once and from the cache after that.
#pragma once

#include "dense/items.h"
#include "dense/units.h"

namespace ferroceed {

template <class Plan>
struct DenseTiled {
  using Scalar = typename Plan::Scalar;
  using Unit = typename Plan::Unit;
  using Operand = typename Plan::Operand;
  static constexpr int IN = Items<Plan>::IN, OUT = Items<Plan>::OUT, THREADS = Plan::THREADS;
  static constexpr int ROW_TILES = Plan::ROW_TILES, COLUMN_TILES = Plan::COLUMN_TILES;
  static constexpr int ITEMS = Plan::ROW_WARPS * ROW_TILES * Unit::ROWS, WIDTH = Plan::COLUMN_WARPS * COLUMN_TILES * Unit::COLUMNS;
  static constexpr int STAGES = Plan::STAGES, CHUNK = Plan::CHUNK, STRIDE = Plan::CHUNK_STRIDE, OUT_STRIDE = Plan::OUT_STRIDE;
  static constexpr int NUM_CHUNKS = div_ceil(IN, CHUNK), NUM_PANELS = div_ceil(OUT, WIDTH);
  static_assert(THREADS % CHUNK == 0, "a thread loads the same input of every item");

  struct Args {
    Batch<Scalar> batch;
    Global<const Scalar> matrix;  // [panel][chunk][WIDTH][STRIDE], padded with zeros
  };

  using Sums = Operand[ROW_TILES][COLUMN_TILES][Unit::NUM_C];

  static FERROCEED_FN void run(const Args &args) {
    const Index first = Index(block_id() / NUM_PANELS) * ITEMS;
    const unsigned warp = thread_id() / WARP_SIZE;
    const DenseTiled block{args,
                           first,
                           args.batch.count(first, ITEMS),
                           block_id() % NUM_PANELS,
                           warp / Plan::COLUMN_WARPS * ROW_TILES * Unit::ROWS,
                           warp % Plan::COLUMN_WARPS * COLUMN_TILES * Unit::COLUMNS};
    Sums r_sums = {};

    FERROCEED_NO_UNROLL
    for (int chunk = 0; chunk < STAGES - 1; chunk++) block.start_chunk(chunk);
    FERROCEED_NO_UNROLL
    for (int chunk = 0; chunk < NUM_CHUNKS - 1; chunk++) {
      wait_for_copies<STAGES - 2>();
      barrier();
      block.start_chunk(chunk + STAGES - 1);
      block.template multiply<CHUNK>(r_sums, chunk);
    }
    finish_loading();
    block.template multiply<IN - (NUM_CHUNKS - 1) * CHUNK>(r_sums, NUM_CHUNKS - 1);
    barrier();
    block.store(r_sums);
  }

  const Args &args;
  const Index first;
  const unsigned count, panel, warp_row, warp_column;

  static FERROCEED_FN Scalar *s_matrix(unsigned chunk) { return shared_memory<Scalar>() + chunk % STAGES * (WIDTH + ITEMS) * STRIDE; }
  static FERROCEED_FN Scalar *s_items(unsigned chunk) { return s_matrix(chunk) + WIDTH * STRIDE; }

  FERROCEED_FN void start_chunk(int chunk) const {
    if (chunk < NUM_CHUNKS) {
      start_items(chunk);
      start_matrix(chunk);
    }
    commit_copies();
  }

  FERROCEED_FN void start_items(int chunk) const {
    constexpr int PIECE = Plan::WIDE_LOADS ? piece_of<Scalar>(Plan::IN_LENGTH) : 1;
    if (count == ITEMS && is_aligned<PIECE>(static_cast<const Scalar *>(args.batch.in))) start_rows<PIECE, true>(chunk);
    else start_rows<1, false>(chunk);
  }

  template <int PIECE, bool IS_FULL>
  FERROCEED_FN void start_rows(unsigned chunk) const {
    constexpr unsigned LENGTH = Plan::IN_LENGTH, LANES = CHUNK / PIECE, STEP = THREADS / LANES;
    const unsigned row = thread_id() / LANES, column = thread_id() % LANES * PIECE;
    // The last chunk is padded with the last input, so that no copy needs a check.
    const unsigned input = lesser<unsigned>(chunk * CHUNK + column, IN - PIECE), part = Plan::IN_PARTS > 1 ? input / LENGTH : 0;
    const Scalar *from = args.batch.in + (first + row) * LENGTH + part * ((args.batch.num_items - 1) * LENGTH) + input;
    Scalar *to = s_items(chunk) + row * STRIDE + column;
    if constexpr (IS_FULL) {
      FERROCEED_UNROLL
      for (unsigned base = 0; base < ITEMS; base += STEP) {
        if (base + STEP <= ITEMS || base + row < ITEMS) copy_async<PIECE>(to + base * STRIDE, from + Index(base) * LENGTH);
      }
    } else {
      FERROCEED_NO_UNROLL
      for (unsigned base = 0; base + row < count; base += STEP) copy_async(to + base * STRIDE, from + Index(base) * LENGTH);
    }
  }

  FERROCEED_FN void start_matrix(int chunk) const {
    constexpr int SIZE = WIDTH * STRIDE, PIECE = 16 / sizeof(Scalar);
    const Scalar *from = args.matrix + (Index(panel) * NUM_CHUNKS + chunk) * SIZE + thread_id() * PIECE;
    Scalar *to = s_matrix(chunk) + thread_id() * PIECE;
    FERROCEED_UNROLL
    for (int base = 0; base < SIZE; base += THREADS * PIECE) {
      if (base + THREADS * PIECE <= SIZE || base + thread_id() * PIECE < SIZE) copy_async<PIECE>(to + base, from + base);
    }
  }

  // Rows past the end of the batch hold stale values. They reach only rows that are never stored.
  template <int DEPTH>
  FERROCEED_FN void multiply(Sums &r_sums, int chunk) const {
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

  FERROCEED_FN void store(const Sums &r_sums) const {
    Scalar *s_out = shared_memory<Scalar>();
    FERROCEED_UNROLL
    for (int i = 0; i < ROW_TILES; i++) {
      FERROCEED_UNROLL
      for (int j = 0; j < COLUMN_TILES; j++) {
        write_c<Unit, OUT_STRIDE>(s_out + (warp_row + i * Unit::ROWS) * OUT_STRIDE + warp_column + j * Unit::COLUMNS, r_sums[i][j], Unit::COLUMNS);
      }
    }
    barrier();
    Items<Plan>::template store_panel<ITEMS, WIDTH, OUT_STRIDE>(args.batch, first, panel * WIDTH, [&](unsigned offset) { return s_out[offset]; });
  }
};

}  // namespace ferroceed
