#include "workload.h"

#include <math.h>
#include <stdlib.h>

static Apply apply_for(const Row *row, const Basis *basis, CeedInt num_elem,
                       const CeedInt *num_points) {
  return (Apply){.basis = basis,
                 .num_elem = num_elem,
                 .eval_mode = row->deriv ? basis->deriv_mode : CEED_EVAL_INTERP,
                 .t_mode = row->transpose ? CEED_TRANSPOSE : CEED_NOTRANSPOSE,
                 .num_points = num_points,
                 .through_libceed = HOST_AFTER_0_12};
}

static Layout one_element(const Row *row) {
  const Basis sizes = basis_describe(row->shape);
  const Apply apply =
      apply_for(row, &sizes, 1, row->points_per_elem ? &row->points_per_elem : NULL);
  return apply_layout(&apply);
}

// Odd, so that no kernel profits from a count that fills its blocks exactly.
static CeedInt element_count(const Row *row, const Options *options) {
  if (options->num_elem) return options->num_elem;
  const Layout layout = one_element(row);
  const CeedSize entries = field_length(layout.x) + field_length(layout.u) + field_length(layout.v);
  return (CeedInt)fmin(options->traffic / (entries * sizeof(CeedScalar)), 2e9) | 1;
}

size_t workload_buffer_length(const Row *row, const Options *options) {
  const Layout layout = one_element(row);
  return fmax(field_length(layout.x), fmax(field_length(layout.u), field_length(layout.v))) *
         element_count(row, options);
}

Apply workload_create(const Row *row, const Options *options, const Basis *basis) {
  const CeedInt num_elem = element_count(row, options), most = row->points_per_elem;
  CeedInt *counts = most ? NEW(CeedInt, num_elem) : NULL;

  // The first element is full, so that the padded size does not depend on chance.
  for (CeedInt e = 0; counts && e < num_elem; e++)
    counts[e] = options->uneven && e > 0 ? random_below(most + 1) : most;
  return apply_for(row, basis, num_elem, counts);
}

void workload_free(Apply *apply) { free((CeedInt *)apply->num_points); }

Cost workload_cost(const Apply *apply) {
  const Basis *basis = apply->basis;
  const Layout layout = apply_layout(apply);
  const bool transpose = apply->t_mode == CEED_TRANSPOSE;
  const Field values = transpose ? layout.u : layout.v, nodes = transpose ? layout.v : layout.u;

  double points = values.num_elem * values.size;
  if (apply->num_points && transpose) {
    points = 0;
    for (CeedInt e = 0; e < apply->num_elem; e++) points += apply->num_points[e];
  }
  const double entries =
      field_length(nodes) + points * (values.planes * values.num_comp + layout.x.planes);

  // Sum factorisation leaves tensor bases bound by memory, and lets a gradient at a point cost
  // about two interpolations.
  double products = basis->shape.space == TENSOR ? 0 : values.planes;
  if (apply->num_points) products = apply->eval_mode == CEED_EVAL_GRAD ? 2 : 1;
  return (Cost){entries * sizeof(CeedScalar),
                2 * products * basis->num_nodes * values.num_comp * points};
}
