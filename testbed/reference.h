// The right answers, in long double, from the definitions rather than from any backend.
#pragma once

#include "apply.h"

// `magnitude` adds up the absolute values of the terms, which bounds the rounding error.
typedef struct {
  long double value, magnitude;
} Sum;

// Adds the result for one component of element `elem` to v. Each array is [plane][size] of its
// field in `layout`. Returns the length of the longest chain of additions behind one result.
CeedInt reference_add(const Apply *apply, const Layout *layout, CeedInt elem, const CeedScalar *x,
                      const Sum *u, Sum *v);

Sum sum_of(long double value);
