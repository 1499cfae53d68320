// A dense basis is one matrix. Its quadrature components are stacked, so an item's input is IN_PARTS
// pieces of IN_LENGTH values, each from its own array, and likewise its output. In shared memory the
// pieces of an item lie side by side in one row.
#pragma once

#include "basis/batch.h"
#include "stages/load.h"
#include "stages/store.h"

namespace ferroceed {

template <class Plan>
struct Rows {
  using Scalar = typename Plan::Scalar;
  static constexpr int IN = Plan::IN_PARTS * Plan::IN_LENGTH, OUT = Plan::OUT_PARTS * Plan::OUT_LENGTH;

  template <int ITEMS, int STRIDE>
  static FERROCEED_FN void start_loading_rows(Scalar *s_rows, const Batch<Scalar> &batch, Index first) {
    constexpr int LENGTH = Plan::IN_LENGTH, PIECE = Plan::WIDE_LOADS ? piece_of<Scalar>(LENGTH == STRIDE ? ITEMS * LENGTH : LENGTH | STRIDE) : 1;
    FERROCEED_UNROLL
    for (int part = 0; part < Plan::IN_PARTS; part++) {
      start_loading<Plan::THREADS, ITEMS * LENGTH, PIECE>(s_rows + part * LENGTH, batch.in + (part * batch.num_items + first) * LENGTH,
                                                          batch.count(first, ITEMS) * LENGTH, [](unsigned i) { return place<LENGTH, STRIDE>(i); });
    }
  }

  // Starts loading CHUNK inputs of each of `count` items.
  template <int ITEMS, int CHUNK, int STRIDE>
  static FERROCEED_FN void start_loading_chunk(Scalar *s_rows, const Batch<Scalar> &batch, Index first, unsigned count, unsigned chunk) {
    static_assert(Plan::THREADS % CHUNK == 0, "a thread loads the same input of every item");
    constexpr int PIECE = Plan::WIDE_LOADS ? piece_of<Scalar>(Plan::IN_LENGTH) : 1;
    if (count == ITEMS && is_aligned<PIECE>(static_cast<const Scalar *>(batch.in))) start_pieces<ITEMS, CHUNK, STRIDE, PIECE, true>(s_rows, batch, first, count, chunk);
    else start_pieces<ITEMS, CHUNK, STRIDE, 1, false>(s_rows, batch, first, count, chunk);
  }

  // Stores whole items. `value(offset)` reads rows that lie STRIDE apart.
  template <int ITEMS, int STRIDE, class Value>
  static FERROCEED_FN void store_rows(const Batch<Scalar> &batch, Index first, Value value) {
    constexpr int LENGTH = Plan::OUT_LENGTH;
    FERROCEED_UNROLL
    for (int part = 0; part < Plan::OUT_PARTS; part++) {
      store_run<Plan::THREADS, ITEMS * LENGTH, Plan::ADD>(batch.out + (part * batch.num_items + first) * LENGTH, batch.count(first, ITEMS) * LENGTH,
                                                          [&](unsigned i) { return value(part * LENGTH + place<LENGTH, STRIDE>(i)); });
    }
  }

  // Stores WIDTH outputs of each item, from `first_output` on. A warp writes runs of one item's.
  template <int ITEMS, int WIDTH, int STRIDE, class Value>
  static FERROCEED_FN void store_panel(const Batch<Scalar> &batch, Index first, unsigned first_output, Value value) {
    constexpr int LENGTH = Plan::OUT_LENGTH, WARPS = Plan::THREADS / WARP_SIZE, ROWS = div_ceil(ITEMS, WARPS), GROUP = lesser(ROWS, Plan::ADD ? 32 : 8);
    const unsigned row = thread_id() / WARP_SIZE, count = batch.count(first, ITEMS), width = lesser<unsigned>(WIDTH, OUT - first_output);
    FERROCEED_NO_UNROLL
    for (unsigned column = thread_id() % WARP_SIZE; column < width; column += WARP_SIZE) {
      const unsigned output = first_output + column;
      Scalar *to = batch.out + (output / LENGTH * batch.num_items + first + row) * LENGTH + output % LENGTH;
      const auto store_from = [&](int base, bool is_full) {
        const auto offset = [&](int k) { return (base + k) * WARPS; };
        const auto exists = [&](int k) { return (is_full && offset(k + 1) <= ITEMS) || (offset(k) < ITEMS && offset(k) + row < count); };
        store_group<GROUP, Plan::ADD, Scalar>([&](int k) { return to + Index(offset(k)) * LENGTH; }, exists,
                                              [&](int k) { return value((row + offset(k)) * STRIDE + column); });
      };
      if (count == ITEMS) {
        FERROCEED_UNROLL
        for (int base = 0; base < ROWS; base += GROUP) store_from(base, /*is_full=*/true);
      } else {
        FERROCEED_NO_UNROLL
        for (int base = 0; row + base * WARPS < count; base += GROUP) store_from(base, /*is_full=*/false);
      }
    }
  }

 private:
  template <int ITEMS, int CHUNK, int STRIDE, int PIECE, bool IS_FULL>
  static FERROCEED_FN void start_pieces(Scalar *s_rows, const Batch<Scalar> &batch, Index first, unsigned count, unsigned chunk) {
    constexpr unsigned LENGTH = Plan::IN_LENGTH, LANES = CHUNK / PIECE, STEP = Plan::THREADS / LANES;
    const unsigned row = thread_id() / LANES, column = thread_id() % LANES * PIECE;
    // The last chunk is padded with the last input, so that no copy needs a check.
    const unsigned input = lesser<unsigned>(chunk * CHUNK + column, IN - PIECE), part = Plan::IN_PARTS > 1 ? input / LENGTH : 0;
    const Scalar *from = batch.in + (first + row) * LENGTH + part * ((batch.num_items - 1) * LENGTH) + input;
    Scalar *to = s_rows + row * STRIDE + column;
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

  template <int LENGTH, int STRIDE>
  static FERROCEED_FN unsigned place(unsigned index) {
    return index + index / LENGTH * (STRIDE - LENGTH);
  }
};

}  // namespace ferroceed
