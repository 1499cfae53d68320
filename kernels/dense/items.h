// A dense basis is one matrix. Its quadrature components are stacked, so an item's input is IN_PARTS
// pieces of IN_LENGTH values, each from its own array, and likewise its output. In shared memory the
// pieces of an item lie side by side in one row.
#pragma once

#include "batch.h"

namespace ferroceed {

template <class Plan>
struct Items {
  using Scalar = typename Plan::Scalar;
  static constexpr int IN = Plan::IN_PARTS * Plan::IN_LENGTH, OUT = Plan::OUT_PARTS * Plan::OUT_LENGTH;

  template <int ITEMS, int STRIDE>
  static FERROCEED_FN void start_loading_rows(Scalar *s_rows, const Batch<Scalar> &batch, Index first) {
    constexpr int LENGTH = Plan::IN_LENGTH;
    FERROCEED_UNROLL
    for (int part = 0; part < Plan::IN_PARTS; part++) {
      start_loading<Plan::THREADS, ITEMS * LENGTH>(s_rows + part * LENGTH, batch.in + (part * batch.num_items + first) * LENGTH,
                                                   batch.count(first, ITEMS) * LENGTH, [](unsigned i) { return place<LENGTH, STRIDE>(i); });
    }
  }

  // Stores the sum of COPIES arrays of rows, which lie one after another.
  template <int ITEMS, int STRIDE, int COPIES = 1>
  static FERROCEED_FN void store_rows(const Batch<Scalar> &batch, Index first, const Scalar *s_rows) {
    constexpr int LENGTH = Plan::OUT_LENGTH;
    FERROCEED_UNROLL
    for (int part = 0; part < Plan::OUT_PARTS; part++) {
      store_run<Plan::THREADS, ITEMS * LENGTH, Plan::ADD>(batch.out + (part * batch.num_items + first) * LENGTH, batch.count(first, ITEMS) * LENGTH,
                                                          [&](unsigned i) {
                                                            const Scalar *s_value = s_rows + part * LENGTH + place<LENGTH, STRIDE>(i);
                                                            Scalar sum = *s_value;
                                                            FERROCEED_UNROLL
                                                            for (int copy = 1; copy < COPIES; copy++) sum += s_value[copy * ITEMS * STRIDE];
                                                            return sum;
                                                          });
    }
  }

  template <int LENGTH, int STRIDE>
  static FERROCEED_FN unsigned place(unsigned index) {
    return index + index / LENGTH * (STRIDE - LENGTH);
  }
};

}  // namespace ferroceed
