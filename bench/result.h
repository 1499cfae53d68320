// What became of a row, and its line of CSV.
#pragma once

#include "roofline.h"
#include "rows.h"

typedef enum { RESTRICT, BASIS, QFUNCTION, BASIS_T, RESTRICT_T, NUM_PHASES } Phase;

typedef struct {
  const char *status; // ok, wrong, refused, skipped, crashed or hung
  const char *answered_by, *detail;
  CeedInt num_elem;
  Cost cost;
  double seconds, alone_seconds, kernel_seconds, phase_seconds[NUM_PHASES]; // 0 where not measured
  bool has_memory;
  double memory_bytes;
} Result;

// The reason is libCEED's last error.
Result result_refused(Ceed ceed);
Result result_skipped(const char *reason);

void print_header(void);

// Rows finish in any order, so each line has its place in the table.
void print_result(const Row *row, size_t place, Result result, Roofline roofline);
