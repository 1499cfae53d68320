// A batch of elements with arbitrary points, and how blocks share it out.
#pragma once

#include "stages/index.h"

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

}  // namespace ferroceed
