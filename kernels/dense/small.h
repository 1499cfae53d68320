// A matrix that fits in the kernel's arguments. Each thread multiplies whole items, in place.
#pragma once

#include "dense/items.h"
#include "matrix.h"

namespace ferroceed {

template <class Plan>
struct DenseSmall {
  using Scalar = typename Plan::Scalar;
  using Rows = Items<Plan>;
  static constexpr int ITEMS = Plan::ITEMS, STRIDE = Plan::STRIDE;

  struct Args {
    Batch<Scalar> batch;
    Matrix<Scalar, Rows::OUT, Rows::IN, Structure::General> matrix;
  };

  static FERROCEED_FN void run(const Args &args) {
    Scalar *s_rows = shared_memory<Scalar>();
    const Index first = Index(block_id()) * ITEMS;

    Rows::template start_loading_rows<ITEMS, STRIDE>(s_rows, args.batch, first);
    finish_loading();

    FERROCEED_UNROLL
    for (int base = 0; base < ITEMS; base += Plan::THREADS) {
      const unsigned item = base + thread_id();
      if (item >= args.batch.count(first, ITEMS)) break;
      const Line<Scalar, 1> row{s_rows + item * STRIDE};
      Scalar r_item[Rows::IN];
      row.read(r_item);
      args.matrix.apply(r_item, row);
    }
    barrier();

    Rows::template store_rows<ITEMS, STRIDE>(args.batch, first, [&](unsigned offset) { return s_rows[offset]; });
  }
};

}  // namespace ferroceed
