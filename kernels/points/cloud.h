// What the kernels for arbitrary points share. A field is a sum of products of Chebyshev polynomials,
// with Plan::Q modes an axis; the tensor contractions turn nodal values into their coefficients.
#pragma once

#include "tensor/box.h"
#include "tensor/contract.h"

namespace ferroceed {

// Mirrors `Cloud` in src/basis/points/mod.rs. Every element has `slots` places for points.
template <class Scalar>
struct Cloud {
  Global<const Scalar> x, in;
  Global<Scalar> out;
  Global<const int> counts;  // null when every slot holds a point
  int num_elem, num_comp, slots;
  int elems_per_block, comps_per_block, slots_per_chunk, lanes, pitch;

  FERROCEED_FN int count(Index elem) const { return counts ? counts[elem] : slots; }
  FERROCEED_FN Index array_size() const { return Index(num_elem) * slots; }
};

// The elements and components of one block.
struct Group {
  Index first_elem;
  unsigned first_comp, elems, comps;

  template <class Scalar>
  FERROCEED_FN Group(const Cloud<Scalar> &cloud, unsigned index) {
    const unsigned comp_groups = div_ceil(cloud.num_comp, cloud.comps_per_block);
    first_elem = Index(index / comp_groups) * cloud.elems_per_block;
    first_comp = index % comp_groups * cloud.comps_per_block;
    elems = static_cast<unsigned>(lesser<Index>(cloud.elems_per_block, cloud.num_elem - first_elem));
    comps = lesser<unsigned>(cloud.comps_per_block, cloud.num_comp - first_comp);
  }

  template <class Scalar>
  FERROCEED_FN Index first_item(const Cloud<Scalar> &cloud, unsigned comp) const {
    return Index(first_comp + comp) * cloud.num_elem + first_elem;
  }
};

// The first MODES Chebyshev polynomials at one point, and their slopes. T0 = 1, T0' = 0 and T1' = 1
// are known, so the sums below spend no product on them.
template <class Scalar, int MODES>
struct Chebyshev {
  Scalar value[MODES], slope[MODES];

  FERROCEED_FN void evaluate(Scalar x) {
    FERROCEED_UNROLL
    for (int n = 0; n < MODES; n++) {
      value[n] = n == 0 ? 1 : n == 1 ? x : 2 * x * value[n - 1] - value[n - 2];
      slope[n] = n < 2 ? n : n == 2 ? 4 * x : n == 3 ? 6 * value[n - 1] + 3 : 2 * x * slope[n - 1] + (2 * value[n - 1] - slope[n - 2]);
    }
  }

  // Terms of a sum over rising n. The first sets it.
  FERROCEED_FN void sum_value(Scalar &sum, int n, Scalar coefficient) const { sum = n == 0 ? coefficient : sum + coefficient * value[n]; }
  FERROCEED_FN void sum_slope(Scalar &sum, int n, Scalar coefficient) const {
    sum = n == 0 ? 0 : n == 1 ? coefficient : sum + coefficient * slope[n];
  }
};

// Between nodal values and coefficients, in place, for `count` items in shared memory. The
// transpose starts from the last axis, and may stop after NUM_AXES.
template <class Plan, int NUM_AXES = Plan::DIM, int STEP = 0>
FERROCEED_FN void change_basis(const Contraction<Plan, Structure::General> &contraction, typename Plan::Scalar *s_items, unsigned count) {
  using Layout = Box<Plan>;
  constexpr int AXIS = Plan::TRANSPOSE ? Plan::DIM - 1 - STEP : STEP;
  Layout::template for_each_line<AXIS>(count, [&](unsigned line) {
    const Line<typename Plan::Scalar, Layout::stride(AXIS)> in_place{s_items + Layout::template line_start<AXIS>(line)};
    contraction(in_place, in_place);
  });
  barrier();
  if constexpr (STEP + 1 < NUM_AXES) change_basis<Plan, NUM_AXES, STEP + 1>(contraction, s_items, count);
}

}  // namespace ferroceed
