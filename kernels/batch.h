// A batch is `num_comp * num_elem` items, one after another. Blocks move runs of it between global
// and shared memory in flat, coalesced accesses.
#pragma once

#include "portability.h"

namespace ferroceed {

using Index = long long;

template <class T>
FERROCEED_FN constexpr T lesser(T a, T b) {
  return a < b ? a : b;
}
template <class T>
FERROCEED_FN constexpr T greater(T a, T b) {
  return a < b ? b : a;
}
FERROCEED_FN constexpr int div_ceil(int a, int b) { return (a + b - 1) / b; }
// A loop, since NVRTC leaves a recursion as a call at run time.
FERROCEED_FN constexpr int power(int base, int exponent) {
  int product = 1;
  for (int i = 0; i < exponent; i++) product *= base;
  return product;
}

// Mirrors `Batch` in src/basis/batch.rs.
template <class Scalar>
struct Batch {
  Global<const Scalar> in;
  Global<Scalar> out;
  Index num_items;

  // How many of the `wanted` items from `first` on exist.
  FERROCEED_FN unsigned count(Index first, int wanted) const { return static_cast<unsigned>(lesser<Index>(wanted, num_items - first)); }
};

// Starts copying from[i] to to[place(i)] for i < count <= MOST.
template <int THREADS, int MOST, class Scalar, class Place>
FERROCEED_FN void start_loading(Scalar *to, const Scalar *from, unsigned count, Place place) {
  const Scalar *mine = from + thread_id();
  FERROCEED_UNROLL
  for (int base = 0; base < MOST; base += THREADS) {
    const unsigned i = base + thread_id();
    if (i < count) copy_async(to + place(i), mine + base);
  }
}

FERROCEED_FN void finish_loading() {
  commit_copies();
  wait_for_copies<0>();
  barrier();
}

// Sets to[i] to value(i), or adds it, for i < count <= MOST. A thread issues a group of reads before
// the first write, which would otherwise wait for each in turn.
template <int THREADS, int MOST, bool ADD, class Scalar, class Value>
FERROCEED_FN void store_run(Scalar *to, unsigned count, Value value) {
  constexpr int GROUP = lesser(div_ceil(MOST, THREADS), ADD ? 8 : 4);
  Scalar *mine = to + thread_id();
  FERROCEED_UNROLL
  for (int base = 0; base < MOST; base += GROUP * THREADS) {
    Scalar r_values[GROUP] = {};
    FERROCEED_UNROLL
    for (int k = 0; k < GROUP; k++) {
      const int offset = base + k * THREADS;
      if (offset < MOST && offset + thread_id() < count) r_values[k] = ADD ? mine[offset] + value(offset + thread_id()) : value(offset + thread_id());
    }
    FERROCEED_UNROLL
    for (int k = 0; k < GROUP; k++) {
      const int offset = base + k * THREADS;
      if (offset < MOST && offset + thread_id() < count) mine[offset] = r_values[k];
    }
  }
}

}  // namespace ferroceed
