// Tensor interp and grad in 2D and 3D. A block takes ITEMS consecutive items into shared memory;
// each thread contracts one line at a time, with a barrier after each axis.
#pragma once

#include "tensor/box.h"
#include "tensor/contract.h"

namespace ferroceed {

// Matrices too large for the arguments are read from global memory.
template <class Value, bool BY_VALUE>
struct Argument {
  Value value;
  FERROCEED_FN const Value &get() const { return value; }
};
template <class Value>
struct Argument<Value, false> {
  const Value *address;
  FERROCEED_FN const Value &get() const { return *address; }
};

template <class Plan>
struct TensorFast {
  using Scalar = typename Plan::Scalar;
  using Layout = Box<Plan>;
  static constexpr int DIM = Plan::DIM, P = Plan::P, Q = Plan::Q, ITEMS = Plan::ITEMS, THREADS = Plan::THREADS;
  static constexpr int NODES = power(P, DIM), POINTS = power(Q, DIM);
  static constexpr int PARTS = Plan::GRAD ? DIM : 1, LAST_AXIS = DIM - 1;

  struct Args {
    Batch<Scalar> batch;
    Argument<TensorMatrices<Plan>, Plan::MATRICES_BY_VALUE> matrices;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index first = Index(block_id()) * ITEMS;
    const TensorFast block{args, first, args.batch.count(first, ITEMS)};
    if constexpr (Plan::TRANSPOSE) block.points_to_nodes();
    else block.nodes_to_points();
  }

  const Args &args;
  const Index first;
  const unsigned count;

  FERROCEED_FN void nodes_to_points() const {
    start_loading<THREADS, ITEMS * NODES>(s_part(PARTS - 1), args.batch.in + first * NODES, count * NODES,
                                          [](unsigned i) { return Layout::place(i); });
    finish_loading();
    contract_in_place<0>();
    if constexpr (DIM == 3) contract_in_place<1>();
    if constexpr (Plan::STAGE_POINTS) {
      // Stored straight from the lines, a short face would fill only parts of memory sectors.
      Scalar *s_points = s_part(PARTS);
      contract_last_axis(s_points, ITEMS * POINTS);
      barrier();
      FERROCEED_UNROLL
      for (int part = 0; part < PARTS; part++) {
        store_run<THREADS, ITEMS * POINTS, false>(args.batch.out + (part * args.batch.num_items + first) * POINTS, count * POINTS,
                                                  [&](unsigned i) { return s_points[part * ITEMS * POINTS + i]; });
      }
    } else {
      contract_last_axis(args.batch.out + first * POINTS, args.batch.num_items * POINTS);
    }
  }

  FERROCEED_FN void points_to_nodes() const {
    contract_last_axis(args.batch.in + first * POINTS, args.batch.num_items * POINTS);
    barrier();
    if constexpr (DIM == 3) contract_in_place<1>();
    contract_in_place<0>();
    store_run<THREADS, ITEMS * NODES, Plan::ADD>(args.batch.out + first * NODES, count * NODES,
                                                 [](unsigned i) { return s_part(PARTS - 1)[Layout::place(i)]; });
  }

  // Between the boxes and flat arrays of points, `part_stride` apart. Neighbouring threads take
  // neighbouring lines, so these accesses coalesce.
  template <class Value>
  FERROCEED_FN void contract_last_axis(Value *points, Index part_stride) const {
    constexpr int FACE = POINTS / Q;
    Layout::template for_each_line<LAST_AXIS, ITEMS>(count, [&](unsigned line) {
      Value *start = points + (line / FACE * POINTS + line % FACE);
      const auto flat_line = [&](int part) { return Line<Value, FACE>{start + part * part_stride}; };
      if constexpr (Plan::TRANSPOSE) args.matrices.get().template contract<LAST_AXIS>(flat_line, shared_line<LAST_AXIS>(line));
      else args.matrices.get().template contract<LAST_AXIS>(shared_line<LAST_AXIS>(line), flat_line);
    });
  }

  template <int AXIS>
  FERROCEED_FN void contract_in_place() const {
    Layout::template for_each_line<AXIS, ITEMS>(
        count, [&](unsigned line) { args.matrices.get().template contract<AXIS>(shared_line<AXIS>(line), shared_line<AXIS>(line)); });
    barrier();
  }

  static FERROCEED_FN Scalar *s_part(int part) { return shared_memory<Scalar>() + part * ITEMS * Plan::ITEM_STRIDE; }

  template <int AXIS>
  static FERROCEED_FN auto shared_line(unsigned line) {
    const unsigned start = Layout::template line_start<AXIS>(line);
    return [start](int part) { return Line<Scalar, Layout::stride(AXIS)>{s_part(part) + start}; };
  }
};

}  // namespace ferroceed
