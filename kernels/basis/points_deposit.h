// From points to nodes. For each element and component, `lanes` threads take the points in turn, and
// shuffles then combine the lanes in a fixed order. Padding is never read.
#pragma once

#include "basis/cloud.h"
#include "stages/deposit.h"
#include "stages/load.h"
#include "stages/shared.h"

namespace ferroceed {

template <class Plan>
struct PointsDeposit {
  using Scalar = typename Plan::Scalar;
  using Layout = Box<Plan>;
  using Sum = Deposit<Plan, Plan::SLAB, Plan::SLAB_PER_WARP>;
  using Sums = typename Sum::Sums;
  using ToNodes = Contraction<Plan, /*TRANSPOSE=*/true, Structure::General>;
  static constexpr int DIM = Plan::DIM, NODES = power(Plan::P, DIM), PARTS = Sum::PARTS, NUM_SLABS = Sum::NUM_SLABS;

  struct Args {
    Cloud<Scalar> cloud;
    ToNodes to_nodes;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Group group(args.cloud, block_id());
    const PointsDeposit block{args.cloud, group, Role(args.cloud, group)};
    Sums r_sums = {};
    block.sum_points(r_sums);
    Sum::combine_lanes(r_sums, args.cloud.lanes);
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
      Sum::add_points(r_sums, role.slab, {s_x(role.elem, role.lane), s_values(role.elem * group.comps + role.comp, role.lane), slots, cloud.lanes});
      barrier();
      first_slot += lesser(remaining, cloud.slots_per_chunk);
    }
  }

  // The items take the place of the points in shared memory.
  FERROCEED_FN void change_to_nodes(Sums &r_sums, const ToNodes &to_nodes) const {
    if constexpr (Sum::AXES_IN_REGISTERS > 0) Sum::change_basis_in_registers(r_sums, to_nodes.matrix);
    if (role.lane == 0 && role.elem < group.elems) Sum::write_slab(s_items(role.comp) + role.elem * Plan::ITEM_STRIDE, role.slab, r_sums);
    barrier();
    if constexpr (Sum::AXES_IN_REGISTERS < DIM) change_basis<DIM - Sum::AXES_IN_REGISTERS>(to_nodes, s_items(0), group.elems * group.comps);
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

  // The launch sets how many items and points a block takes.
  FERROCEED_FN Scalar *s_items(unsigned comp) const { return Plan::Items::template take<Plan::ITEM_STRIDE>() + comp * group.elems * Plan::ITEM_STRIDE; }

  // Rows of `pitch` slots: of DIM coordinates for each element, then of PARTS values for each item.
  FERROCEED_FN Scalar *s_x(unsigned elem, unsigned slot) const { return Plan::Points::template take<DIM + PARTS>() + (elem * cloud.pitch + slot) * DIM; }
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
};

}  // namespace ferroceed
