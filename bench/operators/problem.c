#include "problem.h"

#include <math.h>
#include <stdint.h>

enum { SCALAR = sizeof(CeedScalar), INDEX = sizeof(CeedInt) };

static bool is_transfer(const Row *row) { return row->kind->law == PROLONGATION; }

static Element basis_element(const Row *row) {
  return element_with(row->shape.space, row->shape.topo, row->shape.P);
}

static Element fine_element(const Row *row) {
  return element_with(row->shape.space, row->shape.topo, row->shape.Q);
}

static Part first_part(const Row *row) {
  Part part = {.shape = row->shape};
  // Palace declares a transfer's matrix as a basis on a line.
  if (is_transfer(row)) part.shape.space = H1, part.shape.topo = LINE;
  part.physics = physics_of(row->transpose ? PROLONGATION_TRANSPOSED : row->kind->law, part.shape);
  return part;
}

static Part boundary_part(const Box *box, Element element, const Mesh *volume) {
  const Mesh mesh = mesh_boundary(box, element, volume);
  const CeedInt num_qpts = (element.degree + 1) * (element.degree + 2) / 2;
  const Shape shape = {HCURL, TRIANGLE, mesh.elem_size, num_qpts, 1, RANDOM};
  return (Part){shape, physics_of(BOUNDARY_MASS, shape), .mesh = mesh};
}

static CeedInt coordinates(const Row *row) {
  return row->kind->at_points ? basis_describe(row->shape).dim : 0;
}

// Stock pads every element to this count.
static double most_points(const Row *row) {
  return row->kind->at_points ? row->points_per_elem : basis_describe(row->shape).num_qpts;
}

static double nodes_per_element(const Row *row, const Part *part) {
  return basis_describe(part->shape).num_nodes + (is_transfer(row) ? part->shape.Q : 0);
}

// All but the global vectors.
static double part_bytes(const Row *row, const Part *part, double num_elem, double num_points) {
  return num_points * (part->physics.data_size + coordinates(row)) * SCALAR +
         num_elem * nodes_per_element(row, part) * bytes_per_node(row->kind->orientation);
}

static double part_flops(const Row *row, const Part *part, double num_points) {
  const bool has_factors = part->shape.space == TENSOR || part->shape.matrices == PRODUCTS;
  if (has_factors && !row->kind->at_points) return 0;
  // Sum factorisation lets a gradient at a point cost about two interpolations.
  const double products = row->kind->at_points
                              ? part->physics.values + 2 * part->physics.derivatives
                              : physics_planes(part->physics, part->shape);
  const double directions = is_transfer(row) ? 1 : 2;
  return 2 * directions * products * num_points * part->shape.num_comp *
         basis_describe(part->shape).num_nodes;
}

static double bytes_per_element(const Row *row, const Part *part) {
  const Element in = basis_element(row), out = is_transfer(row) ? fine_element(row) : in;
  const double points = mean_points_per_element(row->spread, most_points(row));
  return part_bytes(row, part, 1, points) +
         (element_new_nodes(in) + element_new_nodes(out)) * row->shape.num_comp * SCALAR;
}

static double count_elements(const Row *row, const Options *options, const Part *part) {
  if (options->num_elem) return options->num_elem;
  if (row->num_elem) return fmin(row->num_elem, options->max_elements);

  const Element element = basis_element(row);
  const double traffic = row->traffic ? row->traffic : options->traffic;
  const double per_cell = elements_per_cell(element);
  const double side = side_within(element.dim, traffic / bytes_per_element(row, part) / per_cell);
  return fmin(per_cell * pow(fmax(side, 2), element.dim), options->max_elements);
}

static CeedInt side_of_box(Element element, double num_elem) {
  return side_holding(element.dim, num_elem / elements_per_cell(element));
}

Problem problem_plan(const Row *row, const Options *options) {
  const Part part = first_part(row);
  const Element element = basis_element(row);
  const double num_elem = count_elements(row, options, &part);

  // A box that is only partly filled may have more nodes than its elements use.
  const double lattice =
      pow(element.degree * (double)side_of_box(element, num_elem) + 1, element.dim);
  const double nodes = fmax(num_elem * nodes_per_element(row, &part), lattice);
  const double data =
      num_elem * (most_points(row) * fmax(part.physics.data_size, coordinates(row)) + 1);
  const bool fits = fmax(nodes * row->shape.num_comp, data) < INT32_MAX;
  return (Problem){row, fits ? num_elem : 0, 1, .parts = {part}};
}

double problem_footprint(const Problem *problem) {
  const Row *row = problem->row;
  const Part *part = problem->parts;
  const double num_comp = row->shape.num_comp, nodes = nodes_per_element(row, part);

  // Unfused, values and derivatives are stored on both sides of the QFunction. At points so are
  // the data and the coordinates, and two work vectors are as long as the data.
  double at_a_point = 2 * num_comp * physics_planes(part->physics, part->shape) * SCALAR;
  if (row->kind->at_points)
    at_a_point += (3 * part->physics.data_size + coordinates(row)) * SCALAR + 4 * INDEX;
  const double at_a_node = 3 * num_comp * SCALAR + 3 * INDEX;
  return problem->num_elem *
         (bytes_per_element(row, part) + most_points(row) * at_a_point + nodes * at_a_node);
}

void problem_build(Problem *problem) {
  const Row *row = problem->row;
  const CeedInt num_elem = problem->num_elem, num_comp = row->shape.num_comp;
  const Element element = basis_element(row);
  Box box = box_create(element.dim, side_of_box(element, num_elem), row->numbering);
  Part *part = problem->parts;

  part->mesh = mesh_create(&box, element, num_elem, num_comp, row->kind->orientation);
  if (is_transfer(row))
    part->fine = mesh_create(&box, fine_element(row), num_elem, num_comp, row->kind->orientation);
  if (row->kind->has_boundary)
    problem->parts[problem->num_parts++] = boundary_part(&box, element, &part->mesh);
  if (row->kind->at_points)
    problem->particles = particles_create(row->spread, row->points_per_elem, num_elem);
  box_free(&box);
}

void problem_free(Problem *problem) {
  for (int i = 0; i < problem->num_parts; i++) {
    mesh_free(&problem->parts[i].mesh);
    mesh_free(&problem->parts[i].fine);
  }
  particles_free(&problem->particles);
}

const Mesh *part_input(const Part *part) {
  return part->physics.law == PROLONGATION_TRANSPOSED ? &part->fine : &part->mesh;
}

const Mesh *part_output(const Part *part) {
  return part->physics.law == PROLONGATION ? &part->fine : &part->mesh;
}

CeedSize part_points(const Problem *problem, const Part *part) {
  if (problem->row->kind->at_points) return problem->particles.count;
  return (CeedSize)part->mesh.num_elem * basis_describe(part->shape).num_qpts;
}

Cost problem_cost(const Problem *problem) {
  const Part *first = problem->parts;
  Cost cost = {.bytes =
                   SCALAR * (mesh_length(part_input(first)) + mesh_length(part_output(first)))};
  for (const Part *part = first; part < first + problem->num_parts; part++) {
    const double num_points = part_points(problem, part);
    cost.bytes += part_bytes(problem->row, part, part->mesh.num_elem, num_points);
    cost.flops += part_flops(problem->row, part, num_points);
  }
  return cost;
}

// A deterministic transpose lists every entry by its node, and has two indices for each node.
static double table_bytes(bool deterministic, double entries, double num_nodes) {
  return deterministic ? (entries + 2 * num_nodes) * INDEX : 0;
}

double problem_restriction_bytes(const Problem *problem, bool deterministic) {
  const Row *row = problem->row;
  double bytes = 0;
  for (const Part *part = problem->parts; part < problem->parts + problem->num_parts; part++) {
    const double entries = part->mesh.num_elem * nodes_per_element(row, part);
    // A boundary has few of the vector's nodes.
    const double num_nodes = fmin(entries, part->mesh.num_nodes + part->fine.num_nodes);
    bytes += entries * bytes_per_node(row->kind->orientation) +
             table_bytes(deterministic, entries, num_nodes);
  }
  if (!row->kind->at_points) return bytes;

  // The coordinates' and the data's each keep the offsets as given, the counts, and padded offsets.
  const double num_elem = problem->num_elem, count = problem->particles.count;
  const double padded = num_elem * most_points(row);
  return bytes +
         2 * ((2 * num_elem + count + padded) * INDEX + table_bytes(deterministic, padded, count));
}
