// A whole operator at arbitrary points. The host cuts crowded elements into pieces, leaves out empty ones,
// and deals the pieces to blocks: at most ELEMS pieces and BLOCK_POINTS points each.
//
// A thread takes a point to evaluate, and then a share of a piece to deposit. Nothing is padded.
#pragma once

#include "operator/arguments.h"
#include "stages/gather.h"
#include "stages/load.h"
#include "stages/points_port.h"
#include "stages/shared.h"

namespace ferroceed {

// A block's part of the schedule, which src/operator/schedule.rs lays out.
template <class Plan>
struct Pieces {
  using Scalar = typename Plan::Scalar;
  // A piece's first point, its element, and its place among the element vector's.
  enum Column { START, ELEM, SLOT, COLUMNS };

  unsigned first_piece, count, first_point, num_points;

  FERROCEED_FN explicit Pieces(const int *schedule) {
    const int *own = schedule + 2 * block_id();
    first_piece = load_constant(own), first_point = load_constant(own + 1);
    count = load_constant(own + 2) - first_piece, num_points = load_constant(own + 3) - first_point;
  }

  FERROCEED_FN void load(const int *schedule) const {
    const int *rows = schedule + 2 * (Index(num_blocks()) + 1) + Index(first_piece) * COLUMNS;
    for (unsigned i = thread_id(); i < (count + 1) * COLUMNS; i += Plan::THREADS) s_rows()[i] = load_constant(rows + i);
    barrier();
  }

  FERROCEED_FN unsigned start(unsigned piece) const { return s_rows()[piece * COLUMNS + START] - first_point; }

  FERROCEED_FN unsigned piece_of(unsigned point) const {
    unsigned piece = 0;
    FERROCEED_UNROLL
    for (unsigned step = 256; step > 0; step /= 2) {
      if (step < Plan::ELEMS && start(lesser(piece + step, count)) <= point) piece += step;
    }
    return piece;
  }

  // Each piece is moved on by one value, or pieces of eight points would share their banks.
  static FERROCEED_FN Scalar *s_record(unsigned piece, unsigned point) {
    return Plan::Records::template take<Plan::BLOCK_POINTS * Plan::RECORD_LENGTH + Plan::ELEMS>() + point * Plan::RECORD_LENGTH + piece;
  }

  template <class Visit>
  FERROCEED_FN void each_record(unsigned piece, Visit visit) const {
    const Scalar *s_end = s_record(piece, start(piece + 1));
    FERROCEED_NO_UNROLL
    for (const Scalar *s_next = s_record(piece, start(piece)); s_next < s_end; s_next += Plan::RECORD_LENGTH) visit(s_next);
  }

  // The pieces as elements of a restriction.
  template <Column COLUMN>
  struct Listed {
    unsigned count;

    template <int SIZE>
    FERROCEED_FN Node node(unsigned local) const {
      const Index elem = s_rows()[local / SIZE * COLUMNS + COLUMN];
      return {elem, elem * SIZE + local % SIZE, local % SIZE};
    }
  };

  static FERROCEED_FN int *s_rows() {
    return reinterpret_cast<int *>(Plan::Schedule::template take<div_ceil((Plan::ELEMS + 1) * COLUMNS * sizeof(int), sizeof(Scalar))>());
  }
};

template <class Plan>
struct OperatorPoints {
  using Scalar = typename Plan::Scalar;
  using Args = OperatorArgs<Plan>;
  using Inputs = typename Plan::Inputs;
  using Outputs = typename Plan::Outputs;
  using Coordinates = typename Plan::Coordinates;
  using Block = Pieces<Plan>;

  static FERROCEED_FN void run(const Args &args) {
    const Block pieces(args.schedule);
    const typename Block::template Listed<Block::ELEM> elements{pieces.count};
    const typename Block::template Listed<Plan::FILLS_SLOTS ? Block::SLOT : Block::ELEM> targets{pieces.count};

    args.prefetch_direct(node_of(pieces.first_point), pieces.num_points);
    Restriction<Coordinates>{args[Coordinates{}]}.prefetch_from(node_of(pieces.first_point), pieces.num_points);
    pieces.load(args.schedule);
    Inputs::each([&](auto port) { Transfer<decltype(port)>().start_gather(args[port], elements, nodes_of(port)); });
    finish_loading();
    Inputs::each([&](auto port) { PointsPort<decltype(port)>::change_to_modes(args, pieces.count); });

    FERROCEED_NO_UNROLL
    for (unsigned point = thread_id(); point < pieces.num_points; point += Plan::THREADS) run_point(args, pieces, point);
    if constexpr (Outputs::COUNT > 0) barrier();

    Outputs::each([&](auto port) {
      Transfer<decltype(port)> transfer;
      transfer.prepare_scatter(args[port], targets);
      PointsPort<decltype(port)>::deposit(args, pieces);
      transfer.scatter(args[port], targets, nodes_of(port));
    });
  }

  // To a restriction at points, each point is an element of one node.
  static FERROCEED_FN Node node_of(Index point) { return {point, point, 0}; }

  template <class Port>
  static FERROCEED_FN auto nodes_of(Port) {
    return [](unsigned local, unsigned comp, int step = 0) { return PointsPort<Port>::s_node(local + step, comp); };
  }

  static FERROCEED_FN void run_point(const Args &args, const Block &pieces, unsigned local) {
    const Node node = node_of(pieces.first_point + local);
    const Restriction<Coordinates> coordinates{args[Coordinates{}]};
    const Route route = coordinates.template route<false>(node);
    Scalar r_x[1][3] = {};
    FERROCEED_UNROLL
    for (int axis = 0; axis < Coordinates::COMPS; axis++) r_x[0][axis] = coordinates.read(node, route, axis);
    Point<Plan> point;
    args.load_direct(point, node);

    const unsigned piece = pieces.piece_of(local);
    Inputs::each([&](auto port) { PointsPort<decltype(port)>::evaluate(piece, r_x, point); });
    point.run(args.call);
    args.store_direct(point, node);
    if constexpr (Outputs::COUNT > 0) {
      Scalar *s_record = Block::s_record(piece, local);
      FERROCEED_UNROLL
      for (int axis = 0; axis < Coordinates::COMPS; axis++) s_record[axis] = r_x[0][axis];
      Outputs::each([&](auto port) { PointsPort<decltype(port)>::record(point, s_record); });
    }
  }
};

}  // namespace ferroceed
