// The benchmark's command line.
#pragma once

#include "support/common.h"

typedef struct {
  const char *resource, *shapes_file;
  const char *kinds; // separated by commas; NULL for all
  double traffic;    // bytes per apply, and per copy when measuring the roofline
  CeedInt num_elem;  // 0 to derive it from the traffic
  bool uneven, check_only;
  Shard shard;
} Options;

Options options_parse(int argc, char **argv);
