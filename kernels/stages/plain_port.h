// A port with a dense basis, in plain arithmetic and few registers: a thread works out one value at a
// time. It has the steps of tensor_port.h, so that the two can share a kernel.
#pragma once

#include "stages/index.h"

namespace ferroceed {

template <class Port>
struct PlainPort {
  using Scalar = typename Port::Scalar;
  static constexpr int SIZE = Port::SIZE, POINTS = Port::POINTS, COMPS = Port::COMPS, ITEMS = COMPS * Port::ELEMS;
  static constexpr int ROWS = (Port::VALUE_PARTS + Port::SLOPE_PARTS) * POINTS, ITEM_STRIDE = (SIZE + ROWS) | 1;

  static FERROCEED_FN Scalar *s_node(unsigned local, unsigned comp) { return s_item(comp * Port::ELEMS + local / SIZE) + local % SIZE; }

  static FERROCEED_FN Scalar *s_point(unsigned local, int index) {
    return s_item(index % COMPS * Port::ELEMS + local / POINTS) + SIZE + index / COMPS * POINTS + local % POINTS;
  }

  // The port's table has a row for each value that is read, and a column for each that is written.
  template <int STEP, class Args>
  static FERROCEED_FN void step([[maybe_unused]] const Args &args) {
    if constexpr (STEP == 0) {
      constexpr int IN = Port::IS_OUTPUT ? ROWS : SIZE, OUT = SIZE + ROWS - IN;
      FERROCEED_NO_UNROLL
      for (unsigned i = thread_id(); i < ITEMS * OUT; i += Port::THREADS) {
        Scalar *s_nodes = s_item(i / OUT), *s_points = s_nodes + SIZE, sum = 0;
        const Scalar *column = args[Port{}].table + i % OUT, *s_in = Port::IS_OUTPUT ? s_points : s_nodes;
        for (int k = 0; k < IN; k++) sum += load_constant(column + k * OUT) * s_in[k];
        (Port::IS_OUTPUT ? s_nodes : s_points)[i % OUT] = sum;
      }
    }
  }

 private:
  static FERROCEED_FN Scalar *s_item(unsigned item) { return Port::Boxes::template take<ITEMS * ITEM_STRIDE>() + item * ITEM_STRIDE; }
};

}  // namespace ferroceed
