// An operator with no basis to apply. A thread takes one point, however many an element has.
#pragma once

#include "operator/arguments.h"

namespace ferroceed {

template <class Plan>
struct OperatorPointwise {
  using Args = OperatorArgs<Plan>;

  static FERROCEED_FN void run(const Args &args) {
    const Index flat = Index(block_id()) * Plan::THREADS + thread_id();
    const Node node{flat / Plan::POINTS, flat, static_cast<unsigned>(flat % Plan::POINTS)};
    if (node.elem >= args.num_elem) return;
    Point<Plan> point;
    args.load_direct(point, node);
    point.run(args.call);
    args.store_direct(point, node);
  }
};

}  // namespace ferroceed
