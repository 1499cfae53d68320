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

  using Sums = Scalar[ROW_TILES][COLUMN_TILES][Unit::NUM_C];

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

  static FERROCEED_FN Scalar *s_matrix(int chunk) { return shared_memory<Scalar>() + chunk % STAGES * (WIDTH + ITEMS) * STRIDE; }
  static FERROCEED_FN Scalar *s_items(int chunk) { return s_matrix(chunk) + WIDTH * STRIDE; }

  FERROCEED_FN void start_chunk(int chunk) const {
    if (chunk < NUM_CHUNKS) {
      start_items(chunk);
      start_matrix(chunk);
    }
    commit_copies();
  }

  FERROCEED_FN void start_items(int chunk) const {
    constexpr int LENGTH = Plan::IN_LENGTH, STEP = THREADS / CHUNK;
    const unsigned row = thread_id() / CHUNK, input = chunk * CHUNK + thread_id() % CHUNK;
    const Scalar *from = args.batch.in + (input / LENGTH * args.batch.num_items + first + row) * LENGTH + input % LENGTH;
    Scalar *to = s_items(chunk) + row * STRIDE + thread_id() % CHUNK;
    FERROCEED_UNROLL
    for (int base = 0; base < ITEMS; base += STEP) {
      if (base + row >= count) break;
      // Zeros in the matrix are not enough: zero times a stray NaN is NaN.
      if (input < IN) copy_async(to + base * STRIDE, from + Index(base) * LENGTH);
      else to[base * STRIDE] = 0;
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
      Scalar r_items[ROW_TILES][Unit::NUM_A];
      FERROCEED_UNROLL
      for (int i = 0; i < ROW_TILES; i++) read_a<Unit, STRIDE>(r_items[i], s_a + i * Unit::ROWS * STRIDE + k);
      FERROCEED_UNROLL
      for (int j = 0; j < COLUMN_TILES; j++) {
        Scalar r_matrix[Unit::NUM_B];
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
