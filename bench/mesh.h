// The connectivity of structured meshes. Elements fill a cube of cells, layer by layer.
#pragma once

#include "testbed/basis.h"

typedef struct {
  CeedInt num_elem, elem_size, num_nodes;
  CeedInt *offsets; // [element][node]
  bool *flipped;    // likewise; NULL for hexahedra
} Mesh;

// Hexahedra for a tensor basis. For H(curl), tetrahedra with Nedelec's elements of the first kind.
// It has no elements if libCEED's 32-bit indices would overflow.
Mesh mesh_create(Shape shape, CeedInt num_elem);
void mesh_free(Mesh *mesh);

// The global nodes that each element brings, far from the boundary.
double mesh_nodes_per_element(Shape shape);

// The degree of the tetrahedron with so many functions, or 0 if there is none.
CeedInt nedelec_degree(CeedInt num_nodes);
