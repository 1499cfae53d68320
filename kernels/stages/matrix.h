// A small matrix applied to a line held in registers. Fully unrolled, every thread reads the same
// entry at the same time, which costs nothing when the matrix is a kernel argument.
#pragma once

#include "stages/index.h"

namespace ferroceed {

// Mirrors `Structure` in src/element/structure.rs, which also packs the entries.
enum class Structure {
  General,
  Identity,
  Even,  // unchanged when both rows and columns are reversed
  Odd,   // negated by that
};

template <class Scalar, int ROWS, int COLUMNS, Structure STRUCTURE, bool IS_ARGUMENT = true>
struct Matrix {
  static constexpr bool IS_FOLDED = STRUCTURE == Structure::Even || STRUCTURE == Structure::Odd;
  static constexpr int STORED_ROWS = STRUCTURE == Structure::Identity ? 1 : IS_FOLDED ? (ROWS + 1) / 2 : ROWS;

  Scalar entries[STORED_ROWS][COLUMNS];

  // Calls emit(row, value) once for each row of the product.
  template <class Emit>
  FERROCEED_FN void apply(const Scalar (&in)[COLUMNS], Emit emit) const {
    const Matrix &self = at_hand();
    if constexpr (IS_FOLDED) {
      self.apply_folded(in, emit);
    } else {
      FERROCEED_UNROLL
      for (int row = 0; row < ROWS; row++) {
        if constexpr (STRUCTURE == Structure::Identity) emit(row, in[row]);
        else emit(row, self.template dot<0, COLUMNS>(row, in));
      }
    }
  }

 private:
  FERROCEED_FN const Matrix &at_hand() const {
    if constexpr (IS_ARGUMENT) return reread(*this);
    else return *this;
  }

  template <int BEGIN, int END>
  FERROCEED_FN Scalar dot(int row, const Scalar (&in)[COLUMNS]) const {
    Scalar sum = entries[row][BEGIN] * in[BEGIN];
    FERROCEED_UNROLL
    for (int column = BEGIN + 1; column < END; column++) sum += entries[row][column] * in[column];
    compute_now(sum);
    return sum;
  }

  // Half the products: the left of a stored row acts on sums of mirrored inputs and the right on
  // their differences, and together they give two mirrored outputs.
  template <class Emit>
  FERROCEED_FN void apply_folded(const Scalar (&in)[COLUMNS], Emit emit) const {
    constexpr int HALF = (COLUMNS + 1) / 2;
    Scalar folded[COLUMNS];
    FERROCEED_UNROLL
    for (int i = 0; i < COLUMNS; i++) {
      const int mirror = COLUMNS - 1 - i;
      folded[i] = i < mirror ? in[i] + in[mirror] : i > mirror ? in[mirror] - in[i] : in[i];
    }
    FERROCEED_UNROLL
    for (int row = 0; row < STORED_ROWS; row++) {
      const Scalar even = dot<0, HALF>(row, folded), odd = dot<HALF, COLUMNS>(row, folded);
      if (row == ROWS - 1 - row) {
        emit(row, STRUCTURE == Structure::Even ? even : odd);
      } else {
        emit(row, even + odd);
        emit(ROWS - 1 - row, STRUCTURE == Structure::Even ? even - odd : odd - even);
      }
    }
  }
};

// LENGTH values, STRIDE apart, in shared or global memory.
template <class Scalar, int STRIDE>
struct Line {
  Scalar *start;

  template <class Value, int LENGTH>
  FERROCEED_FN void read(Value (&values)[LENGTH]) const {
    FERROCEED_UNROLL
    for (int i = 0; i < LENGTH; i++) values[i] = start[i * STRIDE];
  }
  FERROCEED_FN void operator()(int i, Scalar value) const { start[i * STRIDE] = value; }
};

}  // namespace ferroceed
