// How much work a row is, and the apply that does it.
#pragma once

#include "roofline.h"
#include "rows.h"
#include "testbed/batch.h"

CeedInt element_count(const Row *row, const Options *options, double bytes_per_element);

// The rest is for rows of a basis alone.

CeedInt workload_elements(const Row *row, const Options *options);

// The entries that each of the Buffers must hold.
typedef struct {
  size_t x, u, v;
} Lengths;

Lengths workload_lengths(const Row *row, CeedInt num_elem);

// The apply owns its counts; workload_free releases them.
Apply workload_create(const Row *row, const Options *options, const Basis *basis, CeedInt num_elem);
void workload_free(Apply *apply);

// What the roofline is charged for. A transpose at points need not touch the padding.
Cost workload_cost(const Apply *apply);
