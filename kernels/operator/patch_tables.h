// Makes the tables of stages/patch.h, a block for each of the fused kernel's. The first launch sorts the terms and
// counts their distinct nodes. The host then makes room for those, and the second launch lists them.
#pragma once

#include "stages/index.h"

namespace ferroceed {

template <class Plan>
struct PatchTables {
  // Mirrors `Arguments` in src/operator/patches.rs.
  struct Args {
    Global<const int> offsets;
    Index num_terms, block_terms;
    Global<unsigned short> positions;
    Global<unsigned> counts;        // of each block's nodes
    Global<const unsigned> starts;  // null in the first launch
    Global<int> nodes;
    Global<unsigned short> ends;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Index first = block_id() * args.block_terms;
    const int count = static_cast<int>(lesser(args.block_terms, args.num_terms - first)), thread = static_cast<int>(thread_id());
    const int *offsets = args.offsets + first;
    const unsigned *starts = args.starts;
    unsigned short *positions = args.positions + first;
    int *s_found = shared_memory<int>(), *s_sorted = s_found + Plan::THREADS;

    for (int term = thread; term < count; term += Plan::THREADS) {
      if (!starts) positions[term] = position_of(term, offsets, count);
      s_sorted[positions[term]] = offsets[term];
    }
    barrier();

    // Each thread takes a run of the sorted terms, and the nodes that end there.
    const int share = div_ceil(count, Plan::THREADS), begin = thread * share, end = lesser(begin + share, count);
    const auto ends_a_node = [&](int position) { return position + 1 == count || s_sorted[position] != s_sorted[position + 1]; };
    int found = 0, before = 0;
    for (int position = begin; position < end; position++) found += ends_a_node(position);
    s_found[thread] = found;
    barrier();
    for (int other = 0; other < thread; other++) before += s_found[other];

    if (!starts) {
      if (thread + 1 == Plan::THREADS) args.counts[block_id()] = before + found;
      return;
    }
    unsigned node = starts[block_id()] + before;
    for (int position = begin; position < end; position++) {
      if (!ends_a_node(position)) continue;
      args.nodes[node] = s_sorted[position];
      args.ends[node++] = static_cast<unsigned short>(position + 1);
    }
  }

  // By offset, none of which is negative, and then by the terms' own order.
  // Shared memory bounds a block, so all its pairs can be compared.
  static FERROCEED_FN unsigned short position_of(int term, const int *offsets, int count) {
    const int own = offsets[term];
    int before = 0;
    for (int other = 0; other < count; other++) before += offsets[other] - (other < term) < own;
    return static_cast<unsigned short>(before);
  }
};

}  // namespace ferroceed
