// Neighbouring elements must share exactly the nodes of their common vertices, edges and faces. The
// counts of distinct nodes in a box of N^3 cells show that.
#include "../operators/mesh.h"
#include "../operators/particles.h"

#include <stdio.h>
#include <stdlib.h>

// Not a power of two, so that the curve has to leave cells out.
enum { N = 5, CELLS = N * N * N };

static int checks, failures;

static void expect(const char *what, CeedInt degree, CeedInt found, CeedInt expected) {
  checks++;
  if (found == expected) return;
  printf("FAIL: %s, degree %d: %d, expected %d\n", what, degree, found, expected);
  failures++;
}

static CeedInt distinct_entries(const Mesh *mesh) {
  bool *seen = NEW(bool, mesh_length(mesh));
  CeedInt count = 0;
  for (CeedInt i = 0; i < mesh->num_elem * mesh->elem_size; i++)
    for (CeedInt comp = 0; comp < mesh->num_comp; comp++) {
      const CeedInt entry = mesh->offsets[i] + comp * mesh->comp_stride;
      if (entry < 0 || entry >= mesh_length(mesh)) die("entry %d is out of range", entry);
      count += !seen[entry];
      seen[entry] = true;
    }
  free(seen);
  return count;
}

static Element element_of(Space space, CeedElemTopology topo, CeedInt k) {
  return element_with(space, topo, space == TENSOR ? k + 1 : element_size(space, topo, k));
}

static void check_volume(const char *what, Element element, CeedInt num_nodes) {
  const CeedInt num_elem = elements_per_cell(element) * CeedIntPow(N, element.dim);
  for (Numbering numbering = 0; numbering < NUMBERINGS; numbering++) {
    Box box = box_create(element.dim, N, numbering);
    Mesh mesh = mesh_create(&box, element, num_elem, 2, UNORIENTED);
    expect(what, element.degree, distinct_entries(&mesh), 2 * num_nodes);
    expect(what, element.degree, mesh_length(&mesh), 2 * num_nodes);
    mesh_free(&mesh);
    box_free(&box);
  }
}

static void check_boundary(CeedInt k) {
  const CeedInt triangles = 12 * N * N, edges = 3 * triangles / 2;
  const Element element = element_of(HCURL, TET, k);
  Box box = box_create(3, N, ON_CURVE);
  Mesh volume = mesh_create(&box, element, 6 * CELLS, 1, CURL_ORIENTED);
  Mesh boundary = mesh_boundary(&box, element, &volume);
  expect("boundary triangles", k, boundary.num_elem, triangles);
  expect("boundary nodes", k, distinct_entries(&boundary), k * edges + k * (k - 1) * triangles);
  mesh_free(&boundary);
  mesh_free(&volume);
  box_free(&box);
}

static void check_free_surface(void) {
  enum { ELEMENTS = 4000 };
  Particles particles = particles_create(FREE_SURFACE, CROWDED_POINTS, ELEMENTS);
  CeedInt with_count[CROWDED_POINTS + 1] = {0};
  for (CeedInt e = 0; e < ELEMENTS; e++) with_count[particles_in(&particles, e)]++;
  expect("empty cells", 1, with_count[0], 2000);
  expect("usual cells", 1, with_count[8], 1996);
  expect("crowded cells", 1, with_count[200], 4);
  particles_free(&particles);
}

int main(void) {
  // Edges run along the axes, across each square, and through each cell. Euler gives the faces.
  const CeedInt tets = 6 * CELLS, edges = 3 * N * (N + 1) * (2 * N + 1) + CELLS;
  const CeedInt faces = 1 - CeedIntPow(N + 1, 3) + edges + tets;

  for (CeedInt k = 1; k <= 4; k++) {
    const CeedInt across = N * k + 1;
    check_volume("lines", element_of(TENSOR, LINE, k), across);
    check_volume("squares", element_of(TENSOR, QUAD, k), across * across);
    check_volume("hexahedra", element_of(TENSOR, HEX, k), CeedIntPow(across, 3));
    check_volume("H(curl) hexahedra", element_of(HCURL, HEX, k), 3 * N * k * across * across);
    check_volume("H1 tetrahedra", element_of(H1, TET, k), CeedIntPow(across, 3));
    check_volume("H(curl) tetrahedra", element_of(HCURL, TET, k),
                 k * edges + k * (k - 1) * faces + k * (k - 1) * (k - 2) / 2 * tets);
    check_volume("H(div) tetrahedra", element_of(HDIV, TET, k),
                 k * (k + 1) / 2 * (faces + (k - 1) * tets));
    check_boundary(k);
  }
  check_free_surface();
  if (!failures) printf("PASS: %d counts of the meshes\n", checks);
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
