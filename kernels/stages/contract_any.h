// A contraction of run-time size, between arrays that lie anywhere. A thread computes one value at a time.
#pragma once

#include "stages/index.h"

namespace ferroceed {

// `before` and `after` count the values along the faster and the slower axes.
struct AxisSizes {
  unsigned before, after;
  int in_1d, out_1d;
};

// `matrix` is out_1d x in_1d.
template <int THREADS, class Scalar>
FERROCEED_FN void contract_any(const Scalar *matrix, AxisSizes sizes, const Scalar *from, Scalar *to, bool add) {
  const auto [before, after, in_1d, out_1d] = sizes;
  for (unsigned i = thread_id(); i < before * out_1d * after; i += THREADS) {
    const Scalar *row = matrix + Index(i / before % out_1d) * in_1d;
    const Scalar *line = from + i / before / out_1d * in_1d * before + i % before;
    Scalar sum = 0;
    for (int k = 0; k < in_1d; k++) sum += row[k] * line[k * before];
    to[i] = add ? to[i] + sum : sum;
  }
  barrier();
}

}  // namespace ferroceed
