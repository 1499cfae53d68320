#include "workload.h"

#include <math.h>
#include <stdlib.h>

static Apply apply_for(const Row *row, const Basis *basis, CeedInt num_elem,
                       const CeedInt *num_points) {
  const CeedEvalMode eval_mode = row->deriv ? basis->deriv_mode : CEED_EVAL_INTERP;
  return (Apply){.basis = basis,
                 .num_elem = num_elem,
                 .eval_mode = row->weight ? CEED_EVAL_WEIGHT : eval_mode,
                 .t_mode = row->transpose ? CEED_TRANSPOSE : CEED_NOTRANSPOSE,
                 .add = row->add,
                 .num_points = num_points,
                 .through_libceed = HOST_AFTER_0_12};
}

static Layout one_element(const Row *row) {
  const Basis sizes = basis_describe(row->shape);
  const Apply apply =
      apply_for(row, &sizes, 1, row->points_per_elem ? &row->points_per_elem : NULL);
  return apply_layout(&apply);
}

CeedInt element_count(const Row *row, const Options *options, double bytes_per_element) {
  if (options->num_elem) return options->num_elem;
  const double traffic = row->traffic ? row->traffic : options->traffic;
  // Odd, so that no kernel profits from a count that fills its blocks exactly.
  const CeedInt derived = (CeedInt)fmin(traffic / bytes_per_element, 2e9) | 1;
  return CeedIntMin(row->num_elem ? row->num_elem : derived, options->max_elements);
}

CeedInt workload_elements(const Row *row, const Options *options) {
  const Layout layout = one_element(row);
  const CeedSize entries =
      field_length(layout.x) + field_length(layout.u) + (1 + row->add) * field_length(layout.v);
  return element_count(row, options, entries * sizeof(CeedScalar));
}

Lengths workload_lengths(const Row *row, CeedInt num_elem) {
  const Layout layout = one_element(row);
  const size_t x = field_length(layout.x), u = field_length(layout.u), v = field_length(layout.v);
  return (Lengths){(row->add && v > x ? v : x) * num_elem, u * num_elem, v * num_elem};
}

Apply workload_create(const Row *row, const Options *options, const Basis *basis,
                      CeedInt num_elem) {
  const CeedInt most = row->points_per_elem;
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
  if (apply->eval_mode == CEED_EVAL_WEIGHT)
    return (Cost){.bytes = field_length(layout.v) * sizeof(CeedScalar)};
  const Field values = transpose ? layout.u : layout.v, nodes = transpose ? layout.v : layout.u;

  double points = values.num_elem * values.size;
  if (apply->num_points && transpose) {
    points = 0;
    for (CeedInt e = 0; e < apply->num_elem; e++) points += apply->num_points[e];
  }
  // ApplyAdd reads the nodes as well as writing them.
  const double entries = (1 + apply->add) * field_length(nodes) +
                         points * (values.planes * values.num_comp + layout.x.planes);

  // Sum factorisation leaves tensor bases bound by memory, and lets a gradient at a point cost
  // about two interpolations.
  double products = basis->shape.space == TENSOR ? 0 : values.planes;
  if (apply->num_points) products = apply->eval_mode == CEED_EVAL_GRAD ? 2 : 1;
  return (Cost){entries * sizeof(CeedScalar),
                2 * products * basis->num_nodes * values.num_comp * points};
}
