// A whole operator whose bases are contracted in shared memory. A block takes ELEMS elements.
//
// BY_COLUMNS, a thread owns one line along the last axis: it contracts that, runs the QFunction on its
// points and contracts back, all in registers. Otherwise every value at the points passes through
// shared memory, which takes any mix of bases and leaves the registers to the QFunction.
//
// An output may use the boxes of an input of its own shape: a thread overwrites only what it has read.
#pragma once

#include "operator/arguments.h"
#include "stages/kronecker_port.h"
#include "stages/load.h"
#include "stages/plain_port.h"
#include "stages/scatter.h"
#include "stages/shared.h"
#include "stages/tensor_port.h"

namespace ferroceed {

template <class Plan>
struct OperatorTensor {
  using Args = OperatorArgs<Plan>;
  using Inputs = typename Plan::Inputs;
  using Outputs = typename Plan::Outputs;
  static constexpr int POINTS = Plan::POINTS, COLUMN = Plan::COLUMN_LENGTH, FACE = POINTS / COLUMN;

  static FERROCEED_FN void run(const Args &args) {
    const ClearAhead<Plan> clearing{args.clearing};
    if (clearing.clear_own_segments()) return;
    const Consecutive elements = args.elements_of_block();
    Point<Plan> r_column[COLUMN];
    StateOfEach<Scatter, Outputs> scatters;

    Outputs::each([&](auto port) { scatters[port].start(args[port], elements); });
    Inputs::each([&](auto port) { Transfer<decltype(port)>().start_gather(args[port], elements, nodes_of(port)); });
    if constexpr (Plan::LOADS_EARLY) each_in_column(elements, [&](int q, Node node) { args.template load_direct<Plan::STREAMS>(r_column[q], node); });
    else args.prefetch_direct(elements.node<POINTS>(0), elements.count * POINTS);
    Outputs::each([&](auto port) { scatters[port].start_loading_tables(args[port], elements); });
    args.prefetch_later(elements);
    keep_loads_ahead();
    finish_loading();
    contract<Inputs, 0>(args, [] {});

    if constexpr (Plan::BY_COLUMNS) run_column(args, elements, r_column);
    else run_points(args, elements);

    const unsigned flag = clearing.look();
    Outputs::each([&](auto port) { scatters[port].prepare_scatter(args[port], elements); });
    if constexpr (Outputs::COUNT > 0) barrier();
    contract<Outputs, 0>(args, [&] { clearing.await_zeros(flag); });
    Outputs::each([&](auto port) { scatters[port].scatter(args[port], elements, nodes_of(port)); });
  }

  template <class Port>
  static FERROCEED_FN auto nodes_of(Port) {
    return [](unsigned local, unsigned comp, int step = 0) { return Port::Basis::s_node(local + step, comp); };
  }

  // All the ports take each step together.
  template <class Ports, int DONE, class Work>
  static FERROCEED_FN void contract([[maybe_unused]] const Args &args, [[maybe_unused]] Work before_last_barrier) {
    if constexpr (Ports::COUNT > 0 && DONE < Plan::STEPS) {
      Ports::each([&](auto port) {
        using Port = decltype(port);
        Port::Basis::template step<Port::IS_OUTPUT ? Plan::STEPS - 1 - DONE : DONE>(args);
      });
      if constexpr (DONE + 1 == Plan::STEPS) before_last_barrier();
      barrier();
      contract<Ports, DONE + 1>(args, before_last_barrier);
    }
  }

  // A spare thread takes the last element's place, so that its loads need no check.
  template <class Visit>
  static FERROCEED_FN void each_in_column(Consecutive elements, Visit visit) {
    const Index elem = elements.first + lesser(quotient<FACE>(thread_id()), elements.count - 1);
    const unsigned start = remainder_of<FACE>(thread_id());
    FERROCEED_UNROLL
    for (int q = 0; q < COLUMN; q++) visit(q, Node{elem, elem * POINTS + start + q * FACE, start + q * FACE});
  }

  static FERROCEED_FN void run_column(const Args &args, Consecutive elements, Point<Plan> (&r_column)[COLUMN]) {
    if (thread_id() >= elements.count * FACE) return;
    Inputs::each([&](auto port) { decltype(port)::Basis::read_column(args, r_column); });
    each_in_column(elements, [&](int q, Node node) {
      if constexpr (!Plan::LOADS_EARLY) args.template load_direct<Plan::STREAMS>(r_column[q], node);
      r_column[q].run(args.call);
      args.store_direct(r_column[q], node);
    });
    Outputs::each([&](auto port) { decltype(port)::Basis::write_column(args, r_column); });
  }

  static FERROCEED_FN void run_points(const Args &args, Consecutive elements) {
    FERROCEED_NO_UNROLL
    for (unsigned local = thread_id(); local < elements.count * POINTS; local += Plan::THREADS) {
      const Node node = elements.node<POINTS>(local);
      Point<Plan> point;
      args.template load_direct<Plan::STREAMS>(point, node);
      Inputs::each([&](auto port) {
        using Port = decltype(port);
        FERROCEED_UNROLL
        for (int i = 0; i < Port::POINT_VALUES; i++) point.template set<Port>(i, *Port::Basis::s_point(local, i));
      });
      point.run(args.call);
      args.store_direct(point, node);
      Outputs::each([&](auto port) {
        using Port = decltype(port);
        FERROCEED_UNROLL
        for (int i = 0; i < Port::POINT_VALUES; i++) *Port::Basis::s_point(local, i) = point.template get<Port>(i);
      });
    }
  }
};

}  // namespace ferroceed
