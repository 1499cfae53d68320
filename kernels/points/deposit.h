// The transpose of evaluate.h. For each element and component, `lanes` threads take the points in
// turn and sum their coefficients in registers; shuffles then combine the lanes in a fixed order.
// Where the coefficients outgrow the registers, threads also split the last axis into slabs.
// Padding is never read.
#pragma once

#include "points/cloud.h"

namespace ferroceed {

template <class Plan>
struct PointsDeposit {
  using Scalar = typename Plan::Scalar;
  using Layout = Box<Plan>;
  static constexpr int DIM = Plan::DIM, MODES = Plan::Q, NODES = power(Plan::P, DIM), PARTS = Plan::GRAD ? DIM : 1;
  static constexpr int LAST_AXIS = DIM - 1, SLAB = Plan::SLAB, NUM_SLABS = div_ceil(MODES, SLAB);
  // The axes before the last. One that does not exist has a single mode.
  static constexpr int MODES_X = DIM > 1 ? MODES : 1, MODES_Y = DIM > 2 ? MODES : 1;
  // With as many modes as nodes, a thread changes basis by itself along the axes that it holds whole.
  static constexpr int AXES_IN_REGISTERS = Plan::P != MODES ? 0 : NUM_SLABS == 1 ? DIM : DIM - 1;
  static constexpr bool IS_SLAB_KNOWN = Plan::SLAB_PER_WARP || NUM_SLABS == 1;
  using Sums = Scalar[SLAB][MODES_Y][MODES_X];

  struct Args {
    Cloud<Scalar> cloud;
    Contraction<Plan, Structure::General> to_nodes;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Group group(args.cloud, block_id());
    const PointsDeposit block{args.cloud, group, Role(args.cloud, group)};
    Sums r_sums = {};
    block.sum_points(r_sums);
    combine_lanes(r_sums, args.cloud.lanes);
    block.change_to_nodes(r_sums, args.to_nodes);
    block.store_nodes();
  }

  // What a thread sums.
  struct Role {
    unsigned slab, lane, elem, comp;

    FERROCEED_FN Role(const Cloud<Scalar> &cloud, const Group &group) {
      // This many neighbouring threads share a slab.
      const unsigned span = Plan::SLAB_PER_WARP ? WARP_SIZE : cloud.lanes;
      const unsigned within_slab = thread_id() / span / NUM_SLABS * span + thread_id() % span, item = within_slab / cloud.lanes;
      slab = thread_id() / span % NUM_SLABS;
      lane = within_slab % cloud.lanes;
      elem = item / group.comps;
      comp = item % group.comps;
    }
  };

  const Cloud<Scalar> &cloud;
  const Group &group;
  const Role role;

  FERROCEED_FN void sum_points(Sums &r_sums) const {
    const int count = role.elem < group.elems ? cloud.count(group.first_elem + role.elem) : 0;
    for (int remaining = slots_in_use(), first_slot = 0; remaining > 0; remaining -= cloud.slots_per_chunk) {
      start_loading_points(first_slot);
      finish_loading();
      const int slots = lesser(cloud.slots_per_chunk, count - first_slot) - static_cast<int>(role.lane);
      add_points(r_sums, role.slab, {s_x(role.elem, role.lane), s_values(role.elem * group.comps + role.comp, role.lane), slots, cloud.lanes});
      barrier();
      first_slot += lesser(remaining, cloud.slots_per_chunk);
    }
  }

  // The items take the place of the points in shared memory.
  FERROCEED_FN void change_to_nodes(Sums &r_sums, const Contraction<Plan, Structure::General> &to_nodes) const {
    if constexpr (AXES_IN_REGISTERS > 0) change_basis_in_registers(r_sums, to_nodes.matrix);
    if (role.lane == 0 && role.elem < group.elems) write_slab(s_items(role.comp) + role.elem * Plan::ITEM_STRIDE, role.slab, r_sums);
    barrier();
    if constexpr (AXES_IN_REGISTERS < DIM) change_basis<Plan, DIM - AXES_IN_REGISTERS>(to_nodes, s_items(0), group.elems * group.comps);
  }

  FERROCEED_FN void store_nodes() const {
    FERROCEED_NO_UNROLL
    for (unsigned comp = 0; comp < group.comps; comp++) {
      Scalar *to = cloud.out + group.first_item(cloud, comp) * NODES;
      FERROCEED_NO_UNROLL
      for (unsigned i = thread_id(); i < group.elems * NODES; i += Plan::THREADS) {
        const Scalar value = s_items(comp)[Layout::place(i)];
        to[i] = Plan::ADD ? to[i] + value : value;
      }
    }
  }

  FERROCEED_FN Scalar *s_items(unsigned comp) const { return shared_memory<Scalar>() + comp * group.elems * Plan::ITEM_STRIDE; }

  // Rows of `pitch` slots: of DIM coordinates for each element, then of PARTS values for each item.
  FERROCEED_FN Scalar *s_x(unsigned elem, unsigned slot) const { return shared_memory<Scalar>() + (elem * cloud.pitch + slot) * DIM; }
  FERROCEED_FN Scalar *s_values(unsigned item, unsigned slot) const { return s_x(group.elems, 0) + (item * cloud.pitch + slot) * PARTS; }

  FERROCEED_FN int slots_in_use() const {
    if (!cloud.counts || cloud.slots <= 2 * cloud.slots_per_chunk) return cloud.slots;
    int most = 0;
    for (unsigned elem = 0; elem < group.elems; elem++) most = greater(most, cloud.count(group.first_elem + elem));
    return most;
  }

  // Threads walk the chunk's slots, element after element, THREADS at a step.
  FERROCEED_FN void start_loading_points(int first_slot) const {
    const int chunk = cloud.slots_per_chunk, elem_step = Plan::THREADS / unsigned(chunk), slot_step = Plan::THREADS % unsigned(chunk);
    unsigned elem = thread_id() / unsigned(chunk);
    int slot = thread_id() % unsigned(chunk);
    const Index point = (group.first_elem + elem) * cloud.slots + first_slot + slot;
    const Scalar *x = cloud.x + point, *values = cloud.in + group.first_comp * cloud.array_size() + point;
    FERROCEED_NO_UNROLL
    while (elem < group.elems) {
      if (slot < cloud.count(group.first_elem + elem) - first_slot) start_loading_point(elem, slot, x, values);
      const bool wraps = slot + slot_step >= chunk;
      const int elems = elem_step + wraps, slots = wraps ? slot_step - chunk : slot_step;
      const Index points = Index(elems) * cloud.slots + slots;
      elem += elems, slot += slots, x += points, values += points;
    }
  }

  FERROCEED_FN void start_loading_point(unsigned elem, unsigned slot, const Scalar *x, const Scalar *values) const {
    start_gathering<DIM>(s_x(elem, slot), x, cloud.array_size());
    Scalar *to = s_values(elem * group.comps, slot);
    unsigned comps = group.comps;
    FERROCEED_NO_UNROLL
    do {
      start_gathering<PARTS>(to, values, cloud.num_comp * cloud.array_size());
      to += cloud.pitch * PARTS, values += cloud.array_size();
    } while (--comps);
  }

  template <int COUNT>
  static FERROCEED_FN void start_gathering(Scalar *to, const Scalar *from, Index stride) {
    FERROCEED_UNROLL
    for (int i = 0; i < COUNT; i++) copy_async(to + i, from + i * stride);
  }

  // A thread's points in a chunk: every `step`th of the next `slots`.
  struct Turns {
    const Scalar *s_x, *s_values;
    int slots, step;
  };

  // A slab that a whole warp shares gets a loop of its own, which computes that slab's polynomials alone.
  template <unsigned KNOWN_SLAB = 0>
  static FERROCEED_FN void add_points(Sums &r_sums, unsigned slab, Turns turns) {
    if constexpr (Plan::SLAB_PER_WARP && KNOWN_SLAB + 1 < NUM_SLABS) {
      if (slab != KNOWN_SLAB) return add_points<KNOWN_SLAB + 1>(r_sums, slab, turns);
    }
    FERROCEED_NO_UNROLL
    for (; turns.slots > 0; turns.slots -= turns.step, turns.s_x += turns.step * DIM, turns.s_values += turns.step * PARTS) {
      add_point(r_sums, IS_SLAB_KNOWN ? KNOWN_SLAB : slab, turns.s_x, turns.s_values);
    }
  }

  // Entry `index` of a slab, by selection: a run-time index would put the array in local memory.
  static FERROCEED_FN Scalar in_slab(const Scalar (&modes)[MODES], unsigned slab, int index) {
    Scalar chosen = modes[index];
    FERROCEED_UNROLL
    for (int other = 1; other * SLAB + index < MODES; other++) chosen = slab == static_cast<unsigned>(other) ? modes[other * SLAB + index] : chosen;
    return chosen;
  }

  static FERROCEED_FN void add_point(Sums &r_sums, unsigned slab, const Scalar *s_point, const Scalar *s_value) {
    Chebyshev<Scalar, MODES> along_last;
    Chebyshev<Scalar, MODES_X> along_x;
    Chebyshev<Scalar, MODES_Y> along_y;
    along_last.evaluate(s_point[LAST_AXIS]);
    along_x.evaluate(DIM > 1 ? s_point[0] : 0);
    along_y.evaluate(DIM > 2 ? s_point[1] : 0);
    const Scalar u_last = s_value[PARTS - 1], u_x = PARTS > 1 ? s_value[0] : 0, u_y = PARTS > 2 ? s_value[1] : 0;

    FERROCEED_UNROLL
    for (int z = 0; z < SLAB; z++) {
      if (IS_SLAB_KNOWN && slab * SLAB + z >= MODES) break;
      const Scalar value = in_slab(along_last.value, slab, z);
      const Scalar plane = u_last * (Plan::GRAD ? in_slab(along_last.slope, slab, z) : value);
      // The last axis's first mode is constant, so its slope adds nothing.
      const bool has_plane = !(Plan::GRAD && IS_SLAB_KNOWN && slab * SLAB + z == 0);
      FERROCEED_UNROLL
      for (int y = 0; y < MODES_Y; y++) {
        const bool has_y_part = PARTS > 2 && y > 0;
        const Scalar y_part = u_y * value * along_y.slope[y], last_part = plane * along_y.value[y];
        const Scalar row = !has_y_part ? last_part : has_plane ? last_part + y_part : y_part;
        const Scalar row_slope = u_x * value * along_y.value[y];
        FERROCEED_UNROLL
        for (int x = 0; x < MODES_X; x++) {
          if (has_plane || has_y_part) r_sums[z][y][x] += row * along_x.value[x];
          if (PARTS > 1 && x > 0) r_sums[z][y][x] += row_slope * along_x.slope[x];
        }
      }
    }
  }

  template <class Visit>
  static FERROCEED_FN void for_each_mode(Visit visit) {
    FERROCEED_UNROLL
    for (int mode = 0; mode < SLAB * MODES_Y * MODES_X; mode++) visit(mode / (MODES_Y * MODES_X), mode / MODES_X % MODES_Y, mode % MODES_X);
  }

  static FERROCEED_FN void combine_lanes(Sums &r_sums, int lanes) {
    FERROCEED_NO_UNROLL
    for (int mask = 1; mask < lanes; mask *= 2) {
      for_each_mode([&](int z, int y, int x) { r_sums[z][y][x] += shuffle_xor(r_sums[z][y][x], mask); });
    }
  }

  template <class ToNodes, class At>
  static FERROCEED_FN void contract(const ToNodes &to_nodes, At at) {
    Scalar r_line[MODES];
    FERROCEED_UNROLL
    for (int i = 0; i < MODES; i++) r_line[i] = at(i);
    to_nodes.apply(r_line, [&](int i, Scalar value) { at(i) = value; });
  }

  template <class ToNodes>
  static FERROCEED_FN void change_basis_in_registers(Sums &r_sums, const ToNodes &to_nodes) {
    for_each_mode([&](int z, int y, int x) {
      if (DIM > 1 && x == 0) contract(to_nodes, [&](int i) -> Scalar & { return r_sums[z][y][i % MODES_X]; });
    });
    for_each_mode([&](int z, int y, int x) {
      if (DIM > 2 && y == 0) contract(to_nodes, [&](int i) -> Scalar & { return r_sums[z][i % MODES_Y][x]; });
    });
    for_each_mode([&](int z, int y, int x) {
      if (NUM_SLABS == 1 && z == 0) contract(to_nodes, [&](int i) -> Scalar & { return r_sums[i % SLAB][y][x]; });
    });
  }

  static FERROCEED_FN void write_slab(Scalar *s_item, unsigned slab, const Sums &r_sums) {
    for_each_mode([&](int z, int y, int x) {
      const unsigned last = slab * SLAB + z;
      if (last < MODES) s_item[last * Layout::stride(LAST_AXIS) + y * Layout::stride(1) + x] = r_sums[z][y][x];
    });
  }
};

}  // namespace ferroceed
