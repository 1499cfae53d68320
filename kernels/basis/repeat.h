// Fills the output with copies of one table: quadrature weights, for every kind of basis.
#pragma once

#include "basis/batch.h"
#include "stages/store.h"

namespace ferroceed {

template <class Plan>
struct Repeat {
  using Scalar = typename Plan::Scalar;
  static constexpr int RUN = Plan::THREADS * Plan::PER_THREAD;

  struct Args {
    Batch<Scalar> batch;  // `in` is the table, and an item is one output value
    Index table_length;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index first = Index(block_id()) * RUN;
    const unsigned length = static_cast<unsigned>(args.table_length), phase = static_cast<unsigned>(first % args.table_length);
    store_run<Plan::THREADS, RUN, false>(args.batch.out + first, args.batch.count(first, RUN),
                                         [&](unsigned i) { return load_constant(args.batch.in + (phase + i) % length); });
  }
};

}  // namespace ferroceed
