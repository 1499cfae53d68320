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
                                          [](unsigned i) { return Layout::template place<P>(i); });
    finish_loading();
    contract_in_place<0>();
    if constexpr (DIM == 3) contract_in_place<1>();
    if constexpr (Plan::STAGE_POINTS) {
      contract_in_place<LAST_AXIS>();
      FERROCEED_UNROLL
      for (int part = 0; part < PARTS; part++) store<Q>(args.batch.out + first_point(part), part);
    } else {
      Layout::template for_each_line<LAST_AXIS, ITEMS>(count, [&](unsigned line) {
        args.matrices.get().template contract<LAST_AXIS>(shared_line<LAST_AXIS>(line), global_line(args.batch.out, line));
      });
    }
  }

  FERROCEED_FN void points_to_nodes() const {
    if constexpr (Plan::STAGE_POINTS) {
      FERROCEED_UNROLL
      for (int part = 0; part < PARTS; part++) {
        start_loading<THREADS, ITEMS * POINTS>(s_part(part), args.batch.in + first_point(part), count * POINTS,
                                               [](unsigned i) { return Layout::template place<Q>(i); });
      }
      finish_loading();
      contract_in_place<LAST_AXIS>();
    } else {
      Layout::template for_each_line<LAST_AXIS, ITEMS>(count, [&](unsigned line) {
        args.matrices.get().template contract<LAST_AXIS>(global_line(args.batch.in, line), shared_line<LAST_AXIS>(line));
      });
      barrier();
    }
    if constexpr (DIM == 3) contract_in_place<1>();
    contract_in_place<0>();
    store<P>(args.batch.out + first * NODES, PARTS - 1);
  }

  template <int AXIS>
  FERROCEED_FN void contract_in_place() const {
    Layout::template for_each_line<AXIS, ITEMS>(
        count, [&](unsigned line) { args.matrices.get().template contract<AXIS>(shared_line<AXIS>(line), shared_line<AXIS>(line)); });
    barrier();
  }

  template <int LENGTH>
  FERROCEED_FN void store(Scalar *to, int part) const {
    constexpr int SIZE = power(LENGTH, DIM);
    store_run<THREADS, ITEMS * SIZE, Plan::ADD>(to, count * SIZE, [&](unsigned i) { return s_part(part)[Layout::template place<LENGTH>(i)]; });
  }

  static FERROCEED_FN Scalar *s_part(int part) { return shared_memory<Scalar>() + part * ITEMS * Plan::ITEM_STRIDE; }

  FERROCEED_FN Index first_point(int part) const { return (part * args.batch.num_items + first) * POINTS; }

  template <int AXIS>
  static FERROCEED_FN auto shared_line(unsigned line) {
    const unsigned start = Layout::template line_start<AXIS>(line);
    return [start](int part) { return Line<Scalar, Layout::stride(AXIS)>{s_part(part) + start}; };
  }

  // Neighbouring threads take neighbouring lines along the last axis, so these accesses coalesce.
  template <class Value>
  FERROCEED_FN auto global_line(Value *points, unsigned line) const {
    constexpr int FACE = POINTS / Q;
    Value *start = points + (line / FACE * POINTS + line % FACE);
    return [this, start](int part) { return Line<Value, FACE>{start + first_point(part)}; };
  }
};

}  // namespace ferroceed
