#include "reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Sum sum_of(long double value) { return (Sum){value, fabsl(value)}; }

static Sum times(Sum a, Sum b) { return (Sum){a.value * b.value, a.magnitude * b.magnitude}; }

static void add(Sum *total, Sum term) {
  total->value += term.value;
  total->magnitude += term.magnitude;
}

// Adds a Q x P matrix, or its transpose, applied to the middle index of [outer][.][inner].
static void contract(const CeedScalar *matrix, CeedInt Q, CeedInt P, bool transpose, CeedInt outer,
                     CeedInt inner, const Sum *in, Sum *out) {
  for (CeedInt o = 0; o < outer; o++)
    for (CeedInt q = 0; q < Q; q++)
      for (CeedInt p = 0; p < P; p++) {
        const CeedInt at_q = (o * Q + q) * inner, at_p = (o * P + p) * inner;
        const CeedInt from = transpose ? at_q : at_p, to = transpose ? at_p : at_q;
        for (CeedInt i = 0; i < inner; i++)
          add(&out[to + i], times(sum_of(matrix[q * P + p]), in[from + i]));
      }
}

// Differentiates along `direction`, if that is not negative, and interpolates along the others.
static void add_tensor_plane(const Basis *basis, bool transpose, CeedInt direction, const Sum *u,
                             Sum *v) {
  const CeedInt P = basis->shape.P, Q = basis->shape.Q;
  const CeedInt from = transpose ? Q : P, to = transpose ? P : Q;
  CeedInt outer = transpose ? basis->num_qpts : basis->num_nodes, inner = 1;
  Sum *partial = NULL;

  for (CeedInt d = 0; d < basis->dim; d++, inner *= to) {
    outer /= from;
    Sum *next = d == basis->dim - 1 ? v : NEW(Sum, outer * to * inner);
    contract(d == direction ? basis->deriv : basis->interp, Q, P, transpose, outer, inner,
             d == 0 ? u : partial, next);
    free(partial);
    partial = next;
  }
}

static Sum tensor_weight(const Basis *basis, CeedInt point) {
  Sum weight = sum_of(1);
  for (CeedInt d = 0; d < basis->dim; d++, point /= basis->shape.Q)
    weight = times(weight, sum_of(basis->q_weight[point % basis->shape.Q]));
  return weight;
}

// libCEED extends a 1D basis function to any x as the polynomial through its values at the
// quadrature points. This takes the Lagrange form, where the backends take Chebyshev's.
static void functions_at(const Basis *basis, long double x, bool differentiate, Sum *functions) {
  const CeedInt P = basis->shape.P, Q = basis->shape.Q;

  memset(functions, 0, P * sizeof *functions);
  for (CeedInt q = 0; q < Q; q++) {
    long double value = 1, slope = 0;
    for (CeedInt k = 0; k < Q; k++) {
      if (k == q) continue;
      const long double gap = (long double)basis->q_ref[q] - basis->q_ref[k];
      slope = (slope * (x - basis->q_ref[k]) + value) / gap;
      value *= (x - basis->q_ref[k]) / gap;
    }
    for (CeedInt p = 0; p < P; p++)
      add(&functions[p],
          times(sum_of(differentiate ? slope : value), sum_of(basis->interp[q * P + p])));
  }
}

static void add_points_plane(const Basis *basis, bool transpose, CeedInt direction, CeedInt count,
                             CeedInt slots, const CeedScalar *x, const Sum *u, Sum *v) {
  const CeedInt P = basis->shape.P;
  Sum *functions = NEW(Sum, basis->dim * P);

  for (CeedInt i = 0; i < count; i++) {
    for (CeedInt d = 0; d < basis->dim; d++)
      functions_at(basis, x[d * slots + i], d == direction, &functions[d * P]);
    for (CeedInt node = 0; node < basis->num_nodes; node++) {
      Sum term = u[transpose ? i : node];
      for (CeedInt d = 0, rest = node; d < basis->dim; d++, rest /= P)
        term = times(term, functions[d * P + rest % P]);
      add(&v[transpose ? node : i], term);
    }
  }
  free(functions);
}

CeedInt reference_add(const Apply *apply, const Layout *layout, CeedInt elem, const CeedScalar *x,
                      const Sum *u, Sum *v) {
  const Basis *basis = apply->basis;
  const Shape shape = basis->shape;
  const bool transpose = apply->t_mode == CEED_TRANSPOSE;
  const bool interp = apply->eval_mode == CEED_EVAL_INTERP;
  const Field values = transpose ? layout->u : layout->v;

  if (apply->eval_mode == CEED_EVAL_WEIGHT) {
    for (CeedInt q = 0; q < basis->num_qpts; q++)
      add(&v[q], shape.space == TENSOR ? tensor_weight(basis, q) : sum_of(basis->q_weight[q]));
    return 1;
  }
  if (shape.space != TENSOR) {
    contract(interp ? basis->interp : basis->deriv, values.planes * shape.Q, shape.P, transpose, 1,
             1, u, v);
    return layout->u.planes * layout->u.size;
  }

  // Forward, the padding is evaluated like any point. The transpose must leave it out.
  const CeedInt summed_points = apply->num_points && transpose ? apply->num_points[elem] : 0;
  for (CeedInt plane = 0; plane < values.planes; plane++) {
    const CeedInt direction = interp ? -1 : plane;
    const Sum *in = transpose ? &u[plane * values.size] : u;
    Sum *out = transpose ? v : &v[plane * values.size];
    if (apply->num_points)
      add_points_plane(basis, transpose, direction, transpose ? summed_points : values.size,
                       values.size, x, in, out);
    else add_tensor_plane(basis, transpose, direction, in, out);
  }
  return basis->dim * (shape.P + shape.Q) + values.planes * summed_points;
}
