// Exact values, each with a bound on how far a computation in CeedScalar may be from it.
// A rounding counts as a whole EPSILON, which is twice the most that it can be. The other half
// covers terms of higher order, and long double's own rounding.
#pragma once

#include "testbed/common.h"

#include <math.h>

typedef struct {
  long double value, error;
} Bounded;

static inline Bounded exactly(long double value) { return (Bounded){value, 0}; }

static inline long double at_most(Bounded a) { return fabsl(a.value) + a.error; }

static inline Bounded product(Bounded a, Bounded b) {
  const long double inherited = a.error * at_most(b) + b.error * fabsl(a.value);
  return (Bounded){a.value * b.value, inherited + EPSILON * at_most(a) * at_most(b)};
}

// A sum whose terms may be added in any order.
typedef struct {
  Bounded sum;
  long double magnitude;
  CeedInt terms;
} Total;

static inline void total_add(Total *total, Bounded term) {
  total->sum.value += term.value;
  total->sum.error += term.error;
  total->magnitude += at_most(term);
  total->terms++;
}

// A single term is not rounded.
static inline Bounded total_of(Total total) {
  if (total.terms > 1) total.sum.error += (total.terms - 1) * EPSILON * total.magnitude;
  return total.sum;
}

static inline Bounded one_plus(Bounded a) {
  return (Bounded){1 + a.value, a.error + EPSILON * (1 + at_most(a))};
}
