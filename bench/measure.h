// A worker's job: it prepares a group of rows, takes a turn to time them, and reports them.
#pragma once

#include "result.h"

#include <stdint.h>

typedef struct {
  const Options *options;
  Rows table;
  Ceed ceed;
  double room; // the device memory for all the workers' operators
} Bench;

void measure_basis(const Bench *bench, Span group);
void measure_operator(const Bench *bench, size_t index);

// What those two share.

// Why this libCEED cannot run the row on any backend, or NULL.
const char *reason_to_skip(const Row *row);

// Also measures the roofline, in the first turn of the run.
void take_turn(const Bench *bench, Span group);

// For an apply that returned no error. `wrong` describes its first wrong entry, or is NULL.
Result judge(const char *wrong, uint64_t launches_before);
