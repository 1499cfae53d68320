// A port with a dense basis, on matrix units. The points come in tiles, and the matrix's columns are so
// ordered that one lane ends up with every part of one point of an element.
//
// The matrix is [tile][part][node][point of the tile], padded with zeros, and serves both directions.
#pragma once

#include "stages/load.h"
#include "stages/restriction.h"
#include "stages/units.h"

namespace ferroceed {

// Where a lane stands among a block's elements and a tile's points.
template <class Plan>
struct Lane {
  using Unit = typename Plan::Unit;
  static constexpr int TILE_POINTS = Unit::COLUMNS / Unit::LANE_COLUMNS, ROWS = Unit::NUM_C / Unit::LANE_COLUMNS;
  static constexpr int NUM_TILES = div_ceil(Plan::POINTS, TILE_POINTS);

  static FERROCEED_FN unsigned id() { return thread_id() % WARP_SIZE; }
  static FERROCEED_FN unsigned point_warp() { return remainder_of<Plan::POINT_WARPS>(thread_id() / WARP_SIZE); }
  static FERROCEED_FN unsigned first_row() { return quotient<Plan::POINT_WARPS>(thread_id() / WARP_SIZE) * Unit::ROWS; }
  static FERROCEED_FN unsigned elem(int row) { return first_row() + Unit::c_entry(id(), row * Unit::LANE_COLUMNS).row; }
  static FERROCEED_FN unsigned point() { return Unit::c_entry(id(), 0).column / Unit::LANE_COLUMNS; }
};

template <class Plan, class Port>
struct UnitPort {
  using Scalar = typename Plan::Scalar;
  using Unit = typename Plan::Unit;
  using Operand = typename Plan::Operand;
  using Place = Lane<Plan>;
  static constexpr int SIZE = Port::SIZE, COMPS = Port::COMPS, STRIDE = Port::STRIDE, PARTS = Port::VALUE_PARTS + Port::SLOPE_PARTS;
  static constexpr int PAIR = Unit::LANE_COLUMNS, TILE_POINTS = Place::TILE_POINTS, POINT_WARPS = Plan::POINT_WARPS;
  static constexpr int PADDED_SIZE = round_up(SIZE, Unit::COLUMNS), TILE_ENTRIES = round_up(PARTS, PAIR) * PADDED_SIZE * TILE_POINTS;
  static constexpr int NODE_TILES = PADDED_SIZE / Unit::COLUMNS, OWN_NODE_TILES = div_ceil(NODE_TILES, POINT_WARPS);

  // An output's nodes, which the point warps share out.
  Operand r_sums[OWN_NODE_TILES][COMPS][Unit::NUM_C];

  static FERROCEED_FN Scalar *s_node(unsigned local, unsigned comp) { return s_row(comp, 0) + local + quotient<SIZE>(local) * (STRIDE - SIZE); }

  // Zeros in the matrix are not enough: zero times a stray NaN is NaN.
  static FERROCEED_FN void zero_padding() {
    if constexpr (SIZE % Unit::DEPTH != 0) {
      FERROCEED_NO_UNROLL
      for (unsigned row = thread_id(); row < COMPS * Plan::ELEMS; row += Plan::THREADS) {
        FERROCEED_UNROLL
        for (int node = SIZE; node < round_up(SIZE, Unit::DEPTH); node++) s_row(0, row)[node] = 0;
      }
    }
  }

  // A chunk is a tile for each point warp.
  template <class Link>
  static FERROCEED_FN void start_loading_matrix([[maybe_unused]] const Link &link, [[maybe_unused]] int chunk) {
    if constexpr (Plan::STAGES_MATRICES && Port::LOADS_MATRIX) {
      constexpr int ENTRIES = POINT_WARPS * TILE_ENTRIES;
      start_loading<Plan::THREADS, ENTRIES, 16 / sizeof(Operand)>(s_matrix(chunk), in_global(link, chunk), ENTRIES, [](unsigned i) { return i; });
    }
  }

  template <class Link, class Point>
  static FERROCEED_FN void evaluate(const Link &link, int chunk, Point (&r_points)[Place::ROWS]) {
    constexpr int COLUMN_TILES = div_ceil(PARTS, PAIR), STEPS = div_ceil(SIZE, Unit::DEPTH), GROUPS = div_ceil(STEPS, 24), GROUP = div_ceil(STEPS, GROUPS);
    const Entry b = Unit::b_entry(Place::id(), 0);
    const Operand *matrix = tile_of(link, chunk, Place::point_warp()) + offset(b.column % PAIR, b.row, b.column / PAIR);
    Operand r_values[COLUMN_TILES][COMPS][Unit::NUM_C] = {};
    FERROCEED_NO_UNROLL
    for (int first = 0; first < STEPS; first += GROUP) {
      FERROCEED_UNROLL
      for (int i = 0; i < GROUP; i++) {
        const int node = (first + i) * Unit::DEPTH;
        if ((GROUPS - 1) * GROUP + i >= STEPS && node >= SIZE) break;
        Operand r_nodes[COMPS][Unit::NUM_A];
        each_comp([&](int comp) { read_a<Unit, STRIDE>(r_nodes[comp], s_row(comp, Place::first_row()) + node); });
        FERROCEED_UNROLL
        for (int j = 0; j < COLUMN_TILES; j++) multiply(r_values[j], r_nodes, matrix + (j * PAIR * PADDED_SIZE + node) * TILE_POINTS);
      }
    }
    each_value([&](int row, int part, int comp) {
      const Operand value = r_values[part / PAIR][comp][row * PAIR + part % PAIR];
      r_points[row].template set<Port>(part * COMPS + comp, static_cast<Scalar>(value));
    });
  }

  // On NVIDIA's units, a lane's results are already its share of the transposed product's A.
  template <class Link, class Point>
  FERROCEED_FN void integrate_own(const Link &link, int chunk, const Point (&r_points)[Place::ROWS]) {
    static_assert(POINT_WARPS == 1 && TILE_POINTS == Unit::DEPTH && Place::ROWS == Unit::NUM_A, "this unit's results must pass through shared memory");
    FERROCEED_UNROLL
    for (int part = 0; part < PARTS; part++) {
      Operand r_values[COMPS][Unit::NUM_A];
      each_comp([&](int comp) {
        FERROCEED_UNROLL
        for (int i = 0; i < Unit::NUM_A; i++) r_values[comp][i] = r_points[i].template get<Port>(part * COMPS + comp);
      });
      add_products(tile_of(link, chunk, 0), part, 0, r_values);
    }
  }

  template <class Point>
  static FERROCEED_FN void share(const Point (&r_points)[Place::ROWS]) {
    each_value([&](int row, int part, int comp) {
      s_shared(comp, Place::elem(row), Place::point_warp(), part)[Place::point()] = r_points[row].template get<Port>(part * COMPS + comp);
    });
  }

  // What every point warp has shared.
  template <class Link>
  FERROCEED_FN void integrate_shared(const Link &link, int chunk) {
    FERROCEED_NO_UNROLL
    for (int warp = 0; warp < lesser(POINT_WARPS, Place::NUM_TILES - chunk * POINT_WARPS); warp++) {
      FERROCEED_UNROLL
      for (int i = 0; i < PARTS * TILE_POINTS; i += Unit::DEPTH) {
        Operand r_values[COMPS][Unit::NUM_A];
        each_comp([&](int comp) { read_a<Unit, Port::SHARED_STRIDE>(r_values[comp], s_shared(comp, Place::first_row(), warp, 0) + i); });
        add_products(tile_of(link, chunk, warp), i / TILE_POINTS, i % TILE_POINTS, r_values);
      }
    }
  }

  FERROCEED_FN void write_nodes() const {
    // They may replace an input's, which this warp has read since the last barrier.
    if constexpr (Plan::IS_CHAINED) warp_barrier();
    each_own_node_tile([&](int j, int node) {
      each_comp([&](int comp) { write_c<Unit, STRIDE>(s_row(comp, Place::first_row()) + node, r_sums[j][comp], SIZE - node); });
    });
  }

  // The same, but to `s_first(local)`, where a node's components lie together.
  template <class First>
  FERROCEED_FN void write_nodes_to(Consecutive elements, First s_first) const {
    each_own_node_tile([&](int j, int node) {
      FERROCEED_UNROLL
      for (int i = 0; i < Unit::NUM_C; i++) {
        const Entry entry = Unit::c_entry(Place::id(), i);
        const unsigned elem = Place::first_row() + entry.row;
        if (elem >= elements.count || node + entry.column >= SIZE) continue;
        Scalar *to = s_first(elem * SIZE + node + entry.column);
        each_comp([&](int comp) { to[comp] = static_cast<Scalar>(r_sums[j][comp][i]); });
      }
    });
  }

  static FERROCEED_FN Scalar *s_row(int comp, unsigned elem) {
    return Port::Rows::template take<COMPS * Plan::ELEMS * STRIDE>() + elem * STRIDE + comp * Plan::ELEMS * STRIDE;
  }

  static FERROCEED_FN Scalar *s_shared(int comp, unsigned elem, unsigned warp, int part) {
    static_assert(Port::SHARED_STRIDE >= POINT_WARPS * PARTS * TILE_POINTS, "a row must hold a chunk");
    constexpr int COMP_STRIDE = Plan::ELEMS * Port::SHARED_STRIDE;
    return Port::Shared::template take<COMPS * COMP_STRIDE>() + elem * Port::SHARED_STRIDE + warp * PARTS * TILE_POINTS + (comp * COMP_STRIDE + part * TILE_POINTS);
  }

  static FERROCEED_FN Operand *s_matrix(int chunk) {
    constexpr int ENTRIES = POINT_WARPS * TILE_ENTRIES, BUFFERS = Place::NUM_TILES > POINT_WARPS ? 2 : 1;
    return reinterpret_cast<Operand *>(Port::Matrix::template take<BUFFERS * ENTRIES * (sizeof(Operand) / sizeof(Scalar))>()) + chunk % 2 * ENTRIES;
  }

  template <class Link>
  static FERROCEED_FN const Operand *in_global(const Link &link, int chunk) {
    return reinterpret_cast<const Operand *>(static_cast<const Scalar *>(link.table)) + Index(chunk) * POINT_WARPS * TILE_ENTRIES;
  }

  template <class Link>
  static FERROCEED_FN const Operand *tile_of(const Link &link, int chunk, unsigned warp) {
    if constexpr (Plan::STAGES_MATRICES) return s_matrix(chunk) + warp * TILE_ENTRIES;
    else return in_global(link, chunk) + warp * TILE_ENTRIES;
  }

  // Odd parts swap their points in pairs, so that half a warp reads from all the banks in both directions.
  static FERROCEED_FN unsigned offset(unsigned part, unsigned node, unsigned point) { return (part * PADDED_SIZE + node) * TILE_POINTS + (point ^ part % PAIR * 2); }

  static FERROCEED_FN void multiply(Operand (&r_c)[COMPS][Unit::NUM_C], const Operand (&r_a)[COMPS][Unit::NUM_A], const Operand *entry) {
    const Operand r_b[1] = {Plan::STAGES_MATRICES ? *entry : load_constant(entry)};
    each_comp([&](int comp) { Unit::multiply(r_c[comp], r_a[comp], r_b); });
  }

  FERROCEED_FN void add_products(const Operand *tile, int part, int first_point, const Operand (&r_values)[COMPS][Unit::NUM_A]) {
    const Entry b = Unit::b_entry(Place::id(), 0);
    const Operand *own = tile + offset(part % PAIR, Place::point_warp() * Unit::COLUMNS + b.column, first_point + b.row);
    each_own_node_tile([&](int j, int) { multiply(r_sums[j], r_values, own + (part / PAIR * PAIR * PADDED_SIZE + j * POINT_WARPS * Unit::COLUMNS) * TILE_POINTS); });
  }

  template <class Visit>
  static FERROCEED_FN void each_own_node_tile(Visit visit) {
    FERROCEED_UNROLL
    for (int j = 0; j < OWN_NODE_TILES; j++) {
      const int tile = j * POINT_WARPS + Place::point_warp();
      if ((j + 1) * POINT_WARPS <= NODE_TILES || tile < NODE_TILES) visit(j, tile * Unit::COLUMNS);
    }
  }

  template <class Visit>
  static FERROCEED_FN void each_comp(Visit visit) {
    FERROCEED_UNROLL
    for (int comp = 0; comp < COMPS; comp++) visit(comp);
  }

  template <class Visit>
  static FERROCEED_FN void each_value(Visit visit) {
    FERROCEED_UNROLL
    for (int i = 0; i < Place::ROWS * PARTS * COMPS; i++) visit(i / (PARTS * COMPS), i / COMPS % PARTS, i % COMPS);
  }
};

}  // namespace ferroceed
