// The maths functions that hipRTC gives every program. <math.h> would bring its macros too.
#pragma once

#define STAND_IN_MATHS(name, parameters, arguments)                                                \
  extern "C" double name parameters(double) noexcept;                                              \
  extern "C" float name##f parameters(float) noexcept;                                             \
  static inline float name parameters(float) { return name##f arguments; }
#define STAND_IN_ONE(Real) (Real x)
#define STAND_IN_TWO(Real) (Real x, Real y)
#define STAND_IN_THREE(Real) (Real x, Real y, Real z)
#define STAND_IN_UNARY(name) STAND_IN_MATHS(name, STAND_IN_ONE, (x))
#define STAND_IN_BINARY(name)                                                                      \
  STAND_IN_MATHS(name, STAND_IN_TWO, (x, y))                                                       \
  template <class X, class Y> static double name(X x, Y y) { return name((double)x, (double)y); }

// clang-format off
STAND_IN_UNARY(fabs) STAND_IN_UNARY(floor) STAND_IN_UNARY(ceil) STAND_IN_UNARY(rint)
STAND_IN_UNARY(round) STAND_IN_UNARY(trunc) STAND_IN_UNARY(sqrt) STAND_IN_UNARY(cbrt)
STAND_IN_UNARY(exp) STAND_IN_UNARY(exp2) STAND_IN_UNARY(expm1) STAND_IN_UNARY(erf)
STAND_IN_UNARY(log) STAND_IN_UNARY(log2) STAND_IN_UNARY(log10) STAND_IN_UNARY(log1p)
STAND_IN_UNARY(sin) STAND_IN_UNARY(cos) STAND_IN_UNARY(tan)
STAND_IN_UNARY(asin) STAND_IN_UNARY(acos) STAND_IN_UNARY(atan)
STAND_IN_UNARY(sinh) STAND_IN_UNARY(cosh) STAND_IN_UNARY(tanh)
STAND_IN_BINARY(pow) STAND_IN_BINARY(atan2) STAND_IN_BINARY(hypot) STAND_IN_BINARY(fmod)
STAND_IN_BINARY(fmax) STAND_IN_BINARY(fmin) STAND_IN_BINARY(copysign)
STAND_IN_MATHS(fma, STAND_IN_THREE, (x, y, z))
    // clang-format on
