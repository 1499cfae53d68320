// A scatter that first sums the terms that a block's elements share. Its target is then a list of the
// block's distinct nodes, which is far shorter where many elements meet at each.
#pragma once

#include "stages/gather.h"

namespace ferroceed {

// The table is laid out by src/operator/patches.rs: for each block, where its nodes start in the list, where
// each term goes when they are sorted by node, and where each node's terms end.
template <class Port>
struct PatchScatter {
  using Scalar = typename Port::Scalar;
  using Target = typename Port::Target;
  static constexpr int SIZE = Port::SIZE, COMPS = Port::COMPS, TERMS = Port::ELEMS * SIZE, TURNS = div_ceil(TERMS, Port::THREADS);
  static constexpr int SPREAD = Target::IS_INTERLACED ? COMPS : 1, AHEAD = div_ceil(TERMS * SPREAD, 2 * Port::THREADS);

  unsigned first, end, thread;
  Route r_routes[TURNS], r_ranges[AHEAD];

  FERROCEED_FN void start(const Link<Scalar> &link, Consecutive elements) {
    const unsigned *own = link.patches + 2 + elements.first / Port::ELEMS;
    first = load_constant(own), end = load_constant(own + 1);
    load_now(first), load_now(end);
  }

  FERROCEED_FN void prepare_scatter(const Link<Scalar> &link, Consecutive elements) {
    thread = fresh_thread_id<Port::THREADS>();
    FERROCEED_UNROLL
    for (int i = 0; i < TURNS; i++) {
      const Node node = elements.node<SIZE>(lesser(i * Port::THREADS + thread, elements.count * SIZE - 1));
      r_routes[i] = Restriction<Port>{link}.template route<true>(node);
      r_routes[i].offset = load_constant(positions(link) + node.flat);
    }
    FERROCEED_UNROLL
    for (int i = 0; i < AHEAD; i++) r_ranges[i] = range_of(link, lesser(first + (i * Port::THREADS + thread) / SPREAD, end - 1));
    FERROCEED_UNROLL
    for (int i = 0; i < TURNS; i++) load_now(r_routes[i].offset), load_now(r_routes[i].factors[1]);
    FERROCEED_UNROLL
    for (int i = 0; i < AHEAD; i++) load_now(r_ranges[i].offset), load_now(r_ranges[i].neighbours[0]), load_now(r_ranges[i].neighbours[1]);
  }

  template <class Place>
  FERROCEED_FN void scatter(const Link<Scalar> &link, Consecutive elements, Place s_value) const {
    FERROCEED_UNROLL
    for (int i = 0; i < TURNS; i++) {
      const unsigned local = i * Port::THREADS + thread;
      if (local >= elements.count * SIZE) continue;
      FERROCEED_UNROLL
      for (int comp = 0; comp < COMPS; comp++) {
        s_sorted()[r_routes[i].offset * COMPS + comp] = Restriction<Port>::orient(r_routes[i], [&](int step) { return *s_value(local + step, comp); });
      }
    }
    barrier();
    FERROCEED_UNROLL
    for (int i = 0; i < AHEAD; i++) {
      const unsigned index = i * Port::THREADS + thread;
      if (index / SPREAD < end - first) sum_node(link, index, r_ranges[i]);
    }
    FERROCEED_NO_UNROLL
    for (unsigned index = AHEAD * Port::THREADS + thread; index / SPREAD < end - first; index += Port::THREADS) {
      sum_node(link, index, range_of(link, first + index / SPREAD));
    }
  }

  static FERROCEED_FN Scalar *s_sorted() { return Port::Sorted::template take<TERMS * COMPS>(); }
  static FERROCEED_FN const unsigned short *positions(const Link<Scalar> &link) { return reinterpret_cast<const unsigned short *>(link.patches + load_constant(link.patches + 0)); }

  // The node's offset, and the ends of the terms before and of its own.
  static FERROCEED_FN Route range_of(const Link<Scalar> &link, unsigned node) {
    const unsigned short *ends = reinterpret_cast<const unsigned short *>(link.patches + load_constant(link.patches + 1)) + node;
    Route route = Restriction<Target>{link}.template route<true>(Node{node, node, 0});
    route.neighbours[0] = load_constant(ends), route.neighbours[1] = load_constant(ends + 1);
    return route;
  }

  FERROCEED_FN void sum_node(const Link<Scalar> &link, unsigned index, const Route &range) const {
    const Index node = first + index / SPREAD;
    Scalar r_sums[COMPS / SPREAD] = {};
    for (int term = index < SPREAD ? 0 : range.neighbours[0]; term < range.neighbours[1]; term++) {
      FERROCEED_UNROLL
      for (int comp = 0; comp < COMPS / SPREAD; comp++) r_sums[comp] += s_sorted()[term * COMPS + index % SPREAD + comp];
    }
    FERROCEED_UNROLL
    for (int comp = 0; comp < COMPS / SPREAD; comp++) Restriction<Target>{link}.write(Node{node, node, 0}, range.offset, index % SPREAD + comp, r_sums[comp]);
  }
};

template <class Port, bool MERGES = Port::MERGES>
struct ScatterOf : PatchScatter<Port> {};

template <class Port>
struct ScatterOf<Port, false> : Transfer<Port> {
  FERROCEED_FN void start(const Link<typename Port::Scalar> &, Consecutive) {}
};

template <class Port>
using Scatter = ScatterOf<Port>;

}  // namespace ferroceed
