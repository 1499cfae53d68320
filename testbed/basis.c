#include "basis.h"

#include <ceed/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int CreateDense(Ceed, CeedElemTopology, CeedInt, CeedInt, CeedInt, const CeedScalar *,
                        const CeedScalar *, const CeedScalar *, const CeedScalar *, CeedBasis *);
typedef int GetMatrix(CeedBasis, const CeedScalar **);

static const struct {
  const char *name;
  CeedEvalMode deriv_mode;
  CreateDense *create;
  GetMatrix *get_interp, *get_deriv;
} spaces[] = {
    [TENSOR] = {"tensor", CEED_EVAL_GRAD, NULL, CeedBasisGetInterp1D, CeedBasisGetGrad1D},
    [H1] = {"H1", CEED_EVAL_GRAD, CeedBasisCreateH1, CeedBasisGetInterp, CeedBasisGetGrad},
    [HDIV] = {"H(div)", CEED_EVAL_DIV, CeedBasisCreateHdiv, CeedBasisGetInterp, CeedBasisGetDiv},
    [HCURL] = {"H(curl)", CEED_EVAL_CURL, CeedBasisCreateHcurl, CeedBasisGetInterp,
               CeedBasisGetCurl},
};

static CeedInt dimension(Shape shape) { return shape.topo >> 16; }

static int create_random(Ceed ceed, Shape s, CeedBasis *handle) {
  const CeedInt dim = dimension(s);
  CeedScalar *interp = random_scalars(dim * s.Q * s.P), *deriv = random_scalars(dim * s.Q * s.P);
  CeedScalar *q_ref = random_scalars(dim * s.Q), *q_weight = random_scalars(s.Q);
  int error;

  if (s.space == TENSOR) {
    // AtPoints interpolates through q_ref, which random points would make ill-conditioned.
    CeedScalar *gauss_weights = NEW(CeedScalar, s.Q);
    CeedGaussQuadrature(s.Q, q_ref, gauss_weights);
    free(gauss_weights);
    error = CeedBasisCreateTensorH1(ceed, dim, s.num_comp, s.P, s.Q, interp, deriv, q_ref, q_weight,
                                    handle);
  } else {
    error = spaces[s.space].create(ceed, s.topo, s.num_comp, s.P, s.Q, interp, deriv, q_ref,
                                   q_weight, handle);
  }
  free(interp);
  free(deriv);
  free(q_ref);
  free(q_weight);
  return error;
}

// Each function points along one axis, where it has one factor fewer to choose from than along the
// other two.
static int create_products(Ceed ceed, Shape s, CeedBasis *handle) {
  CeedInt degree = 1, q = 1;
  while (3 * degree * (degree + 1) * (degree + 1) < s.P) degree++;
  while (q * q * q < s.Q) q++;
  const CeedInt factors = 2 * degree + 1, part = s.Q * s.P;
  CeedScalar *values = random_scalars(factors * q), *slopes = random_scalars(factors * q);
  CeedScalar *interp = NEW(CeedScalar, 3 * part), *curl = NEW(CeedScalar, 3 * part);
  CeedScalar *q_ref = random_scalars(3 * s.Q), *q_weight = random_scalars(s.Q);

  for (CeedInt entry = 0; entry < part; entry++) {
    const CeedInt node = entry % s.P, along = node % 3;
    CeedScalar value[3], slope[3];
    for (CeedInt axis = 0, point = entry / s.P, rest = node / 3; axis < 3; axis++, point /= q) {
      const CeedInt choices = degree + (axis != along);
      const CeedInt place = ((axis == along ? 0 : degree) + rest % choices) * q + point % q;
      value[axis] = values[place];
      slope[axis] = slopes[place];
      rest /= choices;
    }
    const CeedInt next = (along + 1) % 3, last = (along + 2) % 3;
    interp[along * part + entry] = value[along] * value[next] * value[last];
    curl[next * part + entry] = value[along] * value[next] * slope[last];
    curl[last * part + entry] = -value[along] * slope[next] * value[last];
  }
  const int error =
      CeedBasisCreateHcurl(ceed, HEX, s.num_comp, s.P, s.Q, interp, curl, q_ref, q_weight, handle);
  CeedScalar *arrays[] = {values, slopes, interp, curl, q_ref, q_weight};
  for (size_t i = 0; i < COUNT(arrays); i++) free(arrays[i]);
  return error;
}

Basis basis_describe(Shape shape) {
  const CeedInt dim = dimension(shape), power = shape.space == TENSOR ? dim : 1;
  return (Basis){.shape = shape,
                 .dim = dim,
                 .num_nodes = CeedIntPow(shape.P, power),
                 .num_qpts = CeedIntPow(shape.Q, power),
                 .deriv_mode = spaces[shape.space].deriv_mode};
}

int basis_create(Ceed ceed, Shape shape, Basis *basis) {
  *basis = basis_describe(shape);
  if (shape.matrices == RANDOM) {
    CeedCall(create_random(ceed, shape, &basis->handle));
  } else if (shape.matrices == PRODUCTS) {
    CeedCall(create_products(ceed, shape, &basis->handle));
  } else {
    const CeedQuadMode quadrature = shape.matrices == LAGRANGE ? CEED_GAUSS : CEED_GAUSS_LOBATTO;
    CeedCall(CeedBasisCreateTensorH1Lagrange(ceed, basis->dim, shape.num_comp, shape.P, shape.Q,
                                             quadrature, &basis->handle));
  }
  CeedCall(spaces[shape.space].get_interp(basis->handle, &basis->interp));
  CeedCall(spaces[shape.space].get_deriv(basis->handle, &basis->deriv));
  CeedCall(CeedBasisGetQRef(basis->handle, &basis->q_ref));
  return CeedBasisGetQWeights(basis->handle, &basis->q_weight);
}

CeedInt basis_q_comp(const Basis *basis, CeedEvalMode eval_mode) {
  switch (eval_mode) {
  case CEED_EVAL_INTERP: return basis->deriv_mode == CEED_EVAL_GRAD ? 1 : basis->dim;
  case CEED_EVAL_GRAD: return basis->dim;
  case CEED_EVAL_CURL: return basis->dim == 3 ? 3 : 1;
  default: return 1;
  }
}

bool shape_equal(Shape a, Shape b) { return !memcmp(&a, &b, sizeof a); }

const char *shape_name(Shape shape) {
  static const char *const matrices[] = {"random", "Lagrange", "collocated", "products"};
  static char name[96];
  snprintf(name, sizeof name, "%s %dD P=%d Q=%d num_comp=%d %s", spaces[shape.space].name,
           dimension(shape), shape.P, shape.Q, shape.num_comp, matrices[shape.matrices]);
  return name;
}
