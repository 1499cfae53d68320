// Lists of types and of numbers, as a plan gives them.
#pragma once

#include "stages/index.h"

namespace ferroceed {

template <class... Members>
struct List {
  static constexpr int COUNT = sizeof...(Members);

  template <class Visit>
  static FERROCEED_FN void each([[maybe_unused]] Visit visit) {
    (visit(Members{}), ...);
  }
};

template <int... MEMBERS>
struct Numbers {
  static constexpr int COUNT = sizeof...(MEMBERS);

  template <class Visit>
  static FERROCEED_FN void each([[maybe_unused]] Visit visit) {
    (visit(MEMBERS), ...);
  }
};

// One State<Member> for each member of a list.
template <template <class> class State, class Members>
struct StateOfEach;

template <template <class> class State, class... Members>
struct StateOfEach<State, List<Members...>> : State<Members>... {
  template <class Member>
  FERROCEED_FN State<Member> &operator[](Member) {
    return *this;
  }
};

}  // namespace ferroceed
