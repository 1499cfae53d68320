// Tensor interp and grad in 2D and 3D. A block takes ITEMS consecutive items into shared memory;
// each thread contracts one line at a time, with a barrier after each step.
//
// Interp works in one box an item. Grad has a second for slopes, and finishes one derivative before
// it starts the next: a third box would leave room for too few blocks at high degree.
#pragma once

#include "tensor/box.h"
#include "tensor/contract.h"

namespace ferroceed {

// The matrices travel by value, unless they would overflow the cache that arguments are read through.
// Then each block copies them to the start of its shared memory.
template <class Plan, bool BY_VALUE = Plan::MATRICES_BY_VALUE>
struct MatrixArgument {
  static constexpr int SHARED_VALUES = 0;
  Contractions<Plan> value;

  FERROCEED_FN const Contractions<Plan> &fetch() const { return value; }
};

template <class Plan>
struct MatrixArgument<Plan, false> {
  using Scalar = typename Plan::Scalar;
  static constexpr int SHARED_VALUES = sizeof(Contractions<Plan>) / sizeof(Scalar);
  Global<const Scalar> entries;

  FERROCEED_FN const Contractions<Plan> &fetch() const {
    start_loading<Plan::THREADS, SHARED_VALUES>(shared_memory<Scalar>(), static_cast<const Scalar *>(entries), SHARED_VALUES, [](unsigned i) { return i; });
    // Going forward, they land with the nodal values.
    if constexpr (Plan::TRANSPOSE) finish_loading();
    return *shared_memory<Contractions<Plan>>();
  }
};

template <class Plan>
struct TensorFast {
  using Scalar = typename Plan::Scalar;
  using Layout = Box<Plan>;
  static constexpr int DIM = Plan::DIM, ITEMS = Plan::ITEMS, THREADS = Plan::THREADS;
  static constexpr int NODES = power(Plan::P, DIM), POINTS = power(Plan::Q, DIM);
  static constexpr int X = 0, Y = 1, LAST = DIM - 1;
  static constexpr int VALUES = 0, SLOPES = 1, BOXES = Plan::GRAD ? 2 : 1, PARTS = Plan::GRAD ? DIM : 1;

  struct Args {
    Batch<Scalar> batch;
    MatrixArgument<Plan> matrices;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index first = Index(block_id()) * ITEMS;
    const TensorFast block{args.batch, args.matrices.fetch(), first, args.batch.count(first, ITEMS)};
    if constexpr (!Plan::TRANSPOSE) block.load_nodes();
    if constexpr (Plan::GRAD) block.grad();
    else block.interp();
    if constexpr (Plan::TRANSPOSE) block.store_nodes();
    if constexpr (Plan::STAGE_POINTS) block.store_points();
  }

  const Batch<Scalar> &batch;
  const Contractions<Plan> &matrices;
  const Index first;
  const unsigned count;

  FERROCEED_FN void interp() const {
    const auto along_x = [&] { interp_in_place<X>(VALUES); };
    const auto along_last = [&] { each_line<LAST>([&](unsigned line) { matrices.interp(box<LAST>(VALUES, line), points(0, line)); }); };
    if constexpr (DIM == 2) steps(along_x, along_last);
    else steps(along_x, [&] { interp_in_place<Y>(VALUES); }, along_last);
  }

  FERROCEED_FN void grad() const {
    const auto branch_x = [&] { branch<X>(); };
    const auto last_two_parts = [&] {
      each_line<LAST>([&](unsigned line) {
        matrices.interp(box<LAST>(SLOPES, line), points(LAST - 1, line));
        matrices.grad(box<LAST>(VALUES, line), points(LAST, line));
      });
    };
    if constexpr (DIM == 2) {
      steps(branch_x, last_two_parts);
    } else {
      const auto x_part = [&] { each_line<LAST>([&](unsigned line) { matrices.interp(box<LAST>(SLOPES, line), points(X, line)); }); };
      steps(branch_x, [&] { interp_in_place<Y>(SLOPES); }, x_part, [&] { branch<Y>(); }, last_two_parts);
    }
  }

  // Runs the steps in order, or for the transpose in reverse.
  template <class First, class... Rest>
  static FERROCEED_FN void steps(First step, Rest... rest) {
    if constexpr (!Plan::TRANSPOSE) step();
    if constexpr (sizeof...(Rest) > 0) {
      if constexpr (!Plan::TRANSPOSE) barrier();
      steps(rest...);
      if constexpr (Plan::TRANSPOSE) barrier();
    }
    if constexpr (Plan::TRANSPOSE) step();
  }

  template <int AXIS>
  FERROCEED_FN void interp_in_place(int which) const {
    each_line<AXIS>([&](unsigned line) { matrices.interp(box<AXIS>(which, line), box<AXIS>(which, line)); });
  }

  template <int AXIS>
  FERROCEED_FN void branch() const {
    each_line<AXIS>([&](unsigned line) { matrices.branch(box<AXIS>(VALUES, line), box<AXIS>(SLOPES, line)); });
  }

  template <int AXIS, class Visit>
  FERROCEED_FN void each_line(Visit visit) const {
    Layout::template for_each_line<AXIS, ITEMS>(count, visit);
  }

  static FERROCEED_FN Scalar *s_boxes(int which) { return shared_memory<Scalar>() + MatrixArgument<Plan>::SHARED_VALUES + which * ITEMS * Plan::ITEM_STRIDE; }
  static FERROCEED_FN Scalar *s_points(int part) { return s_boxes(BOXES) + part * ITEMS * POINTS; }

  template <int AXIS>
  static FERROCEED_FN Line<Scalar, Layout::stride(AXIS)> box(int which, unsigned line) {
    return {s_boxes(which) + Layout::template line_start<AXIS>(line)};
  }

  FERROCEED_FN Index first_point(int part) const { return (part * batch.num_items + first) * POINTS; }

  // A line along the last axis. Neighbouring threads take neighbouring lines, so these accesses
  // coalesce. A short face would still write only parts of memory sectors, so it is staged.
  FERROCEED_FN auto points(int part, unsigned line) const {
    constexpr int FACE = POINTS / Plan::Q;
    const unsigned start = line / FACE * POINTS + line % FACE;
    if constexpr (Plan::TRANSPOSE) return Line<const Scalar, FACE>{batch.in + first_point(part) + start};
    else return Line<Scalar, FACE>{(Plan::STAGE_POINTS ? s_points(part) : batch.out + first_point(part)) + start};
  }

  FERROCEED_FN void load_nodes() const {
    start_loading<THREADS, ITEMS * NODES>(s_boxes(VALUES), batch.in + first * NODES, count * NODES, [](unsigned i) { return Layout::place(i); });
    finish_loading();
  }

  FERROCEED_FN void store_nodes() const {
    barrier();
    store_run<THREADS, ITEMS * NODES, Plan::ADD>(batch.out + first * NODES, count * NODES, [](unsigned i) { return s_boxes(VALUES)[Layout::place(i)]; });
  }

  FERROCEED_FN void store_points() const {
    barrier();
    FERROCEED_UNROLL
    for (int part = 0; part < PARTS; part++) {
      store_run<THREADS, ITEMS * POINTS, false>(batch.out + first_point(part), count * POINTS, [&](unsigned i) { return s_points(part)[i]; });
    }
  }
};

}  // namespace ferroceed
