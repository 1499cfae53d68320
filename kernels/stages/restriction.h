// Between an element's nodes and a global vector.
//
// A port is where an operator meets a vector: one restriction, at most one basis, and all the fields that
// share those. Its type gives SIZE nodes an element, COMPS components, and the constants used below.
#pragma once

#include "stages/index.h"

namespace ferroceed {

// These two mirror src/operator/restriction.rs.
enum class Placement { Strided, Offsets, Points };
enum class Orientation { None, Signs, Tridiagonal, UnsignedTridiagonal };

// A port's run-time half. Mirrors `Link` in src/operator/arguments.rs.
template <class Scalar>
struct Link {
  Global<Scalar> vector;
  Global<const int> offsets;
  Global<const unsigned char> orientations;
  Global<const Scalar> table;  // matrices or weights
  Global<const unsigned> patches;
  Index node_stride, comp_stride, elem_stride;
  Index adds;  // or else an output with no offsets is simply stored
};

// elem * SIZE + index is base + local. Where a block has one base, an address costs its threads one instruction.
struct Node {
  Index elem, base;
  unsigned index, local = 0;

  FERROCEED_FN Index flat() const { return base + local; }

  // Its entries in a table that has so many for each node.
  template <int EACH, class Entry>
  FERROCEED_FN const Entry *in(const Entry *table) const {
    return settled(table + base * EACH) + Index(local) * EACH;
  }
};

// A block's elements, one after another.
struct Consecutive {
  Index first;
  unsigned count;

  // `local` counts the nodes of these elements.
  template <int SIZE>
  FERROCEED_FN Node node(unsigned local) const {
    // Large elements may be too long for `quotient`.
    if constexpr (SIZE > 1024) return {first + local / SIZE, first * SIZE, local % SIZE, local};
    else return {first + quotient<SIZE>(local), first * SIZE, remainder_of<SIZE>(local), local};
  }
};

// What is looked up for a node before its value can move. The factors are those of the node before, itself and the next.
struct Route {
  int offset, neighbours[2], factors[3];
};

template <class Port>
struct Restriction {
  using Scalar = typename Port::Scalar;
  static constexpr bool IS_TRIDIAGONAL = Port::ORIENTATION >= Orientation::Tridiagonal;
  static constexpr int ORIENTATION_BYTES = IS_TRIDIAGONAL ? 3 : 1;

  const Link<Scalar> &link;

  // Points may be in order in one step and not in the next, so only the link tells.
  FERROCEED_FN bool has_offsets() const {
    if constexpr (Port::PLACEMENT == Placement::Points) return static_cast<const int *>(link.offsets) != nullptr;
    else return Port::PLACEMENT == Placement::Offsets;
  }

  FERROCEED_FN const int *offset_of(Node node) const { return node.in<1, int>(link.offsets); }
  FERROCEED_FN const unsigned char *orientation_of(Node node) const { return node.in<ORIENTATION_BYTES, unsigned char>(link.orientations); }

  // With COLUMN, the factors are those of the transpose. A patch wants no OFFSET: its link has its own nodes' instead.
  template <bool COLUMN, bool OFFSET = true>
  FERROCEED_FN Route route(Node node) const {
    Route route = {};
    if constexpr (OFFSET && Port::PLACEMENT != Placement::Strided) route.offset = has_offsets() ? load_constant(offset_of(node)) : static_cast<int>(node.flat());
    if constexpr (Port::ORIENTATION == Orientation::Signs) route.factors[1] = load_constant(orientation_of(node));
    if constexpr (IS_TRIDIAGONAL) {
      const unsigned char *diagonal = orientation_of(node) + 1;
      route.factors[1] = load_constant(diagonal);
      FERROCEED_UNROLL
      for (int step = -1; step <= 1; step += 2) {
        if (node.index + step >= Port::SIZE) continue;
        route.factors[1 + step] = load_constant(diagonal + (COLUMN ? 2 * step : step));
        if constexpr (!COLUMN) route.neighbours[step > 0] = load_constant(offset_of(node) + step);
      }
    }
    return route;
  }

  // A stride is a constant where the plan could promise it.
  FERROCEED_FN Scalar *address(Node node, int offset, unsigned comp) const {
    const Index node_stride = Port::NODE_STRIDE ? Port::NODE_STRIDE : link.node_stride;
    Scalar *start = link.vector + comp * (Port::IS_INTERLACED ? 1 : link.comp_stride);
    if constexpr (Port::PLACEMENT == Placement::Offsets) return start + offset;
    else if constexpr (Port::PLACEMENT == Placement::Points) return start + Index(offset) * Port::COMPS;
    else if constexpr (Port::IS_PACKED) return start + node.flat() * node_stride;
    else return start + node.elem * link.elem_stride + node.index * node_stride;
  }

  // `value(step)` belongs to the node that many places on, and is asked for only if it counts.
  template <class Value>
  static FERROCEED_FN Scalar orient(const Route &route, Value value) {
    const Scalar own = value(0);
    if constexpr (!IS_TRIDIAGONAL) {
      return route.factors[1] ? -own : own;
    } else {
      const Scalar before = route.factors[0] ? value(-1) : 0, after = route.factors[2] ? value(1) : 0;
      return factor(route, 1) * own + factor(route, 0) * before + factor(route, 2) * after;
    }
  }

  template <bool ONCE = false>
  FERROCEED_FN Scalar read(Node node, const Route &route, unsigned comp) const {
    return orient(route, [&](int step) {
      const Scalar *from = address(node, step ? route.neighbours[step > 0] : route.offset, comp);
      return ONCE ? load_once(from) : *from;
    });
  }

  FERROCEED_FN void write(Node node, int offset, unsigned comp, Scalar value) const {
    Scalar *to = address(node, offset, comp);
    if (Port::PLACEMENT == Placement::Offsets || (!Port::IS_STAGED && link.adds)) atomic_add(to, value);
    else *to = value;
  }

  // The transpose of `read`, for a thread that does not know its neighbours' values.
  FERROCEED_FN void spread(Node node, const Route &route, unsigned comp, Scalar value) const {
    if constexpr (!IS_TRIDIAGONAL) {
      write(node, route.offset, comp, orient(route, [&](int) { return value; }));
    } else {
      FERROCEED_UNROLL
      for (int i = 0; i < 3; i++) {
        if (route.factors[i]) atomic_add(address(node, i == 1 ? route.offset : route.neighbours[i / 2], comp), factor(route, i) * value);
      }
    }
  }

  // Asks the cache for the offsets of `length` nodes, or for their values where those lie in runs.
  FERROCEED_FN void prefetch_from(Node node, unsigned length) const {
    if (has_offsets()) {
      if (thread_id() == 0) prefetch(offset_of(node), length * sizeof(int));
      if (Port::ORIENTATION != Orientation::None && thread_id() == 0) prefetch(orientation_of(node), ORIENTATION_BYTES * length);
    } else if constexpr (Port::IS_PACKED && Port::NODE_STRIDE > 0) {
      const unsigned bytes = length * Port::NODE_STRIDE * sizeof(Scalar);
      if (thread_id() < (Port::IS_INTERLACED ? 1 : Port::COMPS)) prefetch(address(node, 0, thread_id()), bytes);
    } else if constexpr (Port::PLACEMENT == Placement::Points) {
      if (thread_id() == 0) prefetch(address(node, static_cast<int>(node.flat()), 0), length * Port::COMPS * sizeof(Scalar));
    }
  }

 private:
  static FERROCEED_FN Scalar factor(const Route &route, int i) {
    const int entry = static_cast<signed char>(route.factors[i]);
    return static_cast<Scalar>(Port::ORIENTATION == Orientation::UnsignedTridiagonal ? greater(entry, -entry) : entry);
  }
};

}  // namespace ferroceed
