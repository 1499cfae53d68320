// Before an ordered sum at points: an element that was cut into pieces gets the sum of them all, in order.
#pragma once

#include "stages/index.h"

namespace ferroceed {

template <class Plan>
struct FoldPieces {
  using Scalar = typename Plan::Scalar;

  // Mirrors `FoldArguments` in src/operator/sums.rs.
  struct Args {
    Global<Scalar> slots;     // VALUES each
    Global<const int> folds;  // an element, the slot of its second piece, and its number of pieces
    Index num_folds;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index index = Index(block_id()) * Plan::THREADS + thread_id(), fold = index / Plan::VALUES;
    if (fold >= args.num_folds) return;
    const int *row = args.folds + 3 * fold, second = load_constant(row + 1), pieces = load_constant(row + 2);
    Scalar *in_first_slot = args.slots + index % Plan::VALUES, *own = in_first_slot + Index(load_constant(row)) * Plan::VALUES;
    Scalar sum = *own;
    for (int piece = 1; piece < pieces; piece++) sum += in_first_slot[Index(second + piece - 1) * Plan::VALUES];
    *own = sum;
  }
};

}  // namespace ferroceed
