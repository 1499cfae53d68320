// A small matrix times rows in shared memory. Each thread multiplies whole rows, in place.
#pragma once

#include "stages/matrix.h"

namespace ferroceed {

template <class Scalar, int THREADS, int ITEMS, int STRIDE, class Buffer>
struct RowProduct {
  static FERROCEED_FN Scalar *s_rows() { return Buffer::template take<ITEMS * STRIDE>(); }

  template <int OUT, int IN>
  static FERROCEED_FN void multiply(const Matrix<Scalar, OUT, IN, Structure::General> &matrix, unsigned count) {
    FERROCEED_UNROLL
    for (int base = 0; base < ITEMS; base += THREADS) {
      const unsigned item = base + thread_id();
      if (item >= count) break;
      const Line<Scalar, 1> row{s_rows() + item * STRIDE};
      Scalar r_item[IN];
      row.read(r_item);
      matrix.apply(r_item, row);
    }
    barrier();
  }
};

}  // namespace ferroceed
