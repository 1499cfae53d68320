#include "element.h"

#include <math.h>
#include <string.h>

static Element dense(Space space, CeedElemTopology topo, CeedInt k) {
  const CeedInt on_tets[][ENTITY_KINDS] = {
      [H1] = {1, k - 1, (k - 1) * (k - 2) / 2, (k - 1) * (k - 2) * (k - 3) / 6},
      [HCURL] = {0, k, k * (k - 1), k * (k - 1) * (k - 2) / 2},
      [HDIV] = {0, 0, k * (k + 1) / 2, (k - 1) * k * (k + 1) / 2}};
  const CeedInt on_hexes[ENTITY_KINDS] = {0, k, 2 * k * (k - 1), 3 * k * (k - 1) * (k - 1)};

  Element element = {space, topo, .dim = 3, .degree = k};
  memcpy(element.nodes_on, topo == TET ? on_tets[space] : on_hexes, sizeof element.nodes_on);
  element.size = element_first_node(element, ENTITY_KINDS);
  return element;
}

Element element_with(Space space, CeedElemTopology topo, CeedInt P) {
  if (space == TENSOR) {
    const Basis basis = basis_describe((Shape){space, topo, .P = P, .Q = 1});
    return (Element){space, topo, basis.dim, P - 1, .size = basis.num_nodes};
  }
  Element element = dense(space, topo, 1);
  while (element.size < P) element = dense(space, topo, element.degree + 1);
  return element.size == P ? element : (Element){0};
}

CeedInt element_size(Space space, CeedElemTopology topo, CeedInt degree) {
  return dense(space, topo, degree).size;
}

CeedInt element_entities(Element element, int kind) {
  static const CeedInt of_tet[] = {4, 6, 4, 1}, of_hex[] = {8, 12, 6, 1};
  return (element.topo == TET ? of_tet : of_hex)[kind];
}

CeedInt element_first_node(Element element, int kind) {
  CeedInt first = 0;
  for (int lower = 0; lower < kind; lower++)
    first += element_entities(element, lower) * element.nodes_on[lower];
  return first;
}

CeedInt elements_per_cell(Element element) { return element.topo == TET ? 6 : 1; }

double element_new_nodes(Element element) {
  const int directions = element.space == HCURL || element.space == HDIV ? element.dim : 1;
  return directions * pow(element.degree, element.dim) / elements_per_cell(element);
}
