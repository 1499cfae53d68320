// A scatter for tensor bases. Where an element's successor is its neighbour along x, each of its rows ends at the node
// where the successor's starts. Adding those two terms first spares the cache a sector for each row.
#pragma once

#include "stages/gather.h"

namespace ferroceed {

template <class Port>
struct SeamScatter : Transfer<Port> {
  using Base = Transfer<Port>;
  using Scalar = typename Port::Scalar;
  static constexpr int P = Port::P, SIZE = Port::SIZE, ACROSS = SIZE - (P - 1);
  static_assert(P > 1 && Port::PLACEMENT == Placement::Offsets && Port::ORIENTATION == Orientation::None, "rows must have two plain ends");

  // The offsets on the far side, which show whether the elements really meet.
  int r_beyond[Base::BATCH];

  FERROCEED_FN void prepare_scatter(const Link<Scalar> &link, Consecutive elements) {
    Base::thread = fresh_thread_id<Port::THREADS>();
    look_up(link, elements, 0);
  }

  template <class Place>
  FERROCEED_FN void scatter(const Link<Scalar> &link, Consecutive elements, Place s_value) {
    FERROCEED_NO_UNROLL
    for (int batch = 0; batch < Base::BATCHES; batch++) {
      if (batch > 0) look_up(link, elements, batch);
      Base::each_value(elements, batch, [&](const typename Base::Turn &turn, const Route &route, unsigned comp) {
        const int step = r_beyond[turn.slot] == route.offset ? step_across(turn.local, elements) : 0;
        if (turn.local >= elements.count * SIZE || step < 0) return;
        Scalar value = *s_value(turn.local, comp);
        if (step > 0) value += *s_value(turn.local + ACROSS, comp);
        Restriction<Port>{link}.write(turn.node, route.offset, comp, value);
      });
    }
  }

 private:
  // To the other term of a seam within the block, or else zero.
  static FERROCEED_FN int step_across(unsigned local, Consecutive elements) {
    const unsigned x = remainder_of<P>(local);
    return x == 0 && local >= SIZE ? -ACROSS : x == P - 1 && local + SIZE < elements.count * SIZE ? ACROSS : 0;
  }

  FERROCEED_FN void look_up(const Link<Scalar> &link, Consecutive elements, int batch) {
    FERROCEED_UNROLL
    for (int i = 0; i < Base::BATCH; i++) {
      const unsigned local = Base::turn_of(elements, batch, i).node.local;
      r_beyond[i] = load_constant(Restriction<Port>{link}.offset_of(elements.node<SIZE>(local + step_across(local, elements))));
    }
    Base::template look_up<true>(link, elements, batch);
    FERROCEED_UNROLL
    for (int i = 0; i < Base::BATCH; i++) load_now(r_beyond[i]);
  }
};

}  // namespace ferroceed
