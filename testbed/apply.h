// One basis apply: its arguments, where its data lies, and how to call it.
#pragma once

#include "basis.h"

typedef struct {
  const Basis *basis;
  CeedInt num_elem;
  CeedEvalMode eval_mode;
  CeedTransposeMode t_mode;
  bool add;
  const CeedInt *num_points; // NULL for the quadrature points
  bool through_libceed;      // AtPoints by libCEED's function rather than ferroceed's
} Apply;

// An array in the GPU layout, [plane][component][element][size].
typedef struct {
  CeedSize planes, num_comp, num_elem, size;
} Field;

typedef struct {
  Field x, u, v;
} Layout;

Layout apply_layout(const Apply *apply);

static inline CeedSize field_length(Field field) {
  return field.planes * field.num_comp * field.num_elem * field.size;
}

static inline CeedSize field_offset(Field field, CeedSize plane, CeedSize comp, CeedSize elem) {
  return ((plane * field.num_comp + comp) * field.num_elem + elem) * field.size;
}

// False if this libCEED, or the absence of ferroceed, leaves no function to call.
bool apply_exists(const Apply *apply);

// Returns libCEED's error code.
int apply_run(const Apply *apply, CeedVector x, CeedVector u, CeedVector v);
