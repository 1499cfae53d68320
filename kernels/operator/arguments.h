// What every fused kernel is given, and its ports that have no basis.
#pragma once

#include "stages/clear_ahead.h"
#include "stages/qfunction.h"
#include "stages/restriction.h"

namespace ferroceed {

// Mirrors src/operator/arguments.rs.
template <class Plan>
struct OperatorArgs {
  using Scalar = typename Plan::Scalar;

  Call call;
  Index num_elem;
  Index lookahead;  // in elements; see `prefetch_later`
  Global<const int> schedule;
  Clearing<Scalar> clearing;
  Link<Scalar> links[Plan::NUM_LINKS];
  Scalar matrices[greater(Plan::MATRIX_VALUES, 2)];

  template <class Port>
  FERROCEED_FN const Link<Scalar> &operator[](Port) const {
    return links[Port::LINK];
  }

  // By value, unless they would overflow the cache that arguments are read through.
  template <class Matrices, class Port>
  FERROCEED_FN const Matrices &matrices_of(Port port) const {
    if constexpr (Plan::MATRIX_VALUES > 0) return *reinterpret_cast<const Matrices *>(matrices + Port::FIRST_MATRIX_VALUE);
    else return *reinterpret_cast<const Matrices *>(static_cast<const Scalar *>((*this)[port].table));
  }

  FERROCEED_FN Consecutive elements_of_block() const {
    const Index first = Index(ClearAhead<Plan>{clearing}.element_block()) * Plan::ELEMS;
    return {first, static_cast<unsigned>(lesser<Index>(Plan::ELEMS, num_elem - first))};
  }

  // Weights, and inputs that are given at the points.
  template <bool ONCE = false>
  FERROCEED_FN void load_direct(Point<Plan> &point, [[maybe_unused]] Node node) const {
    Plan::Weights::each([&](auto port) { point.template set<decltype(port)>(0, load_constant((*this)[port].table + node.index)); });
    Plan::DirectInputs::each([&](auto port) {
      using Port = decltype(port);
      const Restriction<Port> restriction{(*this)[port]};
      const Route route = restriction.template route<false>(node);
      FERROCEED_UNROLL
      for (int comp = 0; comp < Port::COMPS; comp++) point.template set<Port>(comp, restriction.template read<ONCE>(node, route, comp));
    });
  }

  FERROCEED_FN void store_direct(const Point<Plan> &point, [[maybe_unused]] Node node) const {
    Plan::DirectOutputs::each([&](auto port) {
      using Port = decltype(port);
      const Restriction<Port> restriction{(*this)[port]};
      const Route route = restriction.template route<false>(node);
      FERROCEED_UNROLL
      for (int comp = 0; comp < Port::COMPS; comp++) restriction.spread(node, route, comp, point.template get<Port>(comp));
    });
  }

  FERROCEED_FN void prefetch_direct([[maybe_unused]] Node node, [[maybe_unused]] unsigned length) const {
    Plan::DirectInputs::each([&](auto port) { Restriction<decltype(port)>{(*this)[port]}.prefetch_from(node, length); });
  }

  // The offsets of a block that starts a little later, whose gather then waits for the cache alone.
  FERROCEED_FN void prefetch_later(Consecutive elements) const {
    const Consecutive later{elements.first + lookahead, Plan::ELEMS};
    if (later.first + Plan::ELEMS > num_elem) return;
    Plan::Inputs::each([&](auto port) {
      using Port = decltype(port);
      Restriction<Port>{(*this)[port]}.prefetch_from(later.node<Port::SIZE>(0), Plan::ELEMS * Port::SIZE);
    });
  }
};

}  // namespace ferroceed
