// Before an ordered sum at points: an element that was cut into pieces gets the sum of them all, in a fixed order.
// One with very many takes several rounds.
#pragma once

#include "stages/index.h"

namespace ferroceed {

template <class Plan>
struct FoldPieces {
  using Scalar = typename Plan::Scalar;

  // Mirrors `FoldArguments` in src/operator/sums.rs.
  struct Args {
    Global<Scalar> slots;     // VALUES each
    Global<const int> folds;  // the slot to add to; and the first slot, the number and the spacing of its terms
    Index num_folds;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index index = Index(block_id()) * Plan::THREADS + thread_id(), fold = index / Plan::VALUES;
    if (fold >= args.num_folds) return;
    const int *row = args.folds + 4 * fold, first = load_constant(row + 1), terms = load_constant(row + 2), spacing = load_constant(row + 3);
    Scalar *in_first_slot = args.slots + index % Plan::VALUES, *own = in_first_slot + Index(load_constant(row)) * Plan::VALUES;
    Scalar sum = *own;
    for (int term = 0; term < terms; term++) sum += in_first_slot[Index(first + term * spacing) * Plan::VALUES];
    *own = sum;
  }
};

}  // namespace ferroceed
