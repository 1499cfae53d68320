// Finite elements, as far as a mesh needs them: where their nodes lie.
#pragma once

#include "testbed/basis.h"

enum { VERTEX, EDGE, FACE, INTERIOR, ENTITY_KINDS };

typedef struct {
  Space space;
  CeedElemTopology topo;
  CeedInt dim, degree, size;
  CeedInt nodes_on[ENTITY_KINDS]; // one entity of each kind; unused for a tensor element
} Element;

// The element of a basis with this P: Lagrange's, Nedelec's of the first kind, or Raviart and
// Thomas's. Dense ones are tetrahedra, or hexahedra for H(curl). Its degree is 0 if there is none.
Element element_with(Space space, CeedElemTopology topo, CeedInt P);

// The P of a dense basis of this degree.
CeedInt element_size(Space space, CeedElemTopology topo, CeedInt degree);

// How many entities of a kind a dense element has.
CeedInt element_entities(Element element, int kind);

// Where its nodes on entities of a kind start.
CeedInt element_first_node(Element element, int kind);

// How many fill a cube.
CeedInt elements_per_cell(Element element);

// The global nodes that each brings to a large mesh, to leading order in the degree.
double element_new_nodes(Element element);
