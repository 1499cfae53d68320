// Tensor interp and grad in 2D and 3D. A block takes ITEMS consecutive items into shared memory.
#pragma once

#include "basis/batch.h"
#include "stages/shared.h"
#include "stages/sum_factorization.h"

namespace ferroceed {

// The matrices travel by value, unless they would overflow the cache that arguments are read through.
// Then each block copies them to its shared memory.
template <class Plan, bool BY_VALUE = Plan::MATRICES_BY_VALUE>
struct MatrixArgument {
  Contractions<Plan, Plan::TRANSPOSE> value;

  FERROCEED_FN const auto &fetch() const { return value; }
};

template <class Plan>
struct MatrixArgument<Plan, false> {
  using Scalar = typename Plan::Scalar;
  using Copy = Contractions<Plan, Plan::TRANSPOSE, /*IS_ARGUMENT=*/false>;
  static constexpr int SHARED_VALUES = sizeof(Copy) / sizeof(Scalar);
  Global<const Scalar> entries;

  FERROCEED_FN const Copy &fetch() const {
    Scalar *s_entries = Plan::Matrices::template take<SHARED_VALUES>();
    start_loading<Plan::THREADS, SHARED_VALUES>(s_entries, static_cast<const Scalar *>(entries), SHARED_VALUES, [](unsigned i) { return i; });
    // Going forward, they land with the nodal values.
    if constexpr (Plan::TRANSPOSE) finish_loading();
    return *reinterpret_cast<const Copy *>(s_entries);
  }
};

// A block's values at the quadrature points.
template <class Plan>
struct QuadratureValues {
  using Scalar = typename Plan::Scalar;
  static constexpr int POINTS = power(Plan::Q, Plan::DIM), PARTS = Plan::GRAD ? Plan::DIM : 1, RUN = Plan::ITEMS * POINTS;

  const Batch<Scalar> &batch;
  const Index first;

  // A line along the last axis. Neighbouring threads take neighbouring lines, so these accesses
  // coalesce. A short face would still write only parts of memory sectors, so it is staged.
  FERROCEED_FN auto operator()(int part, unsigned line) const {
    constexpr int FACE = POINTS / Plan::Q;
    const unsigned start = line / FACE * POINTS + line % FACE;
    if constexpr (Plan::TRANSPOSE) return Line<const Scalar, FACE>{batch.in + offset(part) + start};
    else if constexpr (Plan::STAGE_POINTS) return Line<Scalar, FACE>{s_staged(part) + start};
    else return Line<Scalar, FACE>{batch.out + offset(part) + start};
  }

  FERROCEED_FN void store_staged(unsigned count) const {
    barrier();
    FERROCEED_UNROLL
    for (int part = 0; part < PARTS; part++) {
      store_run<Plan::THREADS, RUN, false>(batch.out + offset(part), count * POINTS, [&](unsigned i) { return s_staged(part)[i]; });
    }
  }

  FERROCEED_FN Index offset(int part) const { return (part * batch.num_items + first) * POINTS; }
  static FERROCEED_FN Scalar *s_staged(int part) { return Plan::Staged::template take<PARTS * RUN>() + part * RUN; }
};

template <class Plan>
struct TensorFast {
  using Boxes = SumFactorization<Plan, Plan::ITEMS, typename Plan::Boxes>;

  struct Args {
    Batch<typename Plan::Scalar> batch;
    MatrixArgument<Plan> matrices;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index first = Index(block_id()) * Plan::ITEMS;
    const auto &matrices = args.matrices.fetch();
    const Boxes boxes{args.batch.count(first, Plan::ITEMS)};
    const QuadratureValues<Plan> points{args.batch, first};

    if constexpr (!Plan::TRANSPOSE) boxes.load_nodes(args.batch.in + first * Boxes::NODES);
    boxes.template contract<Plan::TRANSPOSE>(matrices, points);
    if constexpr (Plan::TRANSPOSE) boxes.template store_nodes<Plan::ADD>(args.batch.out + first * Boxes::NODES);
    if constexpr (Plan::STAGE_POINTS) points.store_staged(boxes.count);
  }
};

}  // namespace ferroceed
