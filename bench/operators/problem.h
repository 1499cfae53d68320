// An operator's row, worked out on the host: its parts, their meshes, and what an apply costs.
#pragma once

#include "../roofline.h"
#include "../rows.h"

// A composite has a volume and a boundary. Any other operator is one part.
enum { MAX_PARTS = 2 };

typedef struct {
  Shape shape; // of its basis
  Physics physics;
  Mesh mesh; // the basis's nodes
  Mesh fine; // a transfer's other side, which has no basis
} Part;

typedef struct {
  const Row *row;
  CeedInt num_elem; // of the first part
  int num_parts;
  Part parts[MAX_PARTS];
  Particles particles;
} Problem;

// Sizes the first part, and builds nothing. A size in bytes gives a whole box. There are no
// elements if libCEED's 32-bit indices would overflow.
Problem problem_plan(const Row *row, const Options *options);

// From above, the device memory that a planned problem takes on the hungriest backend.
double problem_footprint(const Problem *problem);

// The rest needs the meshes, which this builds.
void problem_build(Problem *problem);
void problem_free(Problem *problem);

const Mesh *part_input(const Part *part);
const Mesh *part_output(const Part *part);

// Where its QFunction runs, in all its elements.
CeedSize part_points(const Problem *problem, const Part *part);

// Bytes are the quadrature data, the offsets and orientations, any coordinates, and the two global
// vectors once each. Flops are those of dense bases and of bases at points.
Cost problem_cost(const Problem *problem);

// What libCEED's GPU restrictions hold on the device, whichever backend applies the operator.
double problem_restriction_bytes(const Problem *problem, bool deterministic);
