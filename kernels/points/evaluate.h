// Values or gradients at points. A block holds the coefficients of a few elements in shared memory.
// A thread takes POINTS points of one element, so that each coefficient it reads serves them all.
#pragma once

#include "points/cloud.h"

namespace ferroceed {

template <class Plan>
struct PointsEvaluate {
  using Scalar = typename Plan::Scalar;
  using Layout = Box<Plan>;
  static constexpr int DIM = Plan::DIM, MODES = Plan::Q, POINTS = Plan::POINTS, NODES = power(Plan::P, DIM);
  static constexpr int MODES_Y = DIM > 1 ? MODES : 1, MODES_Z = DIM > 2 ? MODES : 1, PARTS = Plan::GRAD ? DIM : 1;
  using Polynomials = Chebyshev<Scalar, MODES>[POINTS][3];

  struct Args {
    Cloud<Scalar> cloud;
    Contraction<Plan, Structure::General> to_coefficients;
  };

  static FERROCEED_FN void run(const Args &args) {
    const Cloud<Scalar> &cloud = args.cloud;
    Scalar *s_items = shared_memory<Scalar>();
    const unsigned num_chunks = (cloud.slots - 1) / cloud.slots_per_chunk + 1;
    const Group group(cloud, block_id() / num_chunks);

    // An element's `lanes` threads take its slots in turn.
    const unsigned elem = thread_id() / cloud.lanes, slot = block_id() % num_chunks * cloud.slots_per_chunk + thread_id() % cloud.lanes;
    const Index first_point = (group.first_elem + elem) * cloud.slots + slot;
    const auto exists = [&](int point) { return elem < group.elems && slot + point * cloud.lanes < static_cast<unsigned>(cloud.slots); };

    start_loading_nodes(cloud, group, s_items);
    Scalar r_x[POINTS][3] = {};
    FERROCEED_UNROLL
    for (int point = 0; point < POINTS; point++) {
      FERROCEED_UNROLL
      for (int axis = 0; axis < DIM; axis++) {
        if (exists(point)) r_x[point][axis] = cloud.x[axis * cloud.array_size() + first_point + point * cloud.lanes];
      }
    }
    finish_loading();
    change_basis<Plan>(args.to_coefficients, s_items, group.elems * group.comps);
    if (!exists(0)) return;

    Polynomials r_polynomials;
    FERROCEED_UNROLL
    for (int point = 0; point < POINTS; point++) {
      FERROCEED_UNROLL
      for (int axis = 0; axis < 3; axis++) r_polynomials[point][axis].evaluate(r_x[point][axis]);
    }
    FERROCEED_NO_UNROLL
    for (unsigned comp = 0; comp < group.comps; comp++) {
      Sum r_sums[POINTS];
      sum_modes(r_sums, s_items + (comp * group.elems + elem) * Plan::ITEM_STRIDE, r_polynomials);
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

  static FERROCEED_FN void start_loading_nodes(const Cloud<Scalar> &cloud, const Group &group, Scalar *s_items) {
    FERROCEED_NO_UNROLL
    for (unsigned i = thread_id(); i < group.elems * NODES; i += Plan::THREADS) {
      Scalar *to = s_items + Layout::place(i);
      const Scalar *from = cloud.in + group.first_item(cloud, 0) * NODES + i;
      FERROCEED_NO_UNROLL
      for (unsigned comp = 0; comp < group.comps; comp++, to += group.elems * Plan::ITEM_STRIDE, from += Index(cloud.num_elem) * NODES) {
        copy_async(to, from);
      }
    }
  }

  // A sum over the first few axes, with its slopes along them. The compiler drops what goes unused.
  struct Sum {
    Scalar value = 0, slope[3] = {};

    template <int AXIS>
    FERROCEED_FN void add(int mode, const Sum &inner, const Chebyshev<Scalar, MODES> &polynomials) {
      polynomials.sum_value(value, mode, inner.value);
      FERROCEED_UNROLL
      for (int axis = 0; axis < AXIS; axis++) polynomials.sum_value(slope[axis], mode, inner.slope[axis]);
      polynomials.sum_slope(slope[AXIS], mode, inner.value);
    }
  };

  static FERROCEED_FN void sum_modes(Sum (&r_sums)[POINTS], const Scalar *s_coefficients, const Polynomials &r_polynomials) {
    FERROCEED_UNROLL
    for (int z = 0; z < MODES_Z; z++) {
      Sum r_plane[POINTS];
      FERROCEED_UNROLL
      for (int y = 0; y < MODES_Y; y++) {
        Sum r_row[POINTS];
        FERROCEED_UNROLL
        for (int x = 0; x < MODES; x++) {
          const Sum coefficient{s_coefficients[z * Layout::stride(2) + y * Layout::stride(1) + x]};
          FERROCEED_UNROLL
          for (int point = 0; point < POINTS; point++) r_row[point].template add<0>(x, coefficient, r_polynomials[point][0]);
        }
        FERROCEED_UNROLL
        for (int point = 0; point < POINTS; point++) r_plane[point].template add<1>(y, r_row[point], r_polynomials[point][1]);
      }
      FERROCEED_UNROLL
      for (int point = 0; point < POINTS; point++) r_sums[point].template add<2>(z, r_plane[point], r_polynomials[point][2]);
    }
  }
};

}  // namespace ferroceed
