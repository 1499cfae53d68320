// To global memory, in flat, coalesced runs. As in load.h, a full run has a path of its own.
#pragma once

#include "stages/index.h"

namespace ferroceed {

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
