// Values or gradients at points. A block holds the coefficients of a few elements in shared memory.
#pragma once

#include "basis/cloud.h"
#include "stages/evaluate.h"
#include "stages/load.h"
#include "stages/shared.h"

namespace ferroceed {

template <class Plan>
struct PointsEvaluate {
  using Scalar = typename Plan::Scalar;
  static constexpr int DIM = Plan::DIM, POINTS = Plan::POINTS, NODES = power(Plan::P, DIM), PARTS = Plan::GRAD ? DIM : 1;
  using AtPoints = Evaluation<Plan, POINTS>;

  struct Args {
    Cloud<Scalar> cloud;
    Contraction<Plan, /*TRANSPOSE=*/false, Structure::General> to_coefficients;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Cloud<Scalar> &cloud = args.cloud;
    const unsigned num_chunks = (cloud.slots - 1) / cloud.slots_per_chunk + 1;
    const Group group(cloud, block_id() / num_chunks);
    const unsigned elem = thread_id() / cloud.lanes, slot = block_id() % num_chunks * cloud.slots_per_chunk + thread_id() % cloud.lanes;
    const PointsEvaluate thread{cloud, group, elem, slot, (group.first_elem + elem) * cloud.slots + slot};
    Scalar r_x[POINTS][3] = {};

    thread.start_loading_nodes();
    thread.load_coordinates(r_x);
    finish_loading();
    change_basis<DIM>(args.to_coefficients, s_items(), group.elems * group.comps);
    if (thread.exists(0)) thread.store_results(AtPoints(r_x));
  }

  const Cloud<Scalar> &cloud;
  const Group &group;
  // An element's `lanes` threads take its slots in turn.
  const unsigned elem, slot;
  const Index first_point;

  // The launch sets how many items a block takes.
  static FERROCEED_FN Scalar *s_items() { return Plan::Items::template take<Plan::ITEM_STRIDE>(); }
  FERROCEED_FN bool exists(int point) const { return elem < group.elems && slot + point * cloud.lanes < static_cast<unsigned>(cloud.slots); }

  FERROCEED_FN void start_loading_nodes() const {
    FERROCEED_NO_UNROLL
    for (unsigned i = thread_id(); i < group.elems * NODES; i += Plan::THREADS) {
      Scalar *to = s_items() + Box<Plan>::place(i);
      const Scalar *from = cloud.in + group.first_item(cloud, 0) * NODES + i;
      FERROCEED_NO_UNROLL
      for (unsigned comp = 0; comp < group.comps; comp++, to += group.elems * Plan::ITEM_STRIDE, from += Index(cloud.num_elem) * NODES) {
        copy_async(to, from);
      }
    }
  }

  FERROCEED_FN void load_coordinates(Scalar (&r_x)[POINTS][3]) const {
    FERROCEED_UNROLL
    for (int point = 0; point < POINTS; point++) {
      FERROCEED_UNROLL
      for (int axis = 0; axis < DIM; axis++) {
        if (exists(point)) r_x[point][axis] = cloud.x[axis * cloud.array_size() + first_point + point * cloud.lanes];
      }
    }
  }

  FERROCEED_FN void store_results(const AtPoints &at_points) const {
    FERROCEED_NO_UNROLL
    for (unsigned comp = 0; comp < group.comps; comp++) {
      typename AtPoints::Sum r_sums[POINTS];
      at_points.sum_modes(r_sums, s_items() + (comp * group.elems + elem) * Plan::ITEM_STRIDE);
      FERROCEED_UNROLL
      for (int i = 0; i < POINTS * PARTS; i++) compute_now(Plan::GRAD ? r_sums[i / PARTS].slope[i % PARTS] : r_sums[i].value);
      FERROCEED_UNROLL
      for (int part = 0; part < PARTS; part++) {
        Scalar *to = cloud.out + (Index(part) * cloud.num_comp + group.first_comp + comp) * cloud.array_size() + first_point;
        FERROCEED_UNROLL
        for (int point = 0; point < POINTS; point++) {
          if (exists(point)) to[point * cloud.lanes] = Plan::GRAD ? r_sums[point].slope[part] : r_sums[point].value;
        }
      }
    }
  }
};

}  // namespace ferroceed
