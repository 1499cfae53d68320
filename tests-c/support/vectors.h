// Vectors from and to host arrays.
#pragma once

#include "testbed/common.h"

// With `values` NULL, the vector has no data yet.
CeedVector vector_from(Ceed ceed, const CeedScalar *values, CeedSize length);
CeedVector vector_random(Ceed ceed, CeedSize length);

// The caller frees the copy.
CeedScalar *vector_copy_out(CeedVector vector);
