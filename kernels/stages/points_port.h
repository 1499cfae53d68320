// A port with a tensor basis, at arbitrary points. Each component of each piece has a box, which holds
// nodal values or Chebyshev coefficients.
#pragma once

#include "stages/deposit.h"
#include "stages/evaluate.h"

namespace ferroceed {

template <class Port>
struct PointsPort {
  using Scalar = typename Port::Scalar;
  using Layout = Box<Port>;
  using Change = Contraction<Port, Port::IS_OUTPUT, Structure::General, Port::MATRICES_BY_VALUE>;
  static constexpr int DIM = Port::DIM, COMPS = Port::COMPS, MODES = Port::Q, PARTS = Port::VALUE_PARTS + Port::SLOPE_PARTS;

  // Components lie side by side, so that the boxes in use are the first ones.
  static FERROCEED_FN Scalar *s_node(unsigned local, unsigned comp) { return s_box(local / Port::SIZE, comp) + Layout::place(local % Port::SIZE); }

  template <class Args>
  static FERROCEED_FN void change_to_modes(const Args &args, unsigned num_pieces) {
    const Change &change = args.template matrices_of<Change>(Port{});
    if constexpr (Port::P == MODES && Port::SIZE <= 27) {
      using Whole = Deposit<Port, MODES, false>;
      FERROCEED_NO_UNROLL
      for (unsigned item = thread_id(); item < num_pieces * COMPS; item += Port::THREADS) {
        typename Whole::Sums r_box;
        Whole::read_box(s_box(0, item), r_box);
        Whole::change_basis_in_registers(r_box, change.matrix);
        Whole::write_slab(s_box(0, item), 0, r_box);
      }
      barrier();
    } else {
      change_basis<DIM>(change, s_box(0, 0), num_pieces * COMPS);
    }
  }

  template <class Point>
  static FERROCEED_FN void evaluate(unsigned piece, const Scalar (&r_x)[1][3], Point &point) {
    const Evaluation<Port, 1> evaluation(r_x);
    FERROCEED_UNROLL
    for (int comp = 0; comp < COMPS; comp++) {
      typename Evaluation<Port, 1>::Sum r_sum[1];
      evaluation.sum_modes(r_sum, s_box(piece, comp));
      if constexpr (Port::VALUE_PARTS > 0) point.template set<Port>(comp, r_sum[0].value);
      FERROCEED_UNROLL
      for (int axis = 0; axis < Port::SLOPE_PARTS; axis++) point.template set<Port>((Port::VALUE_PARTS + axis) * COMPS + comp, r_sum[0].slope[axis]);
    }
  }

  // A point's record has its coordinates, and then each output's results, a component at a time.
  template <class Point>
  static FERROCEED_FN void record(const Point &point, Scalar *s_record) {
    FERROCEED_UNROLL
    for (int i = 0; i < COMPS * PARTS; i++) s_record[Port::RECORD_START + i] = point.template get<Port>(i % PARTS * COMPS + i / PARTS);
  }

  // A thread sums one slab of one box over its piece's points, in their order.
  template <class Args, class Pieces>
  static FERROCEED_FN void deposit(const Args &args, const Pieces &pieces) {
    using Values = Deposit<WithGrad<false>, Port::SLAB, false>;
    using Slopes = Deposit<WithGrad<true>, Port::SLAB, false>;
    const Change &change = args.template matrices_of<Change>(Port{});
    FERROCEED_NO_UNROLL
    for (unsigned i = thread_id(); i < pieces.count * COMPS * Values::NUM_SLABS; i += Port::THREADS) {
      const unsigned slab = i % Values::NUM_SLABS, comp = i / Values::NUM_SLABS % COMPS, piece = i / (Values::NUM_SLABS * COMPS);
      typename Values::Sums r_sums = {};
      pieces.each_record(piece, [&](const Scalar *s_record) {
        const Scalar *s_results = s_record + Port::RECORD_START + comp * PARTS;
        if constexpr (Port::VALUE_PARTS > 0) Values::add_point(r_sums, slab, s_record, s_results);
        if constexpr (Port::SLOPE_PARTS > 0) Slopes::add_point(r_sums, slab, s_record, s_results + Port::VALUE_PARTS);
      });
      if constexpr (Values::AXES_IN_REGISTERS > 0) Values::change_basis_in_registers(r_sums, change.matrix);
      Values::write_slab(s_box(piece, comp), slab, r_sums);
    }
    barrier();
    if constexpr (Values::AXES_IN_REGISTERS < DIM) change_basis<DIM - Values::AXES_IN_REGISTERS>(change, s_box(0, 0), pieces.count * COMPS);
  }

 private:
  template <bool WANTED>
  struct WithGrad : Port {
    static constexpr bool GRAD = WANTED;
  };

  static FERROCEED_FN Scalar *s_box(unsigned piece, unsigned comp) {
    return Port::Boxes::template take<Port::ELEMS * COMPS * Port::ITEM_STRIDE>() + (piece * COMPS + comp) * Port::ITEM_STRIDE;
  }
};

}  // namespace ferroceed
