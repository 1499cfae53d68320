// Bases of any kind, made from a short description.
#pragma once

#include "common.h"

#define LINE CEED_TOPOLOGY_LINE
#define TRIANGLE CEED_TOPOLOGY_TRIANGLE
#define QUAD CEED_TOPOLOGY_QUAD
#define TET CEED_TOPOLOGY_TET
#define PYRAMID CEED_TOPOLOGY_PYRAMID
#define PRISM CEED_TOPOLOGY_PRISM
#define HEX CEED_TOPOLOGY_HEX

typedef enum { TENSOR, H1, HDIV, HCURL } Space;

typedef enum {
  RANDOM,     // no symmetry and no polynomial structure
  LAGRANGE,   // a tensor basis at Gauss points
  COLLOCATED, // the same at its own nodes, so that interp_1d is the identity
  PRODUCTS    // an H(curl) hexahedron whose functions are products of 1D ones, as Nedelec's are
} Matrices;

typedef struct {
  Space space;
  CeedElemTopology topo;
  CeedInt P, Q; // per direction for a tensor basis
  CeedInt num_comp;
  Matrices matrices;
} Shape;

typedef struct {
  Shape shape;
  CeedInt dim, num_nodes, num_qpts;
  CeedEvalMode deriv_mode;                             // grad, div or curl
  const CeedScalar *interp, *deriv, *q_ref, *q_weight; // libCEED's copies
  CeedBasis handle;
} Basis;

// The sizes alone, with no matrices and no handle.
Basis basis_describe(Shape shape);

// Returns libCEED's error code.
int basis_create(Ceed ceed, Shape shape, Basis *basis);

// The number of values per quadrature point and component.
CeedInt basis_q_comp(const Basis *basis, CeedEvalMode eval_mode);

bool shape_equal(Shape a, Shape b);

// Valid until the next call.
const char *shape_name(Shape shape);
