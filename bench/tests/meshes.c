// Neighbouring elements must share exactly the nodes of their common edges and faces. The counts
// of distinct nodes in a cube of n^3 cells show that.
#include "../mesh.h"

#include <stdio.h>
#include <stdlib.h>

enum { N = 4, CELLS = N * N * N };

static bool has_distinct_nodes(Shape shape, CeedInt num_elem, CeedInt expected) {
  Mesh mesh = mesh_create(shape, num_elem);
  bool *seen = NEW(bool, mesh.num_nodes);
  CeedInt count = 0;
  for (CeedInt i = 0; i < mesh.num_elem * mesh.elem_size; i++) {
    const CeedInt node = mesh.offsets[i];
    if (node < 0 || node >= mesh.num_nodes) die("node %d is out of range", node);
    count += !seen[node];
    seen[node] = true;
  }
  printf("%s: %s: %d nodes, expected %d\n", count == expected ? "PASS" : "FAIL", shape_name(shape),
         count, expected);
  free(seen);
  mesh_free(&mesh);
  return count == expected;
}

int main(void) {
  // Edges run along the axes, across each square, and through each cell. Euler gives the faces.
  const CeedInt tets = 6 * CELLS, edges = 3 * N * (N + 1) * (2 * N + 1) + CELLS;
  const CeedInt faces = 1 - CeedIntPow(N + 1, 3) + edges + tets;
  bool passed = true;

  for (CeedInt k = 1; k <= 4; k++) {
    const Shape hex = {TENSOR, HEX, k + 1, k + 2, 1, LAGRANGE};
    const Shape tet = {HCURL, TET, k * (k + 2) * (k + 3) / 2, 4, 1, RANDOM};
    passed &= has_distinct_nodes(hex, CELLS, CeedIntPow(N * k + 1, 3));
    passed &= has_distinct_nodes(
        tet, tets, k * edges + k * (k - 1) * faces + k * (k - 1) * (k - 2) / 2 * tets);
  }
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
