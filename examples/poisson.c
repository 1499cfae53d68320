// Solves -laplace(u) = f in the unit cube, with u = 0 on its faces, on curved cubic hexahedra.
// The exact solution is sin(pi x) sin(pi y) sin(pi z). Halving the mesh size must cut the error
// by about 2^4.
#include "example.h"

#include <math.h>

enum { DEGREE = 3, P = DEGREE + 1, Q = DEGREE + 2, MAX_ITERATIONS = 1000 };

typedef struct {
  CeedInt num_elem, num_nodes;
  CeedElemRestriction scalar_nodes, coordinate_nodes;
  CeedBasis scalar_basis, coordinate_basis;
  CeedVector coordinates, exact;
  CeedVector interior; // 1 inside, 0 on the boundary
} Mesh;

static double exact_solution(const double x[3]) {
  return sin(M_PI * x[0]) * sin(M_PI * x[1]) * sin(M_PI * x[2]);
}

// Bends the inside of the cube and leaves its faces in place.
static void bend(double x[3]) {
  const double bulge = 0.1 * exact_solution(x);
  x[0] += bulge;
  x[1] -= bulge;
  x[2] += bulge / 2;
}

static void place_nodes(Ceed ceed, CeedInt cells, Mesh *mesh) {
  const CeedInt side = cells * DEGREE + 1, n = mesh->num_nodes;
  CeedScalar lobatto[P];
  CeedScalar *coordinates = vector_open(ceed, 3 * n, &mesh->coordinates);
  CeedScalar *exact = vector_open(ceed, n, &mesh->exact);
  CeedScalar *interior = vector_open(ceed, n, &mesh->interior);

  CeedLobattoQuadrature(P, lobatto, NULL);
  for (CeedInt node = 0; node < n; node++) {
    double x[3];
    interior[node] = 1;
    for (CeedInt d = 0, rest = node; d < 3; d++, rest /= side) {
      const CeedInt i = rest % side, cell = i / DEGREE;
      x[d] = (cell + (lobatto[i % DEGREE] + 1) / 2) / cells;
      if (i == 0 || i == side - 1) interior[node] = 0;
    }
    bend(x);
    for (CeedInt d = 0; d < 3; d++) coordinates[d * n + node] = x[d];
    exact[node] = exact_solution(x);
  }
  CeedVectorRestoreArray(mesh->coordinates, &coordinates);
  CeedVectorRestoreArray(mesh->exact, &exact);
  CeedVectorRestoreArray(mesh->interior, &interior);
}

static Mesh mesh_create(Ceed ceed, CeedInt cells) {
  const CeedInt side = cells * DEGREE + 1, size = P * P * P;
  Mesh mesh = {.num_elem = cells * cells * cells, .num_nodes = side * side * side};
  CeedInt *offsets = calloc(mesh.num_elem * size, sizeof *offsets);

  for (CeedInt i = 0; i < mesh.num_elem * size; i++)
    for (CeedInt e = i / size, p = i % size, stride = 1; stride < mesh.num_nodes; stride *= side) {
      offsets[i] += (e % cells * DEGREE + p % P) * stride;
      e /= cells;
      p /= P;
    }
  CeedElemRestrictionCreate(ceed, mesh.num_elem, size, 1, 1, mesh.num_nodes, CEED_MEM_HOST,
                            CEED_COPY_VALUES, offsets, &mesh.scalar_nodes);
  CeedElemRestrictionCreate(ceed, mesh.num_elem, size, 3, mesh.num_nodes, 3 * mesh.num_nodes,
                            CEED_MEM_HOST, CEED_COPY_VALUES, offsets, &mesh.coordinate_nodes);
  free(offsets);

  CeedBasisCreateTensorH1Lagrange(ceed, 3, 1, P, Q, CEED_GAUSS, &mesh.scalar_basis);
  CeedBasisCreateTensorH1Lagrange(ceed, 3, 3, P, Q, CEED_GAUSS, &mesh.coordinate_basis);
  place_nodes(ceed, cells, &mesh);
  return mesh;
}

static void mesh_destroy(Mesh *mesh) {
  CeedElemRestrictionDestroy(&mesh->scalar_nodes);
  CeedElemRestrictionDestroy(&mesh->coordinate_nodes);
  CeedBasisDestroy(&mesh->scalar_basis);
  CeedBasisDestroy(&mesh->coordinate_basis);
  CeedVectorDestroy(&mesh->coordinates);
  CeedVectorDestroy(&mesh->exact);
  CeedVectorDestroy(&mesh->interior);
}

// A bilinear form from libCEED's gallery: one QFunction stores geometry, the other applies it.
typedef struct {
  const char *build, *apply, *input, *output;
  CeedInt q_data_size;
} Form;

static const Form mass = {"Mass3DBuild", "MassApply", "u", "v", 1};
static const Form stiffness = {"Poisson3DBuild", "Poisson3DApply", "du", "dv", 6};

static CeedOperator gallery_operator(Ceed ceed, const char *name) {
  CeedQFunction qfunction;
  CeedOperator op;
  CeedQFunctionCreateInteriorByName(ceed, name, &qfunction);
  CeedOperatorCreate(ceed, qfunction, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, &op);
  CeedQFunctionDestroy(&qfunction);
  return op;
}

static CeedOperator form_operator(Ceed ceed, const Mesh *mesh, Form form) {
  const CeedInt points = Q * Q * Q, length = mesh->num_elem * points * form.q_data_size;
  CeedElemRestriction q_points;
  CeedVector q_data;
  CeedElemRestrictionCreateStrided(ceed, mesh->num_elem, points, form.q_data_size, length,
                                   CEED_STRIDES_BACKEND, &q_points);
  CeedVectorCreate(ceed, length, &q_data);

  CeedOperator build = gallery_operator(ceed, form.build);
  CeedOperatorSetField(build, "dx", mesh->coordinate_nodes, mesh->coordinate_basis,
                       CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(build, "weights", CEED_ELEMRESTRICTION_NONE, mesh->coordinate_basis,
                       CEED_VECTOR_NONE);
  CeedOperatorSetField(build, "qdata", q_points, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorApply(build, mesh->coordinates, q_data, CEED_REQUEST_IMMEDIATE);

  CeedOperator op = gallery_operator(ceed, form.apply);
  CeedOperatorSetField(op, form.input, mesh->scalar_nodes, mesh->scalar_basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "qdata", q_points, CEED_BASIS_NONE, q_data);
  CeedOperatorSetField(op, form.output, mesh->scalar_nodes, mesh->scalar_basis, CEED_VECTOR_ACTIVE);

  CeedOperatorDestroy(&build);
  CeedElemRestrictionDestroy(&q_points);
  CeedVectorDestroy(&q_data);
  return op;
}

static void apply_inside(CeedOperator op, const Mesh *mesh, CeedVector in, CeedVector out) {
  CeedOperatorApply(op, in, out, CEED_REQUEST_IMMEDIATE);
  CeedVectorPointwiseMult(out, out, mesh->interior);
}

// Starts from u = 0, with the right-hand side in `residual`. Returns the number of iterations.
static int conjugate_gradients(Ceed ceed, CeedOperator op, const Mesh *mesh, CeedVector residual,
                               CeedVector u) {
  CeedVector direction, image;
  CeedVectorCreate(ceed, mesh->num_nodes, &direction);
  CeedVectorCreate(ceed, mesh->num_nodes, &image);
  CeedVectorSetValue(direction, 0);
  CeedVectorSetValue(u, 0);

  double squared = vector_dot(residual, residual), previous = squared;
  const double goal = 1e-12 * squared;
  int iterations = 0;
  for (; squared > goal && iterations < MAX_ITERATIONS; iterations++) {
    CeedVectorScale(direction, squared / previous);
    CeedVectorAXPY(direction, 1, residual);
    apply_inside(op, mesh, direction, image);
    const double step = squared / vector_dot(direction, image);
    CeedVectorAXPY(u, step, direction);
    CeedVectorAXPY(residual, -step, image);
    previous = squared;
    squared = vector_dot(residual, residual);
  }
  CeedVectorDestroy(&direction);
  CeedVectorDestroy(&image);
  return iterations;
}

// Returns the L2 distance between the solution and the exact one's interpolant.
static double solve(Ceed ceed, CeedInt cells) {
  Mesh mesh = mesh_create(ceed, cells);
  CeedOperator M = form_operator(ceed, &mesh, mass), K = form_operator(ceed, &mesh, stiffness);
  CeedVector u, work;
  CeedVectorCreate(ceed, mesh.num_nodes, &u);
  CeedVectorCreate(ceed, mesh.num_nodes, &work);

  apply_inside(M, &mesh, mesh.exact, work);
  CeedVectorScale(work, 3 * M_PI * M_PI);
  const int iterations = conjugate_gradients(ceed, K, &mesh, work, u);

  CeedVectorAXPY(u, -1, mesh.exact);
  CeedOperatorApply(M, u, work, CEED_REQUEST_IMMEDIATE);
  const double error = sqrt(vector_dot(u, work));
  printf("%4d elements, %5d nodes: %3d iterations, error %.2e\n", mesh.num_elem, mesh.num_nodes,
         iterations, error);

  CeedVectorDestroy(&u);
  CeedVectorDestroy(&work);
  CeedOperatorDestroy(&M);
  CeedOperatorDestroy(&K);
  mesh_destroy(&mesh);
  return error;
}

int main(int argc, char **argv) {
  Ceed ceed = example_start(argc, argv);
  const double coarse = solve(ceed, 3), fine = solve(ceed, 6);
  const double order = log2(coarse / fine);
  printf("Order of convergence: %.2f (theory: at least %d)\n", order, DEGREE + 1);
  example_report_fusion();
  return example_finish(ceed, order > DEGREE + 0.5 && fine > 0 && fine < 1e-4);
}
