#include "kinds.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define CUBES(basis_matrices) TENSOR, basis_matrices, .on_cubes = true
#define OPERATOR(its_law) .is_operator = true, .law = its_law

static const Kind kinds[] = {
    {"tensor", "a tensor basis", CUBES(LAGRANGE)},
    {"collocated", "one whose points are its nodes", CUBES(COLLOCATED)},
    {"h1", "a dense H1 basis", .space = H1},
    {"hcurl", "a dense H(curl) basis", .space = HCURL},
    {"hdiv", "a dense H(div) basis", .space = HDIV},
    {"points", "a tensor basis at arbitrary points", CUBES(LAGRANGE), .at_points = true},

    {"mass", "a mass operator, in 1D to 3D, of 1 to 9 components", CUBES(LAGRANGE), OPERATOR(MASS)},
    {"poisson", "Poisson's, likewise", CUBES(LAGRANGE), OPERATOR(POISSON)},
    {"collocated-poisson", "the same with P = Q", CUBES(COLLOCATED), OPERATOR(POISSON)},
    {"elastic", "linear elasticity, in 2D or 3D", CUBES(LAGRANGE), OPERATOR(ELASTICITY)},
    {"flow", "a nonlinear residual of 5 components", CUBES(LAGRANGE), OPERATOR(FLOW)},

    {"tet-poisson", "Poisson's on tetrahedra", H1, OPERATOR(POISSON)},
    {"tet-elastic", "elasticity on tetrahedra", H1, OPERATOR(ELASTICITY)},
    {"curlcurl", "curl-curl on oriented tetrahedra", HCURL, OPERATOR(POISSON), ORIENTED},
    {"maxwell", "curl-curl plus mass on curl-oriented tetrahedra", HCURL, OPERATOR(CURL_CURL_MASS),
     CURL_ORIENTED},
    {"hex-maxwell", "the same on dense, oriented hexahedra", HCURL, .on_cubes = true,
     OPERATOR(CURL_CURL_MASS), ORIENTED},
    {"nedelec-maxwell", "the same with products of 1D functions, as Palace has", HCURL, PRODUCTS,
     .on_cubes = true, OPERATOR(CURL_CURL_MASS), ORIENTED},
    {"composite", "maxwell, and a mass operator on the mesh's boundary", HCURL,
     OPERATOR(CURL_CURL_MASS), CURL_ORIENTED, .has_boundary = true},
    {"divdiv", "div-div plus mass on oriented tetrahedra", HDIV, OPERATOR(DIV_DIV_MASS), ORIENTED},
    {"transfer", "from H(curl) tetrahedra of P nodes to those of Q", HCURL, OPERATOR(PROLONGATION),
     CURL_ORIENTED},

    {"mpm", "elasticity at points", CUBES(LAGRANGE), .at_points = true, OPERATOR(ELASTICITY)},
    {"points-mass", "a mass operator at points", CUBES(LAGRANGE), .at_points = true,
     OPERATOR(MASS)}};

const Kind *kind_named(const char *name) {
  for (size_t i = 0; i < COUNT(kinds); i++)
    if (!strcmp(name, kinds[i].name)) return &kinds[i];
  die("unknown kind '%s'", name);
}

static const char *refuse_size(Shape shape, const char *column, CeedInt size) {
  static char text[80];
  if (element_with(shape.space, shape.topo, size).degree) return NULL;
  CeedInt sizes[4];
  for (int i = 0; i < 4; i++) sizes[i] = element_size(shape.space, shape.topo, i + 1);
  snprintf(text, sizeof text, "this operator has %s = %d, %d, %d, %d...", column, sizes[0],
           sizes[1], sizes[2], sizes[3]);
  return text;
}

static const char *refuse_components(const Kind *kind, CeedInt dim, CeedInt num_comp) {
  if (kind->space == HCURL || kind->space == HDIV)
    return num_comp == 1 ? NULL : "this operator has one component";
  if (kind->law == ELASTICITY)
    return dim > 1 && num_comp == dim ? NULL : "elasticity is 2D or 3D, with as many components";
  if (kind->law == FLOW) return dim == 3 && num_comp == 5 ? NULL : "flow is 3D, with 5 components";
  return num_comp <= MAX_COMPONENTS ? NULL : "this operator has 1 to 9 components";
}

const char *kind_refuses(const Kind *kind, Shape shape) {
  if (kind->matrices == COLLOCATED && (shape.P != shape.Q || shape.P < 2))
    return "a collocated basis has P = Q >= 2";
  if (!kind->is_operator) return NULL;

  const CeedInt dim = basis_describe(shape).dim;
  const char *reason = refuse_components(kind, dim, shape.num_comp);
  if (reason) return reason;
  if (kind->space == TENSOR) return shape.P < 2 ? "this operator has P >= 2" : NULL;
  if (dim != 3) return "this operator is 3D";
  if (kind->matrices == PRODUCTS && CeedIntPow(lround(cbrt(shape.Q)), 3) != shape.Q)
    return "this operator's Q is a cube";
  reason = refuse_size(shape, "P", shape.P);
  return reason || kind->law != PROLONGATION ? reason : refuse_size(shape, "Q", shape.Q);
}

const char *kind_family(const Kind *kind) {
  if (!kind->is_operator) return "";
  return kind->at_points ? "points" : kind->space == TENSOR ? "tensor" : "dense";
}

void print_kinds(void) {
  for (const Kind *kind = kinds; kind < kinds + COUNT(kinds); kind++) {
    if (kind == kinds || kind->is_operator != kind[-1].is_operator)
      puts(kind->is_operator ? "Kinds of operator:" : "Kinds of basis:");
    printf("  %-20s%s\n", kind->name, kind->summary);
  }
}
