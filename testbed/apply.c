#include "apply.h"

#include "plugin.h"

Layout apply_layout(const Apply *apply) {
  const Basis *basis = apply->basis;
  const CeedInt num_comp = basis->shape.num_comp, num_elem = apply->num_elem;
  CeedInt slots = basis->num_qpts;

  if (apply->num_points) {
    slots = 0;
    for (CeedInt e = 0; e < num_elem; e++)
      if (apply->num_points[e] > slots) slots = apply->num_points[e];
  }
  const Field x = {apply->num_points ? basis->dim : 0, 1, num_elem, slots};
  const Field nodes = {1, num_comp, num_elem, basis->num_nodes};
  const Field values = {basis_q_comp(basis, apply->eval_mode), num_comp, num_elem, slots};

  if (apply->eval_mode == CEED_EVAL_WEIGHT) return (Layout){.v = {1, 1, num_elem, slots}};
  return apply->t_mode == CEED_TRANSPOSE ? (Layout){x, values, nodes} : (Layout){x, nodes, values};
}

static ApplyAtPoints *points_function(const Apply *apply) {
  if (!apply->through_libceed)
    return plugin_symbol(apply->add ? "FerroceedBasisApplyAddAtPoints"
                                    : "FerroceedBasisApplyAtPoints");
#if HOST_AFTER_0_12
  return apply->add ? CeedBasisApplyAddAtPoints : CeedBasisApplyAtPoints;
#else
  return NULL;
#endif
}

bool apply_exists(const Apply *apply) {
  return apply->num_points ? points_function(apply) != NULL : !apply->add || HOST_AFTER_0_12;
}

int apply_run(const Apply *apply, CeedVector x, CeedVector u, CeedVector v) {
  const CeedBasis basis = apply->basis->handle;

  if (!apply_exists(apply)) return CEED_ERROR_UNSUPPORTED;
  if (apply->num_points)
    return points_function(apply)(basis, apply->num_elem, apply->num_points, apply->t_mode,
                                  apply->eval_mode, x, u, v);
#if HOST_AFTER_0_12
  if (apply->add)
    return CeedBasisApplyAdd(basis, apply->num_elem, apply->t_mode, apply->eval_mode, u, v);
#endif
  return CeedBasisApply(basis, apply->num_elem, apply->t_mode, apply->eval_mode, u, v);
}
