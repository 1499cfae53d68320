// What one element adds to an operator's output, from the definitions rather than from any backend.
#pragma once

#include "operator.h"
#include "testbed/reference.h"

// Returns [component][node] of part_output(), which the caller frees. Raises `chain` to the length
// of the longest chain of additions behind one of them.
Sum *element_reference(const Operator *op, int part, CeedInt elem, CeedInt *chain);

// The global entry of each [component][node] of an element. The caller frees them.
CeedSize *element_indices(const Mesh *mesh, CeedInt elem);
