// A matrix that fits in a block's registers, where it stays for the whole launch while tiles of items
// stream past. One too wide for a block is cut into panels of outputs, as in dense_tiled.h.
#pragma once

#include "basis/rows.h"
#include "stages/multiply_resident.h"
#include "stages/shared.h"

namespace ferroceed {

template <class Plan>
struct DenseResident {
  using Scalar = typename Plan::Scalar;
  using Items = Rows<Plan>;
  using Product = ResidentProduct<Plan, Items::IN, typename Plan::Inputs, typename Plan::Outputs>;
  static constexpr int STAGES = Plan::STAGES, ITEMS = Product::ITEMS, NUM_PANELS = div_ceil(Items::OUT, Product::WIDTH);

  struct Args {
    Batch<Scalar> batch;
    const Scalar *matrix;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index step = Index(num_blocks() / NUM_PANELS) * ITEMS;
    Index first = Index(block_id() / NUM_PANELS) * ITEMS;

    FERROCEED_NO_UNROLL
    for (int stage = 0; stage < STAGES - 1; stage++) start_tile(args, first + stage * step, stage);
    Product::zero_padding();
    Product product;
    product.load_matrix(args.matrix, first_output());

    for (unsigned stage = 0; first < args.batch.num_items; first += step, stage = (stage + 1) % STAGES) {
      wait_for_copies<STAGES - 2>();
      barrier();
      start_tile(args, first + (STAGES - 1) * step, (stage + STAGES - 1) % STAGES);
      product.multiply(stage);
      barrier();
      store_tile(args, first);
    }
  }

  static FERROCEED_FN unsigned first_output() { return block_id() % NUM_PANELS * Product::WIDTH; }

  static FERROCEED_FN void start_tile(const Args &args, Index first, int stage) {
    if (first < args.batch.num_items) Items::template start_loading_rows<ITEMS, Plan::IN_STRIDE>(Product::s_in(stage), args.batch, first);
    commit_copies();
  }

  static FERROCEED_FN void store_tile(const Args &args, Index first) {
    const auto result = [](unsigned offset) { return Product::result(offset); };
    if constexpr (NUM_PANELS == 1) Items::template store_rows<ITEMS, Plan::OUT_STRIDE>(args.batch, first, result);
    else Items::template store_panel<ITEMS, Product::WIDTH, Plan::OUT_STRIDE>(args.batch, first, first_output(), result);
  }
};

}  // namespace ferroceed
