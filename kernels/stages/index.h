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
// For exponents up to 3. NVRTC can leave a loop or a recursion to run time, and then a division by the result too.
FERROCEED_FN constexpr int power(int base, int exponent) { return (exponent > 0 ? base : 1) * (exponent > 1 ? base : 1) * (exponent > 2 ? base : 1); }

}  // namespace ferroceed
