// A restriction of any type, with the definition of what it does.
#pragma once

#include "spec.h"

typedef struct {
  unsigned traits;
  CeedInt num_elem, elem_size, num_comp;
  CeedSize length;       // of the L-vector
  const CeedInt *points; // from mesh_points, if it is ON_POINTS
} RestrictionSpec;

typedef struct {
  RestrictionSpec spec;
  CeedInt *offsets, comp_stride, strides[3];
  bool *orients;
  CeedInt8 *curl_orients;
  CeedElemRestriction handle;
} Restriction;

// The least `length` that holds it.
CeedSize restriction_least_length(RestrictionSpec spec);

Restriction restriction_create(Ceed ceed, RestrictionSpec spec);

// Leaves the handle to the caller.
void restriction_free(Restriction *restriction);

// An element's value is the sum of at most three terms. The transpose adds along the same ones.
typedef struct {
  CeedSize index;
  int factor;
} Term;

int restriction_terms(const Restriction *restriction, CeedInt elem, CeedInt comp, CeedInt node,
                      Term terms[3]);
