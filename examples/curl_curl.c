// Applies the operator of Maxwell's equations, curl curl + mass, with lowest-order Nedelec
// tetrahedra in the unit cube. Fields a + b x r lie in that space, so the discrete form of two of
// them must equal its exact integral.
#include "example.h"

#include "curl_curl_qfunction.h"

#include <math.h>
#include <string.h>

// Each cube is cut into six tetrahedra along its diagonal. Their edges all run towards larger
// coordinates, so neighbours agree on direction, and an edge is its first vertex and one of 7
// steps.
enum { CELLS = 5, SIDE = CELLS + 1, NUM_ELEM = 6 * CELLS * CELLS * CELLS };
enum { STEPS = 7, NUM_DOFS = STEPS * SIDE * SIDE * SIDE, P = 6, Q = 4 };

static const int edge_ends[P][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};

typedef struct {
  CeedScalar a[3], b[3];
} Field;

typedef struct {
  CeedScalar corners[4][3];
  CeedInt dofs[P];
} Tetrahedron;

static Tetrahedron tetrahedron(CeedInt elem) {
  const int first_axis = elem % 3, second_axis = (first_axis + 1 + elem / 3 % 2) % 3;
  const int steps[4] = {0, 1 << first_axis, 1 << first_axis | 1 << second_axis, STEPS};
  CeedInt vertices[4] = {0};
  Tetrahedron tet;

  for (int k = 0; k < 4; k++)
    for (int d = 0, cell = elem / 6, stride = 1; d < 3; d++, cell /= CELLS, stride *= SIDE) {
      const int i = cell % CELLS + (steps[k] >> d & 1);
      vertices[k] += i * stride;
      // Graded differently along each axis, so that no two elements are alike.
      tet.corners[k][d] = pow((double)i / CELLS, 1.1 + 0.2 * d);
    }
  for (int p = 0; p < P; p++) {
    const int from = edge_ends[p][0], to = edge_ends[p][1];
    tet.dofs[p] = STEPS * vertices[from] + steps[to] - steps[from] - 1;
  }
  return tet;
}

// Whitney's functions l_i grad l_j - l_j grad l_i, at a four-point rule exact for quadratics.
static int nedelec_basis_create(Ceed ceed, CeedBasis *basis) {
  const CeedScalar gradients[4][3] = {{-1, -1, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  CeedScalar interp[3 * Q * P], curl[3 * Q * P], q_ref[3 * Q], q_weight[Q];

  for (int q = 0; q < Q; q++) {
    CeedScalar l[4];
    for (int k = 0; k < 4; k++) l[k] = (5 + (k == q ? 3 : -1) * sqrt(5)) / 20;
    for (int d = 0; d < 3; d++) q_ref[d * Q + q] = l[d + 1];
    q_weight[q] = 1.0 / 24;
    for (int p = 0; p < P; p++) {
      const int i = edge_ends[p][0], j = edge_ends[p][1];
      CeedScalar half_curl[3];
      cross3(gradients[i], gradients[j], half_curl);
      for (int d = 0; d < 3; d++) {
        interp[(d * Q + q) * P + p] = l[i] * gradients[j][d] - l[j] * gradients[i][d];
        curl[(d * Q + q) * P + p] = 2 * half_curl[d];
      }
    }
  }
  return CeedBasisCreateHcurl(ceed, CEED_TOPOLOGY_TET, 1, P, Q, interp, curl, q_ref, q_weight,
                              basis);
}

// A degree of freedom is the field's integral along an edge. r starts at the centre of the cube.
static CeedVector interpolate(Ceed ceed, Field field) {
  CeedVector vector;
  CeedScalar *dofs = vector_open(ceed, NUM_DOFS, &vector);

  for (CeedInt elem = 0; elem < NUM_ELEM; elem++) {
    const Tetrahedron tet = tetrahedron(elem);
    for (int p = 0; p < P; p++) {
      const CeedScalar *from = tet.corners[edge_ends[p][0]], *to = tet.corners[edge_ends[p][1]];
      CeedScalar r[3], edge[3], rotation[3];
      for (int d = 0; d < 3; d++) {
        r[d] = (from[d] + to[d] - 1) / 2;
        edge[d] = to[d] - from[d];
      }
      cross3(field.b, r, rotation);
      dofs[tet.dofs[p]] = dot3(field.a, edge) + dot3(rotation, edge);
    }
  }
  CeedVectorRestoreArray(vector, &dofs);
  return vector;
}

static CeedQFunction qfunction_create(Ceed ceed) {
  CeedQFunction qfunction;
  CeedQFunctionCreateInterior(ceed, 1, CurlCurlMass, CurlCurlMass_loc, &qfunction);
  CeedQFunctionAddInput(qfunction, "u", 3, CEED_EVAL_INTERP);
  CeedQFunctionAddInput(qfunction, "curl u", 3, CEED_EVAL_CURL);
  CeedQFunctionAddInput(qfunction, "jacobian", 9, CEED_EVAL_NONE);
  CeedQFunctionAddInput(qfunction, "weights", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(qfunction, "v", 3, CEED_EVAL_INTERP);
  CeedQFunctionAddOutput(qfunction, "curl v", 3, CEED_EVAL_CURL);
  return qfunction;
}

static CeedOperator operator_create(Ceed ceed, CeedBasis basis) {
  CeedInt offsets[NUM_ELEM * P];
  CeedVector jacobians;
  CeedScalar *jacobian = vector_open(ceed, NUM_ELEM * 9 * Q, &jacobians);
  for (CeedInt elem = 0; elem < NUM_ELEM; elem++) {
    const Tetrahedron tet = tetrahedron(elem);
    memcpy(&offsets[elem * P], tet.dofs, sizeof tet.dofs);
    for (int i = 0; i < 9; i++)
      for (int q = 0; q < Q; q++)
        jacobian[(elem * 9 + i) * Q + q] = tet.corners[1 + i / 3][i % 3] - tet.corners[0][i % 3];
  }
  CeedVectorRestoreArray(jacobians, &jacobian);

  CeedElemRestriction edges, points;
  CeedElemRestrictionCreate(ceed, NUM_ELEM, P, 1, 1, NUM_DOFS, CEED_MEM_HOST, CEED_COPY_VALUES,
                            offsets, &edges);
  CeedElemRestrictionCreateStrided(ceed, NUM_ELEM, Q, 9, NUM_ELEM * 9 * Q, (CeedInt[]){1, Q, 9 * Q},
                                   &points);

  CeedQFunction qfunction = qfunction_create(ceed);
  CeedOperator op;
  const char *const active_fields[] = {"u", "curl u", "v", "curl v"};
  CeedOperatorCreate(ceed, qfunction, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, &op);
  for (int i = 0; i < 4; i++)
    CeedOperatorSetField(op, active_fields[i], edges, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "jacobian", points, CEED_BASIS_NONE, jacobians);
  CeedOperatorSetField(op, "weights", CEED_ELEMRESTRICTION_NONE, basis, CEED_VECTOR_NONE);

  CeedQFunctionDestroy(&qfunction);
  CeedElemRestrictionDestroy(&edges);
  CeedElemRestrictionDestroy(&points);
  CeedVectorDestroy(&jacobians);
  return op;
}

// libCEED 0.12's GPU operators cannot take a curl, so there ferroceed refuses the basis.
static CeedBasis basis_or_exit(Ceed ceed) {
  CeedBasis basis;
  const char *message;
  CeedSetErrorHandler(ceed, CeedErrorStore);
  if (nedelec_basis_create(ceed, &basis)) {
    CeedGetErrorMessage(ceed, &message);
    puts(message);
    exit(strstr(message, "libCEED 0.12") ? EXIT_CANNOT_RUN : EXIT_FAILURE);
  }
  CeedSetErrorHandler(ceed, CeedErrorAbort);
  return basis;
}

int main(int argc, char **argv) {
  const Field trial = {{1, -2, 0.5}, {0.3, 0.7, -1.1}}, test = {{2, 0.25, 1}, {1.5, 0.2, -0.4}};
  Ceed ceed = example_start(argc, argv);
  CeedBasis basis = basis_or_exit(ceed);
  CeedOperator op = operator_create(ceed, basis);
  CeedVector u = interpolate(ceed, trial), v = interpolate(ceed, test), image;

  CeedVectorCreate(ceed, NUM_DOFS, &image);
  CeedOperatorApply(op, u, image, CEED_REQUEST_IMMEDIATE);
  const double computed = vector_dot(v, image);

  // The curl is 2 b, and each coordinate of r has mean square 1/12.
  const double exact = dot3(trial.a, test.a) + (4 + 2.0 / 12) * dot3(trial.b, test.b);
  printf("%d tetrahedra: computed %.15g, exact %.15g\n", NUM_ELEM, computed, exact);
  example_report_fusion();

  CeedVectorDestroy(&u);
  CeedVectorDestroy(&v);
  CeedVectorDestroy(&image);
  CeedOperatorDestroy(&op);
  CeedBasisDestroy(&basis);
  // Each of the two curls amplifies rounding by one over the mesh size.
  return example_finish(ceed, fabs(computed - exact) <= 4 * CELLS * CELLS * EPSILON * fabs(exact));
}
