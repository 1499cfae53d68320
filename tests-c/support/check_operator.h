// Whole operators, compared with /cpu/self/ref/serial.
#pragma once

#include "testbed/basis.h"

typedef struct {
  const char *qfunction; // from libCEED's gallery
  const char *input, *output;
  CeedInt q_data_size;
  Shape shape;
  CeedInt max_points; // per element, for an operator at points; otherwise 0
} OperatorSpec;

// What ferroceed did for one apply.
typedef struct {
  int launches, fused;
} Path;

// Within the current case, applies an operator of `ceed` whose basis belongs to `basis_ceed`, on
// random connectivity and data.
Path check_operator(Ceed ceed, Ceed basis_ceed, OperatorSpec spec);

// Expects one fused apply; with FERROCEED_OPERATORS=off, a basis's kernel each way instead.
void expect_ours(Path path);

// Diffusion on hexahedra, which takes the gradient both ways.
extern const OperatorSpec hex_diffusion;
