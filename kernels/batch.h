// A batch is `num_comp * num_elem` items, one after another. Blocks move runs of it between global
// and shared memory in flat, coalesced accesses.
//
// A full run takes a path of its own, free of bounds checks: the compiler works out every address
// afresh under each check, which costs several times the access.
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
// For exponents up to 3. NVRTC can leave a loop or a recursion to run time, and then a division by the result too.
FERROCEED_FN constexpr int power(int base, int exponent) { return (exponent > 0 ? base : 1) * (exponent > 1 ? base : 1) * (exponent > 2 ? base : 1); }

// Mirrors `Batch` in src/basis/batch.rs.
template <class Scalar>
struct Batch {
  Global<const Scalar> in;
  Global<Scalar> out;
  Index num_items;

  // How many of the `wanted` items from `first` on exist.
  FERROCEED_FN unsigned count(Index first, int wanted) const {
    return wanted == 1 ? 1 : static_cast<unsigned>(lesser<Index>(wanted, num_items - first));
  }
};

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

// Starts copying from[i] to to[place(i)] for i < count <= MOST. `place` must keep each PIECE values together and aligned.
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
    FERROCEED_NO_UNROLL
    for (unsigned i = thread_id(); i < count; i += THREADS) copy_async(to + place(i), from + i);
  }
}

FERROCEED_FN void finish_loading() {
  commit_copies();
  wait_for_copies<0>();
  barrier();
}

// Sets *to(k) to value(k), or adds it, for each k < COUNT that exists. Every read is issued before the
// first write, which would otherwise wait for each in turn.
template <int COUNT, bool ADD, class Scalar, class To, class Exists, class Value>
FERROCEED_FN void store_group(To to, Exists exists, Value value) {
  Scalar r_values[COUNT] = {};
  FERROCEED_UNROLL
  for (int k = 0; k < COUNT; k++) {
    if (exists(k)) r_values[k] = ADD ? *to(k) + value(k) : value(k);
  }
  FERROCEED_UNROLL
  for (int k = 0; k < COUNT; k++) {
    if (exists(k)) *to(k) = r_values[k];
  }
}

// Sets to[i] to value(i), or adds it, for i < count <= MOST.
template <int THREADS, int MOST, bool ADD, class Scalar, class Value>
FERROCEED_FN void store_run(Scalar *to, unsigned count, Value value) {
  constexpr int GROUP = lesser(div_ceil(MOST, THREADS), ADD ? 8 : 4);
  Scalar *mine = to + thread_id();
  const auto store_from = [&](int base, bool is_full) {
    const auto offset = [&](int k) { return base + k * THREADS; };
    const auto exists = [&](int k) { return (is_full && offset(k + 1) <= MOST) || (offset(k) < MOST && offset(k) + thread_id() < count); };
    store_group<GROUP, ADD, Scalar>([&](int k) { return mine + offset(k); }, exists, [&](int k) { return value(offset(k) + thread_id()); });
  };
  if (count == MOST) {
    FERROCEED_UNROLL
    for (int base = 0; base < MOST; base += GROUP * THREADS) store_from(base, /*is_full=*/true);
  } else {
    FERROCEED_NO_UNROLL
    for (unsigned base = 0; base < count; base += GROUP * THREADS) store_from(base, /*is_full=*/false);
  }
}

}  // namespace ferroceed
