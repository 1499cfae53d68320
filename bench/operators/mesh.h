// Which entries of a global vector each element has: all that a restriction is made from.
#pragma once

#include "box.h"
#include "element.h"

typedef enum { UNORIENTED, ORIENTED, CURL_ORIENTED } Orientation;

typedef struct {
  CeedInt num_elem, elem_size, num_comp, comp_stride;
  CeedInt num_nodes;
  CeedInt *offsets;      // [element][node]
  bool *flipped;         // likewise, if it is oriented
  CeedInt8 *tridiagonal; // [element][node][3], if it is curl-oriented
} Mesh;

// The first `num_elem` elements of the box. A cell is one element, or six tetrahedra round its
// diagonal. Dense elements number their nodes kind by kind, as MFEM does. Orientations are random.
Mesh mesh_create(const Box *box, Element element, CeedInt num_elem, CeedInt num_comp,
                 Orientation orientation);

// The triangles of an H(curl) mesh of tetrahedra that lie on the box's surface, curl-oriented.
Mesh mesh_boundary(const Box *box, Element element, const Mesh *volume);

void mesh_free(Mesh *mesh);

// Of its global vector.
CeedSize mesh_length(const Mesh *mesh);

// What a node takes of its neighbour in the element, `step` (-1, 0 or 1) away.
int mesh_coupling(const Mesh *mesh, CeedInt elem, CeedInt node, int step);

// The offset and the orientation of one node of one element.
double bytes_per_node(Orientation orientation);
