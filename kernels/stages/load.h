// From global to shared memory, in flat, coalesced runs.
//
// A full run takes a path of its own, free of bounds checks: the compiler works out every address
// afresh under each check, which costs several times the access.
#pragma once

#include "stages/index.h"

namespace ferroceed {

// The most values, up to 16 bytes, that divide `length`.
template <class Scalar>
FERROCEED_FN constexpr int piece_of(int length) {
  return lesser<int>(length & -length, 16 / sizeof(Scalar));
}

// A caller's array need only be aligned to one value.
template <int PIECE, class Scalar>
FERROCEED_FN bool is_aligned(const Scalar *address) {
  return PIECE == 1 || reinterpret_cast<unsigned long long>(address) % (PIECE * sizeof(Scalar)) == 0;
}

// Starts copying from[i] to to[place(i)] for i < count.
template <int THREADS, class Value, class Place>
FERROCEED_FN void start_loading_singly(Value *to, const Value *from, unsigned count, Place place) {
  FERROCEED_NO_UNROLL
  for (unsigned i = thread_id(); i < count; i += THREADS) copy_async(to + place(i), from + i);
}

// The same for count <= MOST. `place` must keep each PIECE values together and aligned.
template <int THREADS, int MOST, int PIECE = 1, class Scalar, class Place>
FERROCEED_FN void start_loading(Scalar *to, const Scalar *from, unsigned count, Place place) {
  if (count == MOST && is_aligned<PIECE>(from)) {
    const Scalar *mine = from + thread_id() * PIECE;
    FERROCEED_UNROLL
    for (int base = 0; base < MOST; base += THREADS * PIECE) {
      const unsigned i = base + thread_id() * PIECE;
      if (base + THREADS * PIECE <= MOST || i < MOST) copy_async<PIECE>(to + place(i), mine + base);
    }
  } else {
    start_loading_singly<THREADS>(to, from, count, place);
  }
}

FERROCEED_FN void finish_loading() {
  commit_copies();
  wait_for_copies<0>();
  barrier();
}

}  // namespace ferroceed
