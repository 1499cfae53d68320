// Shared memory is placed by the plan, in one table: `SharedTable` in src/launch/shared.rs. A stage is
// given its regions as types, and says how much it needs when it takes one.
#pragma once

#include "stages/index.h"

namespace ferroceed {

// LENGTH values, OFFSET bytes into the block's buffer.
template <class Value, int OFFSET, int LENGTH>
struct Region {
  template <int NEEDED>
  static FERROCEED_FN Value *take() {
    static_assert(NEEDED <= LENGTH, "the plan gives a stage less shared memory than it needs");
    return shared_memory<Value>() + OFFSET / sizeof(Value);
  }
};

}  // namespace ferroceed
