// Arithmetic on sizes and positions.
#pragma once

#include "portability.h"

namespace ferroceed {

using Index = long long;

template <class T>
FERROCEED_FN constexpr T lesser(T a, T b) {
  return a < b ? a : b;
}
template <class T>
FERROCEED_FN constexpr T greater(T a, T b) {
  return a < b ? b : a;
}
FERROCEED_FN constexpr int div_ceil(int a, int b) { return (a + b - 1) / b; }
FERROCEED_FN constexpr int round_up(int a, int b) { return div_ceil(a, b) * b; }

// Exact while small * DIVISOR < 2^32, as for places in shared memory. Where compilers see that a number is so small,
// they divide in 8 or 16 bits, which takes a GPU ten instructions. This takes one.
template <int DIVISOR>
FERROCEED_FN unsigned quotient(unsigned small) {
  if constexpr ((DIVISOR & (DIVISOR - 1)) == 0) return small / DIVISOR;
  else return multiply_high(small, 0xffffffffu / DIVISOR + 1);
}
template <int DIVISOR>
FERROCEED_FN unsigned remainder_of(unsigned small) {
  return small - quotient<DIVISOR>(small) * DIVISOR;
}

// For exponents up to 3. NVRTC can leave a loop or a recursion to run time, and then a division by the result too.
FERROCEED_FN constexpr int power(int base, int exponent) { return (exponent > 0 ? base : 1) * (exponent > 1 ? base : 1) * (exponent > 2 ? base : 1); }

}  // namespace ferroceed
