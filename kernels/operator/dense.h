// A whole operator with dense bases. Warps form a grid: rows over the block's ELEMS elements, and
// POINT_WARPS over a chunk of points. Each multiplies out its tile, and runs the QFunction in registers.
//
// The outputs' nodes are summed in registers over all the chunks. IS_CHAINED, a warp does that by
// itself. Otherwise the point warps swap their results, and each sums a share of the nodes.
#pragma once

#include "operator/arguments.h"
#include "stages/late_gather.h"
#include "stages/scatter.h"
#include "stages/shared.h"
#include "stages/unit_port.h"

namespace ferroceed {

template <class Plan>
struct OperatorDense {
  using Args = OperatorArgs<Plan>;
  using Inputs = typename Plan::Inputs;
  using Outputs = typename Plan::Outputs;
  using Place = Lane<Plan>;
  using Points = Point<Plan>[Place::ROWS];
  template <class Port>
  using Basis = UnitPort<Plan, Port>;
  static constexpr int POINTS = Plan::POINTS, NUM_CHUNKS = div_ceil(Place::NUM_TILES, Plan::POINT_WARPS);
  // The first chunk's loads overlap the gather, unless its mixing would then be part of the loop.
  static constexpr bool GATHERS_FIRST = NUM_CHUNKS > 1 && ANY_GATHERS_LATE<Inputs>;
  // Terms that need no orienting go from the registers straight to their places in a patch.
  template <class Port>
  static constexpr bool SORTS_AT_ONCE = Port::MERGING == Merging::Patches && Port::ORIENTATION == Orientation::None;

  static FERROCEED_FN void run(const Args &args) {
    const ClearAhead<Plan> clearing{args.clearing};
    if (clearing.clear_own_segments()) return;
    const Consecutive elements = args.elements_of_block();
    StateOfEach<LateGather, Inputs> gathers;
    StateOfEach<Basis, Outputs> sums = {};
    StateOfEach<Scatter, Outputs> scatters;

    Outputs::each([&](auto port) { scatters[port].start(args[port], elements); });
    // With more chunks, the last one's values would have left the cache again.
    if constexpr (Place::NUM_TILES > 1 && NUM_CHUNKS <= 2) args.prefetch_direct(elements.node<POINTS>(0), elements.count * POINTS);
    start_loading_matrices(args, 0);
    Inputs::each([&](auto port) {
      gathers[port].start(args[port], elements, nodes_of(port));
      Basis<decltype(port)>::zero_padding();
    });
    Outputs::each([&](auto port) { scatters[port].start_loading_tables(args[port], elements); });
    args.prefetch_later(elements);
    const auto orient = [&] { Inputs::each([&](auto port) { gathers[port].finish(nodes_of(port)); }); };
    if constexpr (GATHERS_FIRST) finish_loading(), orient();

    FERROCEED_NO_UNROLL
    for (int chunk = 0; chunk < NUM_CHUNKS; chunk++) {
      Points r_points;
      const unsigned tile = chunk * Plan::POINT_WARPS + Place::point_warp(), point = tile * Place::TILE_POINTS + Place::point();
      const bool has_tile = Place::NUM_TILES % Plan::POINT_WARPS == 0 || tile < Place::NUM_TILES;
      if (Plan::LOADS_EARLY && has_tile) each_row(elements, point, [&](int row, Node node) { args.load_direct(r_points[row], node); });
      if (chunk == 0 ? !GATHERS_FIRST : Plan::STAGES_MATRICES) keep_loads_ahead(), finish_loading();
      if constexpr (NUM_CHUNKS == 1) orient();
      if (chunk + 1 < NUM_CHUNKS) start_loading_matrices(args, chunk + 1);
      if (has_tile) run_tile(args, elements, chunk, point, r_points);

      if constexpr (Plan::IS_CHAINED) {
        Outputs::each([&](auto port) { sums[port].integrate_own(args[port], chunk, r_points); });
      } else if constexpr (Outputs::COUNT > 0) {
        if (chunk > 0 && !Plan::STAGES_MATRICES) barrier();
        if (has_tile) Outputs::each([&](auto port) { sums[port].share(r_points); });
        barrier();
        Outputs::each([&](auto port) { sums[port].integrate_shared(args[port], chunk); });
      }
    }

    const unsigned flag = clearing.look();
    Outputs::each([&](auto port) {
      auto &scatter = scatters[port];
      scatter.prepare_scatter(args[port], elements);
      if constexpr (SORTS_AT_ONCE<decltype(port)>) sums[port].write_nodes_to(elements, [&](unsigned local) { return scatter.s_term(elements, local); });
      else sums[port].write_nodes();
    });
    clearing.await_zeros(flag);
    if constexpr (Outputs::COUNT > 0) barrier();
    Outputs::each([&](auto port) {
      if constexpr (SORTS_AT_ONCE<decltype(port)>) scatters[port].sum_nodes(args[port]);
      else scatters[port].scatter(args[port], elements, nodes_of(port));
    });
  }

  template <class Port>
  static FERROCEED_FN auto nodes_of(Port) {
    return [](unsigned local, unsigned comp, int step = 0) { return Basis<Port>::s_node(local, comp) + step; };
  }

  static FERROCEED_FN void start_loading_matrices(const Args &args, int chunk) {
    const auto start = [&](auto port) { Basis<decltype(port)>::start_loading_matrix(args[port], chunk); };
    Inputs::each(start);
    Outputs::each(start);
  }

  // A lane with no element or no point takes the last one's place, so that its loads need no check.
  template <class Visit>
  static FERROCEED_FN void each_row(Consecutive elements, unsigned point, Visit visit) {
    const unsigned index = lesser<unsigned>(point, POINTS - 1);
    FERROCEED_UNROLL
    for (int row = 0; row < Place::ROWS; row++) {
      const Index elem = elements.first + lesser(Place::elem(row), elements.count - 1);
      visit(row, Node{elem, elem * POINTS + index, index});
    }
  }

  static FERROCEED_FN void run_tile(const Args &args, Consecutive elements, int chunk, unsigned point, Points &r_points) {
    Inputs::each([&](auto port) { Basis<decltype(port)>::evaluate(args[port], chunk, r_points); });
    each_row(elements, point, [&](int row, Node node) {
      if constexpr (!Plan::LOADS_EARLY) args.load_direct(r_points[row], node);
      if (Place::elem(row) >= elements.count || point >= POINTS) return r_points[row].clear();
      r_points[row].run(args.call);
      args.store_direct(r_points[row], node);
    });
  }
};

}  // namespace ferroceed
