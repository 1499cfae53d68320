// What became of a row, and its line of CSV.
#pragma once

#include "roofline.h"
#include "rows.h"

enum { STEP_RESTRICTIONS, STEP_CREATE, STEP_APPLY, STEP_DESTROY, STEP_PARTS };

// What only a whole operator has.
typedef struct {
  CeedInt num_points;  // of an operator at points
  int fused;           // how far one apply moves ferroceed's count of fused ones
  int compiles;        // ferroceed's, in the first apply
  const char *repeats; // whether two applies gave the same bits: yes, no, or NULL
  double create_seconds, first_seconds, step_seconds[STEP_PARTS];
} Whole;

typedef struct {
  const char *status; // ok, wrong, refused, skipped, crashed or hung
  const char *answered_by, *detail;
  CeedInt num_elem;
  Cost cost;
  double seconds, alone_seconds, kernel_seconds; // 0 where not measured
  bool has_memory;
  double memory_bytes; // taken by the backend, beyond libCEED's restrictions
  Whole whole;
} Result;

// The reason is libCEED's last error.
Result result_refused(Ceed ceed);
Result result_skipped(const char *reason);

void print_header(void);

// Rows finish in any order, so each line has its place in the table.
void print_result(const Row *row, size_t place, Result result, Roofline roofline);
