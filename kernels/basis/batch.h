// A batch is `num_comp * num_elem` items, one after another.
#pragma once

#include "stages/index.h"

namespace ferroceed {

// Mirrors `Batch` in src/launch/batch.rs.
template <class Scalar>
struct Batch {
  Global<const Scalar> in;
  Global<Scalar> out;
  Index num_items;

  // How many of the `wanted` items from `first` on exist.
  FERROCEED_FN unsigned count(Index first, int wanted) const {
    return wanted == 1 ? 1 : static_cast<unsigned>(lesser<Index>(wanted, num_items - first));
  }
};

}  // namespace ferroceed
