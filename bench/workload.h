// How much work a row is, and the apply that does it.
#pragma once

#include "rows.h"
#include "support/apply.h"

// The entries that any one vector of this row may need.
size_t workload_buffer_length(const Row *row, const Options *options);

// The apply owns its counts; workload_free releases them.
Apply workload_create(const Row *row, const Options *options, const Basis *basis);
void workload_free(Apply *apply);

typedef struct {
  double bytes, flops;
} Cost;

// What the roofline is charged for. A transpose at points need not touch the padding.
Cost workload_cost(const Apply *apply);
