// A unit is one warp-wide product, C += A B. A is ROWS items by DEPTH inputs, and B is DEPTH inputs
// by COLUMNS outputs. Each lane holds a few entries of each; the functions say which. Its entries
// of C come row by row, LANE_COLUMNS neighbours in each.
// Matrix instructions work in doubles, so floats are widened as they are read, and narrowed as they are written.
// Mirrors `MatrixUnit` in src/device/limits.rs.
#pragma once

#include "stages/index.h"

namespace ferroceed {

struct Entry {
  unsigned row, column;
};

// Plain arithmetic, for any device and precision: one product a lane.
struct ScalarUnit {
  static constexpr int ROWS = WARP_SIZE / 4, COLUMNS = 4, DEPTH = 1;
  static constexpr int NUM_A = 1, NUM_B = 1, NUM_C = 1, LANE_COLUMNS = 1;

  static FERROCEED_FN Entry a_entry(unsigned lane, int) { return {lane / 4, 0}; }
  static FERROCEED_FN Entry b_entry(unsigned lane, int) { return {0, lane % 4}; }
  static FERROCEED_FN Entry c_entry(unsigned lane, int) { return {lane / 4, lane % 4}; }

  template <class Scalar>
  static FERROCEED_FN void multiply(Scalar (&c)[1], const Scalar (&a)[1], const Scalar (&b)[1]) {
    c[0] += a[0] * b[0];
  }
};

// NVIDIA's FP64 tensor cores, with the fragments that the PTX manual gives for mma.sync.
template <int M>
struct MmaUnit {
  static constexpr int ROWS = M, COLUMNS = 8, DEPTH = 4;
  static constexpr int NUM_A = M / 8, NUM_B = 1, NUM_C = M / 4, LANE_COLUMNS = 2;

  static FERROCEED_FN Entry a_entry(unsigned lane, int i) { return {lane / 4 + i * 8, lane % 4}; }
  static FERROCEED_FN Entry b_entry(unsigned lane, int) { return {lane % 4, lane / 4}; }
  static FERROCEED_FN Entry c_entry(unsigned lane, int i) { return {lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2}; }

  template <class Scalar>
  static FERROCEED_FN void multiply(Scalar (&c)[NUM_C], const Scalar (&a)[NUM_A], const Scalar (&b)[NUM_B]) {
    if constexpr (M == 8) mma_8x8x4(c, a, b);
    else mma_16x8x4(c, a, b);
  }
};

// AMD's FP64 matrix cores, with the layout that its Matrix Instruction Calculator gives for CDNA 2
// and 3. The FP32 instruction of this shape lays out C differently.
struct MfmaUnit {
  static constexpr int ROWS = 16, COLUMNS = 16, DEPTH = 4;
  static constexpr int NUM_A = 1, NUM_B = 1, NUM_C = 4, LANE_COLUMNS = 1;

  static FERROCEED_FN Entry a_entry(unsigned lane, int) { return {lane % 16, lane / 16}; }
  static FERROCEED_FN Entry b_entry(unsigned lane, int) { return {lane / 16, lane % 16}; }
  static FERROCEED_FN Entry c_entry(unsigned lane, int i) { return {lane / 16 + 4 * i, lane % 16}; }

  template <class Scalar>
  static FERROCEED_FN void multiply(Scalar (&c)[NUM_C], const Scalar (&a)[NUM_A], const Scalar (&b)[NUM_B]) {
    mfma_16x16x4(c, a, b);
  }
};

// A lane's share of A, from rows of items that lie STRIDE apart.
template <class Unit, int STRIDE, class Operand, class Scalar>
FERROCEED_FN void read_a(Operand (&a)[Unit::NUM_A], const Scalar *corner) {
  FERROCEED_UNROLL
  for (int i = 0; i < Unit::NUM_A; i++) {
    const Entry entry = Unit::a_entry(thread_id() % WARP_SIZE, i);
    a[i] = corner[entry.row * STRIDE + entry.column];
  }
}

template <class Unit, class Operand>
FERROCEED_FN void zero_inputs_from(Operand (&a)[Unit::NUM_A], unsigned first) {
  FERROCEED_UNROLL
  for (int i = 0; i < Unit::NUM_A; i++) a[i] = Unit::a_entry(thread_id() % WARP_SIZE, i).column < first ? a[i] : 0;
}

// A lane's share of B, from a matrix with one row for each output, STRIDE apart.
template <class Unit, int STRIDE, class Operand, class Scalar>
FERROCEED_FN void read_b(Operand (&b)[Unit::NUM_B], const Scalar *corner) {
  FERROCEED_UNROLL
  for (int i = 0; i < Unit::NUM_B; i++) {
    const Entry entry = Unit::b_entry(thread_id() % WARP_SIZE, i);
    b[i] = corner[entry.column * STRIDE + entry.row];
  }
}

// Writes a lane's share of C, less the columns from `num_columns` on.
template <class Unit, int STRIDE, class Operand, class Scalar>
FERROCEED_FN void write_c(Scalar *corner, const Operand (&c)[Unit::NUM_C], int num_columns) {
  FERROCEED_UNROLL
  for (int i = 0; i < Unit::NUM_C; i++) {
    const Entry entry = Unit::c_entry(thread_id() % WARP_SIZE, i);
    if (static_cast<int>(entry.column) < num_columns) corner[entry.row * STRIDE + entry.column] = static_cast<Scalar>(c[i]);
  }
}

}  // namespace ferroceed
