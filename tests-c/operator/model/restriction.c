#include "restriction.h"

#include "host.h"
#include "mesh.h"

#include <stdlib.h>

static CeedInt count_points(RestrictionSpec spec) {
  return spec.points[spec.num_elem] - spec.points[0];
}

CeedSize restriction_least_length(RestrictionSpec spec) {
  const CeedSize E = spec.num_elem ? spec.num_elem : 1, P = spec.elem_size, C = spec.num_comp;
  // One point of the vector is in no cell, so that no vector is empty.
  if (spec.traits & ON_POINTS) return (count_points(spec) + 1) * C;
  if (spec.traits & GAPPED_STRIDES) return E * (C * (2 * P + 1) + 3);
  if (spec.traits & ANY_STRIDES) return E * P * C;
  return C * mesh_num_nodes(spec.traits, spec.num_elem, spec.elem_size);
}

static void create_strided(Ceed ceed, Restriction *r) {
  const RestrictionSpec spec = r->spec;
  const CeedInt E = spec.num_elem, P = spec.elem_size, C = spec.num_comp;
  const CeedInt by_point[] = {C, 1, C * P}, gapped[] = {2, 2 * P + 1, C * (2 * P + 1) + 3};
  const CeedInt overlapping[] = {1, E * (P - 1) + 1, P - 1};
  const CeedInt *strides = spec.traits & POINT_STRIDES         ? by_point
                           : spec.traits & GAPPED_STRIDES      ? gapped
                           : spec.traits & OVERLAPPING_STRIDES ? overlapping
                                                               : CEED_STRIDES_BACKEND;

  MUST(CeedElemRestrictionCreateStrided(ceed, E, P, C, spec.length, strides, &r->handle));
  for (int i = 0; i < 3; i++) r->strides[i] = strides[i];
  if (spec.traits & BACKEND_STRIDES) backend_strides(r->handle, r->strides);
}

static void create_with_offsets(Ceed ceed, Restriction *r) {
  const RestrictionSpec spec = r->spec;
  const CeedInt E = spec.num_elem, P = spec.elem_size, C = spec.num_comp;

  r->offsets = mesh_nodes(spec.traits, E, P);
  r->comp_stride = spec.traits & INTERLACED ? 1 : mesh_num_nodes(spec.traits, E, P);
  for (CeedInt k = 0; spec.traits & INTERLACED && k < E * P; k++) r->offsets[k] *= C;

  if (spec.traits & ORIENTED) {
    r->orients = mesh_orients(E, P);
    MUST(CeedElemRestrictionCreateOriented(ceed, E, P, C, r->comp_stride, spec.length,
                                           CEED_MEM_HOST, CEED_COPY_VALUES, r->offsets, r->orients,
                                           &r->handle));
  } else if (spec.traits & ANY_CURL) {
    r->curl_orients = mesh_curl_orients(spec.traits, E, P);
    MUST(CeedElemRestrictionCreateCurlOriented(ceed, E, P, C, r->comp_stride, spec.length,
                                               CEED_MEM_HOST, CEED_COPY_VALUES, r->offsets,
                                               r->curl_orients, &r->handle));
  } else {
    MUST(CeedElemRestrictionCreate(ceed, E, P, C, r->comp_stride, spec.length, CEED_MEM_HOST,
                                   CEED_COPY_VALUES, r->offsets, &r->handle));
  }
}

static void replace_by_copy(Restriction *r,
                            int (*copy)(CeedElemRestriction, CeedElemRestriction *)) {
  CeedElemRestriction base = r->handle;
  r->handle = NULL;
  MUST(copy(base, &r->handle));
  MUST(CeedElemRestrictionDestroy(&base));
}

Restriction restriction_create(Ceed ceed, RestrictionSpec spec) {
  Restriction r = {.spec = spec};

  if (spec.length < restriction_least_length(spec)) die("a restriction is longer than its vector");
  if (spec.traits & ON_POINTS)
    MUST(CeedElemRestrictionCreateAtPoints(ceed, spec.num_elem, count_points(spec), spec.num_comp,
                                           spec.length, CEED_MEM_HOST, CEED_COPY_VALUES,
                                           spec.points, &r.handle));
  else if (spec.traits & ANY_STRIDES) create_strided(ceed, &r);
  else create_with_offsets(ceed, &r);

  // A copy of a copy makes libCEED drop a reference to the original that it never took.
  if (spec.traits & UNSIGNED_COPY && spec.traits & UNORIENTED_COPY)
    MUST(CeedElemRestrictionReferenceCopy(r.handle, &(CeedElemRestriction){NULL}));
  if (spec.traits & UNSIGNED_COPY) replace_by_copy(&r, CeedElemRestrictionCreateUnsignedCopy);
  if (spec.traits & UNORIENTED_COPY) replace_by_copy(&r, CeedElemRestrictionCreateUnorientedCopy);
  return r;
}

void restriction_free(Restriction *restriction) {
  free(restriction->offsets);
  free(restriction->orients);
  free(restriction->curl_orients);
}

static int orientation(const Restriction *r, CeedSize k, int neighbour) {
  int factor = neighbour == 0;
  if (r->spec.traits & UNORIENTED_COPY) return factor;
  if (r->orients && r->orients[k]) factor = -factor;
  if (r->curl_orients) factor = r->curl_orients[3 * k + 1 + neighbour];
  return r->spec.traits & UNSIGNED_COPY ? abs(factor) : factor;
}

int restriction_terms(const Restriction *r, CeedInt elem, CeedInt comp, CeedInt node,
                      Term terms[3]) {
  const RestrictionSpec spec = r->spec;
  const CeedSize e = elem, c = comp, k = e * spec.elem_size + node;
  int count = 0;

  if (spec.traits & ON_POINTS)
    terms[count++] = (Term){spec.points[spec.points[e] + node] * spec.num_comp + c, 1};
  else if (spec.traits & ANY_STRIDES)
    terms[count++] = (Term){node * r->strides[0] + c * r->strides[1] + e * r->strides[2], 1};
  else
    for (int neighbour = -1; neighbour <= 1; neighbour++) {
      const int factor = orientation(r, k, neighbour);
      if (factor && node + neighbour >= 0 && node + neighbour < spec.elem_size)
        terms[count++] = (Term){r->offsets[k + neighbour] + c * r->comp_stride, factor};
    }
  return count;
}
