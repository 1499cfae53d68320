#include "mesh.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

// A cell is cut into tetrahedra along its diagonal. Its corners are masks of three bits, one for
// each axis. An edge or a face belongs to its lowest corner, which so has this many of each.
enum { TETS = 6, EDGES = 7, FACES = 12, TOP_CORNER = 7 };

typedef struct {
  CeedInt edge, face, interior; // functions on one of each
} Nedelec;

CeedInt nedelec_degree(CeedInt num_nodes) {
  CeedInt k = 1;
  while (k * (k + 2) * (k + 3) / 2 < num_nodes) k++;
  return k * (k + 2) * (k + 3) / 2 == num_nodes ? k : 0;
}

static Nedelec nedelec(CeedInt num_nodes) {
  const CeedInt k = nedelec_degree(num_nodes);
  return (Nedelec){k, k * (k - 1), k * (k - 1) * (k - 2) / 2};
}

static CeedInt nodes_per_corner(Nedelec on) {
  return EDGES * on.edge + FACES * on.face + TETS * on.interior;
}

double mesh_nodes_per_element(Shape shape) {
  if (shape.space == TENSOR) return pow(shape.P - 1, 3);
  return (double)nodes_per_corner(nedelec(shape.P)) / TETS;
}

// Numbers the faces by the steps to their middle and highest corners.
static CeedInt face_number(int middle, int highest) {
  CeedInt number = 0;
  for (int high = 1; high <= highest; high++)
    for (int low = 1; low < (high < highest ? high : middle); low++) number += (low & high) == low;
  return number;
}

// The nodes of tetrahedron `tet` in the first cell. `strides` count nodes between corners.
static void first_tetrahedron(int tet, Nedelec on, const CeedInt *strides, CeedInt *nodes) {
  const int first_axis = tet % 3, second_axis = (first_axis + 1 + tet / 3) % 3;
  const int corners[] = {0, 1 << first_axis, 1 << first_axis | 1 << second_axis, TOP_CORNER};
  const CeedInt faces = EDGES * on.edge, interiors = faces + FACES * on.face;

  for (int a = 0; a < 4; a++) {
    CeedInt owner = 0;
    for (int d = 0; d < 3; d++) owner += (corners[a] >> d & 1) * strides[d];
    for (int b = a + 1; b < 4; b++) {
      const int step = corners[b] - corners[a];
      for (CeedInt i = 0; i < on.edge; i++) *nodes++ = owner + (step - 1) * on.edge + i;
      for (int c = b + 1; c < 4; c++)
        for (CeedInt i = 0; i < on.face; i++)
          *nodes++ = owner + faces + face_number(step, corners[c] - corners[a]) * on.face + i;
    }
  }
  for (CeedInt i = 0; i < on.interior; i++) *nodes++ = interiors + tet * on.interior + i;
}

static void first_hexahedron(CeedInt P, CeedInt width, CeedInt *nodes) {
  for (CeedInt z = 0; z < P; z++)
    for (CeedInt y = 0; y < P; y++)
      for (CeedInt x = 0; x < P; x++) *nodes++ = (z * width + y) * width + x;
}

Mesh mesh_create(Shape shape, CeedInt num_elem) {
  const bool hexahedra = shape.space == TENSOR;
  const CeedInt per_cell = hexahedra ? 1 : TETS, size = basis_describe(shape).num_nodes;
  const CeedInt cells = (num_elem - 1) / per_cell + 1, side = ceil(cbrt(cells));
  const CeedInt layers = (cells - 1) / (side * side) + 1;

  // Nodes lie in blocks on a lattice, with `pitch` of its points from one cell to the next.
  const CeedInt pitch = hexahedra ? shape.P - 1 : 1, width = side * pitch + 1;
  const CeedInt block = hexahedra ? 1 : nodes_per_corner(nedelec(size));
  const double num_nodes = (double)block * width * width * (layers * pitch + 1);
  const double num_qpts = (double)num_elem * basis_describe(shape).num_qpts;
  if (fmax(fmax(num_nodes, (double)num_elem * size) * shape.num_comp, 9 * num_qpts) > INT32_MAX)
    return (Mesh){0};

  const CeedInt step = block * pitch, strides[] = {step, step * width, step * width * width};
  CeedInt *first_cell = NEW(CeedInt, per_cell * size);
  if (hexahedra) first_hexahedron(shape.P, width, first_cell);
  for (int tet = 0; !hexahedra && tet < TETS; tet++)
    first_tetrahedron(tet, nedelec(size), strides, &first_cell[tet * size]);

  Mesh mesh = {num_elem, size, num_nodes, NEW(CeedInt, num_elem * size),
               hexahedra ? NULL : NEW(bool, (size_t)num_elem *size)};
  for (CeedInt e = 0; e < num_elem; e++) {
    const CeedInt cell = e / per_cell, *nodes = &first_cell[e % per_cell * size];
    const CeedInt origin = cell % side * strides[0] + cell / side % side * strides[1] +
                           cell / side / side * strides[2];
    for (CeedInt p = 0; p < size; p++) mesh.offsets[e * size + p] = origin + nodes[p];
    // As in an unstructured mesh, about half the functions point against their global direction.
    const CeedInt signs = hexahedra ? 0 : random_below(1 << 30);
    for (CeedInt p = 0; !hexahedra && p < size; p++)
      mesh.flipped[e * size + p] = signs >> p % 30 & 1;
  }
  free(first_cell);
  return mesh;
}

void mesh_free(Mesh *mesh) {
  free(mesh->offsets);
  free(mesh->flipped);
}
