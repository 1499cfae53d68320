#include "mesh.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TET_VERTICES = 4, ALL_VERTICES = 15, TETS = 6 };

// Places in a cell, on a lattice that is `pitch` times finer than the cells. Elements that share a
// place share what lies there.
typedef struct {
  CeedInt pitch, per_element, count;
  Position *places; // [element of the cell][place]
} Stencil;

static Stencil stencil_create(Element element, CeedInt pitch, CeedInt per_element) {
  return (Stencil){pitch, per_element,
                   .places = NEW(Position, elements_per_cell(element) * per_element)};
}

static Position digits_of(CeedInt number, CeedInt base) {
  return (Position){{number % base, number / base % base, number / base / base}};
}

static Stencil tensor_nodes(Element element) {
  Stencil stencil = stencil_create(element, element.degree, element.size);
  for (CeedInt node = 0; node < element.size; node++)
    stencil.places[stencil.count++] = digits_of(node, element.degree + 1);
  return stencil;
}

// An entity lies at its middle, which is halfway along as many axes as it has dimensions.
static Stencil hex_entities(Element element, int kind) {
  Stencil stencil = stencil_create(element, 2, element_entities(element, kind));
  for (CeedInt i = 0; i < 27; i++) {
    const Position place = digits_of(i, 3);
    if (place.at[0] % 2 + place.at[1] % 2 + place.at[2] % 2 == kind)
      stencil.places[stencil.count++] = place;
  }
  return stencil;
}

// Each tetrahedron crosses its cell by the three axes, in an order of its own. `vertices` is a set
// of four bits.
static Position sum_of_vertices(int tet, int vertices) {
  const int first = tet / 2, low = first == 0, high = first == 2 ? 1 : 2;
  const int axes[] = {first, tet % 2 ? high : low, tet % 2 ? low : high};
  Position sum;
  for (int step = 0; step < 3; step++)
    sum.at[axes[step]] = __builtin_popcount(vertices >> step >> 1);
  return sum;
}

static bool is_entity(int vertices, int kind) { return __builtin_popcount(vertices) == kind + 1; }

static Stencil tet_entities(Element element, int kind) {
  Stencil stencil = stencil_create(element, kind + 1, element_entities(element, kind));
  for (int tet = 0; tet < TETS; tet++)
    for (int vertices = 1; vertices <= ALL_VERTICES; vertices++)
      if (is_entity(vertices, kind))
        stencil.places[stencil.count++] = sum_of_vertices(tet, vertices);
  return stencil;
}

static size_t index_in_lattice(Position position, size_t width) {
  return position.at[0] + width * (position.at[1] + width * position.at[2]);
}

// Gives each place `repeats` nodes, from the element's `column` on, and frees the stencil.
static void add_nodes(const Box *box, Stencil stencil, CeedInt repeats, CeedInt column,
                      bool in_rows, Mesh *mesh) {
  const size_t width = (size_t)box->side * stencil.pitch + 1;
  const CeedInt per_cell = stencil.count / stencil.per_element;
  size_t *steps = NEW(size_t, stencil.count);
  for (CeedInt i = 0; i < stencil.count; i++) steps[i] = index_in_lattice(stencil.places[i], width);
  // For each place that has been met, the end of its nodes.
  CeedInt *ends = in_rows ? NULL : NEW(CeedInt, pow(width, box->dim)), num_nodes = mesh->num_nodes;

  for (CeedInt e = 0; e < mesh->num_elem; e++) {
    const size_t corner = stencil.pitch * index_in_lattice(box->cells[e / per_cell], width);
    const size_t *own_steps = &steps[e % per_cell * stencil.per_element];
    CeedInt *offsets = &mesh->offsets[e * mesh->elem_size + column];
    for (CeedInt i = 0; i < stencil.per_element; i++) {
      const size_t place = corner + own_steps[i];
      if (ends && !ends[place]) ends[place] = num_nodes + repeats;
      const CeedInt end = ends ? ends[place] : (CeedInt)place + 1;
      for (CeedInt node = end - repeats; node < end; node++) *offsets++ = node;
      if (end > num_nodes) num_nodes = end;
    }
  }
  mesh->num_nodes = num_nodes;
  free(ends);
  free(steps);
  free(stencil.places);
}

static bool toss_coin(void) {
  enum { BITS = 30 };
  static CeedInt bits, left;
  if (!left) bits = random_below(1 << BITS), left = BITS;
  return bits >> --left & 1;
}

// As in an unstructured mesh, about half the functions point against their global direction.
static void flip_at_random(Mesh *mesh) {
  const size_t count = (size_t)mesh->num_elem * mesh->elem_size;
  mesh->flipped = NEW(bool, count);
  for (size_t i = 0; i < count; i++) mesh->flipped[i] = toss_coin();
}

// Besides, the functions on faces come in pairs, and half of them take in their partner.
static void mix_at_random(CeedInt first_on_faces, CeedInt end_of_faces, Mesh *mesh) {
  CeedInt8 *row = mesh->tridiagonal = NEW(CeedInt8, (size_t)3 * mesh->num_elem * mesh->elem_size);
  for (CeedInt e = 0; e < mesh->num_elem; e++)
    for (CeedInt node = 0; node < mesh->elem_size; node++, row += 3) {
      row[1] = 1 - 2 * toss_coin();
      if (node >= first_on_faces && node < end_of_faces)
        row[(node - first_on_faces) % 2 ? 0 : 2] = -toss_coin();
    }
}

Mesh mesh_create(const Box *box, Element element, CeedInt num_elem, CeedInt num_comp,
                 Orientation orientation) {
  const bool in_rows = box->numbering == IN_ROWS;
  const size_t count = (size_t)num_elem * element.size;
  Mesh mesh = {num_elem, element.size, num_comp, .offsets = NEW(CeedInt, count)};

  if (element.space == TENSOR) add_nodes(box, tensor_nodes(element), 1, 0, in_rows, &mesh);
  for (int kind = 0; kind < ENTITY_KINDS; kind++)
    if (element.nodes_on[kind])
      add_nodes(box, (element.topo == TET ? tet_entities : hex_entities)(element, kind),
                element.nodes_on[kind], element_first_node(element, kind), false, &mesh);

  mesh.comp_stride = in_rows ? mesh.num_nodes : 1;
  for (size_t i = 0; !in_rows && num_comp > 1 && i < count; i++) mesh.offsets[i] *= num_comp;

  if (orientation == ORIENTED) flip_at_random(&mesh);
  if (orientation == CURL_ORIENTED)
    mix_at_random(element_first_node(element, FACE), element_first_node(element, INTERIOR), &mesh);
  return mesh;
}

static bool is_on_surface(const Box *box, CeedInt elem, int face) {
  const Position cell = box->cells[elem / TETS], sum = sum_of_vertices(elem % TETS, face);
  for (CeedInt d = 0; d < 3; d++)
    if ((3 * cell.at[d] + sum.at[d]) % (3 * box->side) == 0) return true;
  return false;
}

// Copies the offsets of a face's edges and then its own, and returns their end.
static CeedInt *copy_face(Element element, const CeedInt *of_tet, int face, CeedInt *to) {
  for (int kind = VERTEX; kind <= FACE; kind++)
    for (int vertices = 1; vertices <= ALL_VERTICES; vertices++) {
      if (!is_entity(vertices, kind)) continue;
      if (!(vertices & ~face)) to = mempcpy(to, of_tet, element.nodes_on[kind] * sizeof *to);
      of_tet += element.nodes_on[kind];
    }
  return to;
}

Mesh mesh_boundary(const Box *box, Element element, const Mesh *volume) {
  const CeedInt on_edges = 3 * element.nodes_on[EDGE], size = on_edges + element.nodes_on[FACE];
  const size_t most_triangles = (size_t)12 * box->side * box->side;
  Mesh mesh = {0,
               size,
               volume->num_comp,
               volume->comp_stride,
               volume->num_nodes,
               .offsets = NEW(CeedInt, most_triangles * size)};

  CeedInt *next = mesh.offsets;
  for (CeedInt e = 0; e < volume->num_elem; e++)
    for (int opposite = 0; opposite < TET_VERTICES; opposite++) {
      const int face = ALL_VERTICES ^ 1 << opposite;
      if (is_on_surface(box, e, face))
        next = copy_face(element, &volume->offsets[e * volume->elem_size], face, next);
    }
  mesh.num_elem = (next - mesh.offsets) / size;
  mix_at_random(on_edges, size, &mesh);
  return mesh;
}

void mesh_free(Mesh *mesh) {
  free(mesh->offsets);
  free(mesh->flipped);
  free(mesh->tridiagonal);
}

CeedSize mesh_length(const Mesh *mesh) { return (CeedSize)mesh->num_nodes * mesh->num_comp; }

int mesh_coupling(const Mesh *mesh, CeedInt elem, CeedInt node, int step) {
  const size_t entry = (size_t)elem * mesh->elem_size + node;
  if (node + step < 0 || node + step >= mesh->elem_size) return 0;
  if (mesh->tridiagonal) return mesh->tridiagonal[3 * entry + 1 + step];
  return step ? 0 : mesh->flipped && mesh->flipped[entry] ? -1 : 1;
}

double bytes_per_node(Orientation orientation) {
  const size_t sizes[] = {[ORIENTED] = sizeof(bool), [CURL_ORIENTED] = 3 * sizeof(CeedInt8)};
  return sizeof(CeedInt) + sizes[orientation];
}
