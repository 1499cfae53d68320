// Clears an output from within the kernel that adds to it, each segment just before its first term comes. The
// sums then meet their zeros in the cache, and the vector crosses the memory bus once, not three times.
//
// The grid has `lead` clearing blocks, and then rounds: another of those, and the blocks for some elements.
// A block waits only for earlier ones, so the device must start them in order.
#pragma once

#include "stages/index.h"

namespace ferroceed {

// Mirrors `ClearingArguments` in src/operator/clearing.rs.
template <class Scalar>
struct Clearing {
  Global<Scalar> vector;
  Index length;
  Global<const int> segments;  // CAPACITY for each clearing block, and -1 after its last
  // For each clearing block: its own segments are clear; so are those of all the blocks before it.
  Global<unsigned> own_flags, all_flags;
  unsigned round_bits;  // a round has 2 to this power blocks; zero in a launch that clears nothing
  unsigned lead, lag;   // a round needs the clearing blocks up to that of `lag` rounds before
  unsigned stamp;       // what this launch sets its flags to
};

// For a plan that leaves the clearing to another kernel.
template <class Plan, bool IS_PLANNED = Plan::CLEARS_AHEAD>
struct ClearAhead {
  const Clearing<typename Plan::Scalar> &clearing;

  FERROCEED_FN unsigned element_block() const { return block_id(); }
  FERROCEED_FN bool clear_own_segments() const { return false; }
  FERROCEED_FN unsigned look() const { return 0; }
  FERROCEED_FN void await_zeros(unsigned) const {}
};

#if defined(FERROCEED_HAS_FLAGS)

template <class Plan>
struct ClearAhead<Plan, true> {
  using Scalar = typename Plan::Scalar;
  using Sizes = typename Plan::ClearingSizes;

  const Clearing<Scalar> &clearing;

  FERROCEED_FN unsigned element_block() const { return clearing.round_bits ? block_id() - clearing.lead - round() - 1 : block_id(); }

  // Whether this was a clearing block.
  FERROCEED_FN bool clear_own_segments() const {
    const bool leads = block_id() < clearing.lead;
    if (!clearing.round_bits || (!leads && block_id() - clearing.lead != round() << clearing.round_bits)) return false;
    may_lag();
    const unsigned index = leads ? block_id() : clearing.lead + round();
    clear(clearing.segments + Index(index) * Sizes::CAPACITY);
    barrier();
    announce(index);
    return true;
  }

  // Call it early, so that the answer arrives while there is other work.
  FERROCEED_FN unsigned look() const { return clearing.round_bits && thread_id() == 0 ? load_flag(needed_flag()) : clearing.stamp; }

  // After the next barrier, the block may add to the vector.
  FERROCEED_FN void await_zeros(unsigned seen) const {
    if (seen != clearing.stamp) await_flag(needed_flag(), clearing.stamp);
  }

 private:
  FERROCEED_FN unsigned round() const { return (block_id() - clearing.lead) >> clearing.round_bits; }
  FERROCEED_FN unsigned *all_flag(unsigned index) const { return clearing.all_flags + Index(index) * Sizes::FLAG_STRIDE; }
  FERROCEED_FN const unsigned *needed_flag() const { return all_flag(clearing.lead + round() - clearing.lag); }

  FERROCEED_FN void clear(const int *segments) const {
    int *s_segments = reinterpret_cast<int *>(Plan::Segments::template take<Sizes::CAPACITY>());
    if (thread_id() < Sizes::CAPACITY) s_segments[thread_id()] = load_constant(segments + thread_id());
    barrier();
    FERROCEED_NO_UNROLL
    for (unsigned i = thread_id() / WARP_SIZE; i < Sizes::CAPACITY && s_segments[i] >= 0; i += Plan::THREADS / WARP_SIZE) {
      const Index first = Index(s_segments[i]) * Sizes::SEGMENT + thread_id() % WARP_SIZE;
      const int room = static_cast<int>(lesser<Index>(Sizes::SEGMENT, clearing.length - first));
      Scalar *to = clearing.vector + first;
      FERROCEED_UNROLL
      for (int j = 0; j < Sizes::SEGMENT; j += WARP_SIZE) {
        if (j < room) to[j] = 0;
      }
    }
  }

  // Each thread checks one earlier block. The farthest vouches for the rest, so no long chain of waits forms.
  FERROCEED_FN void announce(unsigned index) const {
    // The first warp is held up by its flag, so others look back if there are any.
    constexpr unsigned LOOKERS = greater(Plan::THREADS - WARP_SIZE, WARP_SIZE);
    if (thread_id() == 0) release_flag(clearing.own_flags + index, clearing.stamp);
    const unsigned back = Plan::THREADS - thread_id();
    if (back <= lesser(LOOKERS, index)) await_flag(back == LOOKERS ? all_flag(index - back) : clearing.own_flags + (index - back), clearing.stamp);
    barrier();
    if (thread_id() == 0) store_flag(all_flag(index), clearing.stamp);
  }
};

#endif

}  // namespace ferroceed
