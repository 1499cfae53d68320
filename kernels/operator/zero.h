// Clears an output before an operator adds to it. The end goes first, so that the start is still in the cache.
#pragma once

#include "stages/index.h"

namespace ferroceed {

template <class Plan>
struct Zero {
  struct Args {
    Global<typename Plan::Scalar> vector;
    Index length;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index first = Index(num_blocks() - 1 - block_id()) * Plan::THREADS * Plan::PER_THREAD + thread_id();
    FERROCEED_UNROLL
    for (int i = 0; i < Plan::PER_THREAD; i++) {
      if (first + i * Plan::THREADS < args.length) args.vector[first + i * Plan::THREADS] = 0;
    }
  }
};

}  // namespace ferroceed
