// An operator as plain data, short enough for a row of a table.
#pragma once

#include "support/harness.h"
#include "testbed/basis.h"

// libCEED overruns an array if inputs and outputs together are more than 16.
enum { MAX_FIELDS = 16, MAX_BASES = 4 };

// A field's traits. With none, it is active, on offsets, with its components apart.
enum {
  // Offsets
  INTERLACED = 1 << 0,
  SHUFFLED = 1 << 1,   // neighbours are far apart in the vector
  UNSHARED = 1 << 2,   // each node belongs to one element
  NO_REPEATS = 1 << 3, // no element names a node twice
  OTHER_MESH = 1 << 4, // only tells two restrictions apart
  CLUSTERED = 1 << 19, // about eight elements meet at each node
  IN_ROWS = 1 << 20,   // most hexahedra of a tensor basis touch the one before them, along x
  // Or strides, or a points restriction
  BACKEND_STRIDES = 1 << 5,
  POINT_STRIDES = 1 << 6, // a point's components lie together, as in MFEM's coefficients
  GAPPED_STRIDES = 1 << 7,
  OVERLAPPING_STRIDES = 1 << 8, // an element's last node is the next one's first
  ON_POINTS = 1 << 9,
  // Orientations, with offsets
  ORIENTED = 1 << 10,
  CURL_SIGNS = 1 << 11, // curl-oriented, with only a diagonal
  CURL_PAIRS = 1 << 12, // with 2 x 2 blocks of -1, 0 and 1 too, as in Palace
  CURL_ANY = 1 << 13,   // with any three entries in a row, even outside the element
  UNSIGNED_COPY = 1 << 14,
  UNORIENTED_COPY = 1 << 15, // of the unsigned copy, if both are given
  // The vector
  PASSIVE = 1 << 16,
  VECTOR_A = 1 << 17, // passive, and common to all fields that name it
  VECTOR_B = 1 << 18,

  ANY_STRIDES = BACKEND_STRIDES | POINT_STRIDES | GAPPED_STRIDES | OVERLAPPING_STRIDES,
  ANY_CURL = CURL_SIGNS | CURL_PAIRS | CURL_ANY,
  ANY_PASSIVE = PASSIVE | VECTOR_A | VECTOR_B,
  Q_DATA = PASSIVE | BACKEND_STRIDES,
  POINT_DATA = PASSIVE | ON_POINTS,
  ACTIVE = 0,
};

typedef struct {
  enum { NO_FIELD, MODE_NONE, MODE_INTERP, MODE_DERIV, MODE_WEIGHT } mode;
  int basis;
  CeedInt num_comp; // without a basis
  unsigned traits;
} FieldSpec;

// DERIV is grad, div or curl, whichever the basis has.
// clang-format off
#define NONE(num_comp, traits) {MODE_NONE, 0, num_comp, traits}
#define INTERP(basis, traits) {MODE_INTERP, basis, 0, traits}
#define DERIV(basis, traits) {MODE_DERIV, basis, 0, traits}
#define WEIGHT(basis) {MODE_WEIGHT, basis, 0, PASSIVE}
// clang-format on

typedef enum {
  MIX,             // mix_qfunction.h, with its sizes compiled in; it counts its calls
  MIX_READ_ONLY,   // with a context that it may not write, so it counts nothing
  MIX_OF_ANY_SIZE, // with the sizes in its context
  MIX_LINEAR,      // linear in the active inputs, which must come first
  IDENTITY,        // libCEED's
  PRODUCT,         // of two inputs; it only describes multigrid's transfers, and cannot run
  MULTIPLE,        // `factor` times the one input, if `source` is compiled
  AS_BEFORE,       // the very QFunction of the part before, in a composite
} FunctionKind;

typedef enum {
  QUADRATURE,   // an ordinary operator
  EVEN,         // 8 points in each cell
  UNEVEN,       // up to 20, and none in the first cell, the last, and a third of the others
  FREE_SURFACE, // none in the second half, 8 in most of the first, and 200 or 700 in a few
  CROWDED,      // a million in the second cell, and up to 3 in the others
  NO_POINTS,
} Cloud;

typedef struct {
  const char *name;
  CeedInt num_elem;
  Shape bases[MAX_BASES];
  FieldSpec in[MAX_FIELDS], out[MAX_FIELDS];
  Rank rank; // as a row of a table
  FunctionKind function;
  Cloud cloud;
  CeedInt num_qpts;          // if there is no basis
  CeedInt vector_length;     // the QFunction's; 1 if left out
  const char *source;        // in place of the QFunction's own
  double factor;             // for MULTIPLE
  const char *stock_mistake; // why the main branch's CPU operator cannot check this one
} Spec;

int count_fields(const FieldSpec *fields);
int count_bases(const Spec *spec);

// The number of values that the QFunction sees at a point.
CeedInt field_size(const Spec *spec, FieldSpec field);
CeedInt field_num_comp(const Spec *spec, FieldSpec field);
CeedEvalMode field_eval_mode(const Spec *spec, FieldSpec field);

// Why this libCEED cannot make the operator on this resource, or NULL.
const char *spec_refusal(const Spec *spec, const char *resource);

// Prints it much as a table's row would give it.
void spec_print(const Spec *spec);

// Small operators, for the tests that are about something else. They share these kernels.
extern const Spec small_tensor, small_dense, small_at_points;

// A small operator whose QFunction, given as FILE:NAME, multiplies two components by `factor`.
Spec spec_of_source(const char *source, double factor);
