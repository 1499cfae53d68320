// A gather for orientations that mix neighbouring nodes. It copies each value as it is, and mixes them in shared
// memory: a third of the loads, and none that the thread must wait for before it starts the next.
#pragma once

#include "stages/gather.h"
#include "stages/list.h"

namespace ferroceed {

template <class Port>
struct LateGather {
  using Scalar = typename Port::Scalar;
  static constexpr int SIZE = Port::SIZE, TOTAL = Port::ELEMS * SIZE, TURNS = div_ceil(TOTAL, Port::THREADS);
  // Every value passes through a register at once.
  static constexpr bool SUITS = Restriction<Port>::IS_TRIDIAGONAL && Port::COMPS == 1 && TURNS <= 16;

  // A byte for the node before, itself and the next.
  int r_factors[TURNS];

  template <class Place>
  FERROCEED_FN void start(const Link<Scalar> &link, Consecutive elements, Place s_value) {
    if constexpr (!SUITS) {
      Transfer<Port>().start_gather(link, elements, s_value);
    } else {
      const Restriction<Port> restriction{link};
      const auto node = [&](int i) { return elements.node<SIZE>(lesser(i * Port::THREADS + thread_id(), elements.count * SIZE - 1)); };
      int r_offsets[TURNS];
      FERROCEED_UNROLL
      for (int i = 0; i < TURNS; i++) r_offsets[i] = load_constant(restriction.offset_of(node(i)));
      FERROCEED_UNROLL
      for (int i = 0; i < TURNS; i++) {
        const unsigned char *row = restriction.orientation_of(node(i));
        r_factors[i] = load_constant(row) | load_constant(row + 1) << 8 | load_constant(row + 2) << 16;
      }
      FERROCEED_UNROLL
      for (int i = 0; i < TURNS; i++) load_now(r_offsets[i]);
      each_node([&](int i, unsigned local) { copy_async(s_value(local, 0), link.vector + r_offsets[i]); });
    }
  }

  // After `finish_loading`. An element's nodes must lie together.
  template <class Place>
  FERROCEED_FN void finish([[maybe_unused]] Place s_value) const {
    if constexpr (SUITS) {
      Scalar r_values[TURNS];
      each_node([&](int i, unsigned local) {
        const int factors = r_factors[i];
        const unsigned index = remainder_of<SIZE>(local);
        const Route route = {0, {}, {index > 0 ? factors & 255 : 0, factors >> 8 & 255, index < SIZE - 1 ? factors >> 16 : 0}};
        const Scalar *s_own = s_value(local, 0);
        r_values[i] = Restriction<Port>::orient(route, [&](int step) { return s_own[step]; });
      });
      barrier();
      each_node([&](int i, unsigned local) { *s_value(local, 0) = r_values[i]; });
      barrier();
    }
  }

 private:
  template <class Visit>
  static FERROCEED_FN void each_node(Visit visit) {
    FERROCEED_UNROLL
    for (int i = 0; i < TURNS; i++) {
      const unsigned local = i * Port::THREADS + thread_id();
      if ((i + 1) * Port::THREADS <= TOTAL || local < TOTAL) visit(i, local);
    }
  }
};

template <class Ports>
constexpr bool ANY_GATHERS_LATE = false;

template <class... Ports>
constexpr bool ANY_GATHERS_LATE<List<Ports...>> = (LateGather<Ports>::SUITS || ...);

}  // namespace ferroceed
