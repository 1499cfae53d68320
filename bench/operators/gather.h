// Reads scattered entries of a device's array, in few transfers.
#pragma once

#include "testbed/common.h"

// Returns array[indices[i]] for each i. The caller frees them.
CeedScalar *gather(const CeedScalar *array, const CeedSize *indices, size_t count);

// For qsort and bsearch.
int compare_indices(const void *a, const void *b);
