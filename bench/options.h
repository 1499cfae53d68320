// The benchmark's command line.
#pragma once

#include "testbed/common.h"

enum { MAX_WORKERS = 64 };

typedef struct {
  const char **items;
  size_t count;
} Texts;

typedef struct {
  const char *resource;
  Texts files, rows;
  const char *kinds;    // separated by commas; NULL for all
  const char *families; // likewise
  double traffic;       // bytes per apply, and per copy when measuring the roofline
  CeedInt num_elem;     // 0 to derive it from the traffic
  CeedInt max_elements; // limits what is derived, or given in a row
  int workers;          // 0 to run in this process
  double memory;        // that operators may hold at once; 0 for what the device has
  double timeout;       // seconds for one row
  bool uneven, check_only, operators_only;
  Shard shard;
} Options;

Options options_parse(int argc, char **argv);

// Dies unless the whole text is a number from 1 to `limit`.
double number_in(const char *text, double limit);
