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
  using Sums = Scalar[SLAB][MODES_Y][MODES_X];

  struct Args {
    Cloud<Scalar> cloud;
    Contraction<Plan, Structure::General> to_nodes;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Cloud<Scalar> &cloud = args.cloud;
    const Group group(cloud, block_id());
    const PointsDeposit block{cloud, group};

    const unsigned lane = thread_id() % cloud.lanes, slab = thread_id() / cloud.lanes % NUM_SLABS, item = thread_id() / cloud.lanes / NUM_SLABS;
    const unsigned elem = item / group.comps;
    const int count = elem < group.elems ? cloud.count(group.first_elem + elem) : 0;
    Sums r_sums = {};

    for (int remaining = block.slots_in_use(), first_slot = 0; remaining > 0; remaining -= cloud.slots_per_chunk) {
      block.start_loading_points(first_slot);
      finish_loading();
      const int end = lesser(cloud.slots_per_chunk, count - first_slot);
      FERROCEED_NO_UNROLL
      for (int slot = lane; slot < end; slot += cloud.lanes) block.add_point(r_sums, slab, block.s_x(elem) + slot, block.s_values(item) + slot);
      barrier();
      first_slot += lesser(remaining, cloud.slots_per_chunk);
    }

    // The coefficients take the place of the points.
    Scalar *s_items = shared_memory<Scalar>();
    combine_lanes(r_sums, cloud.lanes);
    if constexpr (AXES_IN_REGISTERS > 0) change_basis_in_registers(r_sums, args.to_nodes.matrix);
    if (lane == 0 && elem < group.elems) write_slab(s_items + item * Plan::ITEM_STRIDE, slab, r_sums);
    barrier();
    if constexpr (AXES_IN_REGISTERS < DIM) change_basis<Plan, DIM - AXES_IN_REGISTERS>(args.to_nodes, s_items, group.elems * group.comps);
    block.store_nodes(s_items);
  }

  const Cloud<Scalar> &cloud;
  const Group &group;

  // Rows of `pitch` slots: DIM for each element, then PARTS for each item.
  FERROCEED_FN unsigned axis_stride() const { return group.elems * cloud.pitch; }
  FERROCEED_FN unsigned part_stride() const { return group.comps * axis_stride(); }
  FERROCEED_FN Scalar *s_x(unsigned elem) const { return shared_memory<Scalar>() + elem * cloud.pitch; }
  FERROCEED_FN Scalar *s_values(unsigned item) const { return s_x(DIM * group.elems + item); }

  FERROCEED_FN int slots_in_use() const {
    if (!cloud.counts || cloud.slots <= 2 * cloud.slots_per_chunk) return cloud.slots;
    int most = 0;
    for (unsigned elem = 0; elem < group.elems; elem++) most = greater(most, cloud.count(group.first_elem + elem));
    return most;
  }

  FERROCEED_FN void start_loading_points(int first_slot) const {
    const unsigned chunk = cloud.slots_per_chunk;
    const Index array_size = cloud.array_size();
    FERROCEED_NO_UNROLL
    for (unsigned i = thread_id(); i < group.elems * chunk; i += Plan::THREADS) {
      const unsigned elem = i / chunk, slot = i % chunk;
      if (static_cast<int>(slot) >= cloud.count(group.first_elem + elem) - first_slot) continue;
      const Index point = (group.first_elem + elem) * cloud.slots + first_slot + slot;
      FERROCEED_UNROLL
      for (int axis = 0; axis < DIM; axis++) copy_async(s_x(elem) + axis * axis_stride() + slot, cloud.x + axis * array_size + point);
      Scalar *to = s_values(elem * group.comps) + slot;
      const Scalar *from = cloud.in + group.first_comp * array_size + point;
      FERROCEED_NO_UNROLL
      for (unsigned comp = 0; comp < group.comps; comp++, to += cloud.pitch, from += array_size) {
        FERROCEED_UNROLL
        for (int part = 0; part < PARTS; part++) copy_async(to + part * part_stride(), from + part * (cloud.num_comp * array_size));
      }
    }
  }

  // Entry `index` of a slab, by selection: a run-time index would put the array in local memory.
  static FERROCEED_FN Scalar in_slab(const Scalar (&modes)[MODES], unsigned slab, int index) {
    Scalar chosen = modes[index];
    FERROCEED_UNROLL
    for (int other = 1; other * SLAB + index < MODES; other++) chosen = slab == static_cast<unsigned>(other) ? modes[other * SLAB + index] : chosen;
    return chosen;
  }

  FERROCEED_FN void add_point(Sums &r_sums, unsigned slab, const Scalar *s_point, const Scalar *s_value) const {
    Chebyshev<Scalar, MODES> along_last;
    Chebyshev<Scalar, MODES_X> along_x;
    Chebyshev<Scalar, MODES_Y> along_y;
    along_last.evaluate(s_point[LAST_AXIS * axis_stride()]);
    along_x.evaluate(DIM > 1 ? s_point[0] : 0);
    along_y.evaluate(DIM > 2 ? s_point[axis_stride()] : 0);
    const Scalar u_last = s_value[(PARTS - 1) * part_stride()];
    const Scalar u_x = PARTS > 1 ? s_value[0] : 0, u_y = PARTS > 2 ? s_value[part_stride()] : 0;

    FERROCEED_UNROLL
    for (int z = 0; z < SLAB; z++) {
      const Scalar value = in_slab(along_last.value, slab, z);
      const Scalar plane = u_last * (Plan::GRAD ? in_slab(along_last.slope, slab, z) : value);
      FERROCEED_UNROLL
      for (int y = 0; y < MODES_Y; y++) {
        Scalar row = plane * along_y.value[y];
        if (PARTS > 2 && y > 0) row += u_y * value * along_y.slope[y];
        const Scalar row_slope = u_x * value * along_y.value[y];
        FERROCEED_UNROLL
        for (int x = 0; x < MODES_X; x++) {
          r_sums[z][y][x] += row * along_x.value[x];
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

  FERROCEED_FN void store_nodes(const Scalar *s_items) const {
    FERROCEED_NO_UNROLL
    for (unsigned i = thread_id(); i < group.elems * NODES; i += Plan::THREADS) {
      const Scalar *from = s_items + i / NODES * group.comps * Plan::ITEM_STRIDE + Layout::place(i % NODES);
      Scalar *to = cloud.out + group.first_item(cloud, 0) * NODES + i;
      FERROCEED_NO_UNROLL
      for (unsigned comp = 0; comp < group.comps; comp++, from += Plan::ITEM_STRIDE, to += Index(cloud.num_elem) * NODES) {
        *to = Plan::ADD ? *to + *from : *from;
      }
    }
  }
};

}  // namespace ferroceed
