// Arbitrary points for a basis of any size: slow, with no shared memory. One thread computes one
// output, straight from the 1D basis functions.
#pragma once

#include "basis/cloud.h"
#include "stages/chebyshev.h"

namespace ferroceed {

template <class Plan>
struct PointsGeneral {
  using Scalar = typename Plan::Scalar;
  static constexpr int DIM = Plan::DIM, P = Plan::P, NODES = power(P, DIM), PARTS = Plan::GRAD ? DIM : 1;

  struct Args {
    Cloud<Scalar> cloud;
    const Scalar *coefficients;  // Plan::Q Chebyshev modes by P basis functions
  };

  static FERROCEED_FN void run(const Args &args) {
    const Cloud<Scalar> &cloud = args.cloud;
    const Index total = Index(cloud.num_comp) * (Plan::TRANSPOSE ? Index(cloud.num_elem) * NODES : PARTS * cloud.array_size());
    for (Index i = Index(block_id()) * Plan::THREADS + thread_id(); i < total; i += Index(num_blocks()) * Plan::THREADS) {
      const Scalar sum = Plan::TRANSPOSE ? at_node(args, i) : at_point(args, i);
      cloud.out[i] = Plan::ADD ? cloud.out[i] + sum : sum;
    }
  }

  // Basis function `node` along `axis` at a point, or its slope if that is the part's axis.
  static FERROCEED_FN Scalar factor(const Args &args, int node, int axis, int part, Index point) {
    return sum_series<Plan::Q, P>(args.coefficients + node, args.cloud.x[axis * args.cloud.array_size() + point], Plan::GRAD && axis == part);
  }

  static FERROCEED_FN Scalar at_point(const Args &args, Index index) {
    const Cloud<Scalar> &cloud = args.cloud;
    const Index point = index % cloud.array_size(), array = index / cloud.array_size();
    Scalar factors[DIM][P];
    FERROCEED_NO_UNROLL
    for (int i = 0; i < DIM * P; i++) factors[i / P][i % P] = factor(args, i % P, i / P, static_cast<int>(array / cloud.num_comp), point);

    const Scalar *nodes = cloud.in + (array % cloud.num_comp * cloud.num_elem + point / cloud.slots) * NODES;
    Scalar sum = 0;
    FERROCEED_NO_UNROLL
    for (int row = 0; row < NODES / P; row++) {
      Scalar term = 0;
      for (int x = 0; x < P; x++) term += nodes[row * P + x] * factors[0][x];
      for (int axis = 1, rest = row; axis < DIM; axis++, rest /= P) term *= factors[axis][rest % P];
      sum += term;
    }
    return sum;
  }

  static FERROCEED_FN Scalar at_node(const Args &args, Index index) {
    const Cloud<Scalar> &cloud = args.cloud;
    const Index elem = index / NODES % cloud.num_elem, comp = index / NODES / cloud.num_elem;
    Scalar sum = 0;
    for (Index point = elem * cloud.slots, end = point + cloud.count(elem); point < end; point++) {
      for (int part = 0; part < PARTS; part++) {
        Scalar term = cloud.in[(Index(part) * cloud.num_comp + comp) * cloud.array_size() + point];
        for (int axis = 0, rest = index % NODES; axis < DIM; axis++, rest /= P) term *= factor(args, rest % P, axis, part, point);
        sum += term;
      }
    }
    return sum;
  }
};

}  // namespace ferroceed
