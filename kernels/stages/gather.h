// Gathers and scatters a block's nodal values, between a global vector and shared memory.
//
// Threads take the nodes in turn, and interlaced components too, so that neighbours touch neighbouring
// addresses. A thread looks up a batch of routes before it uses any. Past the last element it repeats
// the last node, which spares its loads a check.
#pragma once

#include "stages/restriction.h"

namespace ferroceed {

// `s_value(local, comp, step = 0)` is a value's place in shared memory, or that of one `step` on in the same element.
template <class Port>
struct Transfer {
  using Scalar = typename Port::Scalar;
  static constexpr int SIZE = Port::SIZE, SPREAD = Port::IS_INTERLACED ? Port::COMPS : 1, COMPS_A_TURN = Port::COMPS / SPREAD;
  static constexpr int TOTAL = Port::ELEMS * SIZE * SPREAD, TURNS = div_ceil(TOTAL, Port::THREADS);
  static constexpr int MOST_TURNS = !Restriction<Port>::IS_TRIDIAGONAL ? 16 : Port::IS_OUTPUT ? 12 : 6;
  static constexpr int BATCHES = div_ceil(TURNS, MOST_TURNS), BATCH = div_ceil(TURNS, BATCHES);

  Route r_routes[BATCH];
  unsigned thread = thread_id();

  // The values have landed after `finish_loading`.
  template <class Elements, class Place>
  FERROCEED_FN void start_gather(const Link<Scalar> &link, const Elements &elements, Place s_value) {
    const Restriction<Port> restriction{link};
    FERROCEED_NO_UNROLL
    for (int batch = 0; batch < BATCHES; batch++) {
      look_up<false>(link, elements, batch);
      each_value(elements, batch, [&](const Turn &turn, const Route &route, unsigned comp) {
        Scalar *to = s_value(turn.local, comp);
        if constexpr (Port::ORIENTATION == Orientation::None) copy_async(to, restriction.address(turn.node, route.offset, comp));
        else *to = restriction.read(turn.node, route, comp);
      });
    }
  }

  // Call it early, so that the first routes arrive while the values are still being worked out.
  template <class Elements>
  FERROCEED_FN void prepare_scatter(const Link<Scalar> &link, const Elements &elements) {
    thread = fresh_thread_id<Port::THREADS>();
    look_up<true>(link, elements, 0);
  }

  template <class Elements, class Place>
  FERROCEED_FN void scatter(const Link<Scalar> &link, const Elements &elements, Place s_value) {
    const Restriction<Port> restriction{link};
    FERROCEED_NO_UNROLL
    for (int batch = 0; batch < BATCHES; batch++) {
      if (batch > 0) look_up<true>(link, elements, batch);
      each_value(elements, batch, [&](const Turn &turn, const Route &route, unsigned comp) {
        if (turn.local >= elements.count * SIZE) return;
        restriction.write(turn.node, route.offset, comp, restriction.orient(route, [&](int step) { return *s_value(turn.local, comp, step); }));
      });
    }
  }

  struct Turn {
    int slot;  // in its batch
    unsigned local, first_comp;
    Node node;
  };

  template <class Elements>
  FERROCEED_FN Turn turn_of(const Elements &elements, int batch, int i) const {
    const unsigned index = (batch * BATCH + i) * Port::THREADS + thread, local = quotient<SPREAD>(index);
    return {i, local, remainder_of<SPREAD>(index), elements.template node<SIZE>(lesser(local, elements.count * SIZE - 1))};
  }

  template <bool COLUMN, class Elements>
  FERROCEED_FN void look_up(const Link<Scalar> &link, const Elements &elements, int batch) {
    FERROCEED_UNROLL
    for (int i = 0; i < BATCH; i++) r_routes[i] = Restriction<Port>{link}.template route<COLUMN>(turn_of(elements, batch, i).node);
    FERROCEED_UNROLL
    for (int i = 0; i < BATCH; i++) load_now(r_routes[i].offset), load_now(r_routes[i].factors[1]);
  }

  template <class Elements, class Visit>
  FERROCEED_FN void each_value(const Elements &elements, int batch, Visit visit) const {
    FERROCEED_UNROLL
    for (int i = 0; i < BATCH; i++) {
      const Turn turn = turn_of(elements, batch, i);
      const bool always_fits = ((BATCHES - 1) * BATCH + i + 1) * Port::THREADS <= TOTAL;
      if (!always_fits && turn.local >= Port::ELEMS * SIZE) continue;
      FERROCEED_UNROLL
      for (int comp = 0; comp < COMPS_A_TURN; comp++) visit(turn, r_routes[i], turn.first_comp + comp);
    }
  }
};

}  // namespace ferroceed
