// An item in shared memory. It is contracted in place, one axis at a time, x first: when AXIS is
// next, the axes before it have length Q and those after it length P. The transpose walks back.
#pragma once

#include "stages/matrix.h"

namespace ferroceed {

// The plan gives DIM, P, Q and THREADS, and pads ROW_STRIDE, PLANE_STRIDE and ITEM_STRIDE against bank conflicts.
template <class Plan>
struct Box {
  using Scalar = typename Plan::Scalar;
  static constexpr int DIM = Plan::DIM, P = Plan::P, Q = Plan::Q;

  static FERROCEED_FN constexpr int stride(int axis) { return axis == 0 ? 1 : axis == 1 ? Plan::ROW_STRIDE : Plan::PLANE_STRIDE; }

  // Where value `index` of a flat run goes, whose items have this LENGTH along each axis.
  template <int LENGTH = P>
  static FERROCEED_FN unsigned place(unsigned index) {
    return index + padding_before<LENGTH, 1>(index) + padding_before<LENGTH, 2>(index) + padding_before<LENGTH, 3>(index);
  }

  // That of the whole rows, planes or items before such a value.
  template <int LENGTH, int AXES>
  static FERROCEED_FN unsigned padding_before(unsigned index) {
    constexpr int PADDING = AXES > DIM ? 0 : (AXES == DIM ? Plan::ITEM_STRIDE : stride(AXES)) - LENGTH * stride(AXES - 1);
    return quotient<power(LENGTH, lesser(AXES, DIM))>(index) * PADDING;
  }

  static FERROCEED_FN constexpr int lines_per_item(int axis) { return power(Q, axis) * power(P, DIM - 1 - axis); }

  // `line` counts along the other axes, from ACROSS on, and then the items.
  template <int AXIS, int ACROSS = 0>
  static FERROCEED_FN unsigned line_start(unsigned line) {
    constexpr int LENGTH = ACROSS == AXIS ? 1 : ACROSS < AXIS ? Q : P;
    if constexpr (ACROSS == DIM) return line * Plan::ITEM_STRIDE;
    else return remainder_of<LENGTH>(line) * stride(ACROSS) + line_start<AXIS, ACROSS + 1>(quotient<LENGTH>(line));
  }

  template <int AXIS>
  static FERROCEED_FN Line<Scalar, stride(AXIS)> line_of(Scalar *s_items, unsigned line) {
    return {s_items + line_start<AXIS>(line)};
  }

  // Shares out the lines along AXIS of `count` items, one to a thread. MOST bounds `count`, if known.
  template <int AXIS, int MOST = 0, class Visit>
  static FERROCEED_FN void for_each_line(unsigned count, Visit visit) {
    const unsigned num_lines = count * lines_per_item(AXIS);
    if constexpr (MOST > 0 && MOST * lines_per_item(AXIS) <= Plan::THREADS) {
      if (thread_id() < num_lines) visit(thread_id());
    } else {
      FERROCEED_NO_UNROLL
      for (unsigned line = thread_id(); line < num_lines; line += Plan::THREADS) visit(line);
    }
  }
};

}  // namespace ferroceed
