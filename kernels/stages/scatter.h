// The scatter that a plan has chosen for an output.
#pragma once

#include "stages/patch.h"
#include "stages/seam.h"

namespace ferroceed {

// Mirrors `Merging` in src/operator/plan/mod.rs.
enum class Merging { None, Seams, Patches };

template <class Port, class Way>
struct WithoutTables : Way {
  FERROCEED_FN void start(const Link<typename Port::Scalar> &, Consecutive) {}
  FERROCEED_FN void start_loading_tables(const Link<typename Port::Scalar> &, Consecutive) {}
};

template <class Port, Merging = Port::MERGING>
struct ScatterOf : WithoutTables<Port, Transfer<Port>> {};

template <class Port>
struct ScatterOf<Port, Merging::Seams> : WithoutTables<Port, SeamScatter<Port>> {};

template <class Port>
struct ScatterOf<Port, Merging::Patches> : PatchScatter<Port> {};

template <class Port>
using Scatter = ScatterOf<Port>;

}  // namespace ferroceed
