// A matrix of any size. Where the outputs need several blocks, those are neighbours in the launch: they
// run together, so the input comes from memory once and from the cache after that.
#pragma once

#include "basis/rows.h"
#include "stages/multiply_tiled.h"
#include "stages/shared.h"

namespace ferroceed {

template <class Plan>
struct DenseTiled {
  using Scalar = typename Plan::Scalar;
  using Items = Rows<Plan>;
  using Product = TiledProduct<Plan, Items::IN, typename Plan::Chunks, typename Plan::Results>;
  static constexpr int ITEMS = Product::ITEMS, WIDTH = Product::WIDTH, NUM_PANELS = div_ceil(Items::OUT, WIDTH);

  struct Args {
    Batch<Scalar> batch;
    Global<const Scalar> matrix;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index first = Index(block_id() / NUM_PANELS) * ITEMS;
    const unsigned count = args.batch.count(first, ITEMS), panel = block_id() % NUM_PANELS;

    Product::multiply(args.matrix, panel, [&](Scalar *s_rows, int chunk) {
      Items::template start_loading_chunk<ITEMS, Plan::CHUNK, Plan::CHUNK_STRIDE>(s_rows, args.batch, first, count, chunk);
    });
    Items::template store_panel<ITEMS, WIDTH, Plan::OUT_STRIDE>(args.batch, first, panel * WIDTH, [](unsigned offset) { return Product::s_results()[offset]; });
  }
};

}  // namespace ferroceed
