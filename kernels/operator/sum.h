// The second half of an ordered scatter: each node's terms, from an element vector, added up by rising index.
#pragma once

#include "stages/restriction.h"

namespace ferroceed {

template <class Plan>
struct OrderedSum {
  using Scalar = typename Plan::Scalar;
  using Terms = typename Plan::Terms;
  static constexpr int COMPS = Plan::COMPS, GROUP = Plan::GROUP;

  // Mirrors `SumArguments` in src/operator/sums.rs.
  struct Args {
    Link<Scalar> terms, output;  // the output's offsets are null if its nodes lie node_stride apart
    Global<const unsigned> starts, indices;
    Global<const unsigned char> has_points;  // for each element, or null if all have been written
    Index num_nodes;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index node = Index(block_id()) * Plan::THREADS + thread_id();
    if (node >= args.num_nodes) return;
    const unsigned begin = load_constant(args.starts + node), end = load_constant(args.starts + node + 1);
    Scalar r_sums[COMPS] = {};
    FERROCEED_NO_UNROLL
    for (unsigned first = begin; first < end; first += GROUP) add_group(args, first, end, r_sums);

    const int *offsets = args.output.offsets;
    Scalar *to = args.output.vector + (offsets ? load_constant(offsets + node) : node * args.output.node_stride);
    FERROCEED_UNROLL
    for (int comp = 0; comp < COMPS; comp++) {
      if (!args.output.adds) to[comp * args.output.comp_stride] = r_sums[comp];
      else if (begin < end) atomic_add(to + comp * args.output.comp_stride, r_sums[comp]);
    }
  }

  // All of a group's loads are under way before any is used.
  static FERROCEED_FN void add_group(const Args &args, unsigned first, unsigned end, Scalar (&r_sums)[COMPS]) {
    unsigned r_indices[GROUP];
    FERROCEED_UNROLL
    for (int i = 0; i < GROUP; i++) r_indices[i] = first + i < end ? load_constant(args.indices + first + i) : 0;
    bool r_counts[GROUP];
    FERROCEED_UNROLL
    for (int i = 0; i < GROUP; i++) {
      r_counts[i] = first + i < end;
      if constexpr (Plan::ELEMENT_TERMS > 0) {
        if (r_counts[i] && args.has_points) r_counts[i] = load_constant(args.has_points + r_indices[i] / Plan::ELEMENT_TERMS);
      }
    }
    Scalar r_terms[GROUP][COMPS];
    FERROCEED_UNROLL
    for (int i = 0; i < GROUP * COMPS; i++) r_terms[i / COMPS][i % COMPS] = r_counts[i / COMPS] ? term(args, r_indices[i / COMPS], i % COMPS) : 0;
    FERROCEED_UNROLL
    for (int i = 0; i < GROUP * COMPS; i++) r_sums[i % COMPS] += r_terms[i / COMPS][i % COMPS];
  }

  // Where components overlap in the output, each value of the element vector is a term by itself.
  static FERROCEED_FN Scalar term(const Args &args, unsigned index, unsigned comp) {
    const Restriction<Terms> terms{args.terms};
    const unsigned flat = index / Plan::SPLIT;
    const Route route = terms.template route<true>(Node{0, flat, flat % Terms::SIZE});
    return terms.orient(route, [&](int step) { return *terms.address(Node{0, flat + step, 0}, 0, comp + index % Plan::SPLIT); });
  }
};

}  // namespace ferroceed
