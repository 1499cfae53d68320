// A matrix that fits in the kernel's arguments.
#pragma once

#include "basis/rows.h"
#include "stages/multiply_rows.h"
#include "stages/shared.h"

namespace ferroceed {

template <class Plan>
struct DenseSmall {
  using Scalar = typename Plan::Scalar;
  static constexpr int ITEMS = Plan::ITEMS, STRIDE = Plan::STRIDE;
  using Items = Rows<Plan>;
  using Product = RowProduct<Scalar, Plan::THREADS, ITEMS, STRIDE, typename Plan::Items>;

  struct Args {
    Batch<Scalar> batch;
    Matrix<Scalar, Items::OUT, Items::IN, Structure::General> matrix;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index first = Index(block_id()) * ITEMS;
    Items::template start_loading_rows<ITEMS, STRIDE>(Product::s_rows(), args.batch, first);
    finish_loading();
    Product::multiply(args.matrix, args.batch.count(first, ITEMS));
    Items::template store_rows<ITEMS, STRIDE>(args.batch, first, [](unsigned offset) { return Product::s_rows()[offset]; });
  }
};

}  // namespace ferroceed
