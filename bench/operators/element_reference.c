#include "element_reference.h"

#include "gather.h"

#include <ceed/backend.h>
#include <math.h>
#include <stdlib.h>

// The most that one field has at a point.
enum { MAX_FIELD_SIZE = 3 * MAX_COMPONENTS };

// One element's evaluation.
typedef struct {
  const Operator *op;
  const Suboperator *sub;
  CeedInt elem, num_points;
  CeedScalar *coordinates; // [axis][point]; NULL for the quadrature points
} Evaluation;

// A QFunction's inputs or its outputs, each as [component][plane][point].
typedef struct {
  PointFields fields;
  Sum *arrays[MAX_FIELDS];
} Side;

typedef struct {
  CeedScalar of[MAX_FIELDS][MAX_FIELD_SIZE];
} PointValues;

CeedSize *element_indices(const Mesh *mesh, CeedInt elem) {
  CeedSize *indices = NEW(CeedSize, mesh->num_comp * mesh->elem_size), *next = indices;
  for (CeedSize comp = 0; comp < mesh->num_comp; comp++)
    for (CeedInt node = 0; node < mesh->elem_size; node++)
      *next++ = mesh->offsets[elem * mesh->elem_size + node] + comp * mesh->comp_stride;
  return indices;
}

static Sum *to_sums(CeedScalar *values, CeedInt count) {
  Sum *sums = NEW(Sum, count);
  for (CeedInt i = 0; i < count; i++) sums[i] = sum_of(values[i]);
  free(values);
  return sums;
}

// Applies the element's orientation, or its transpose, and frees `in`.
static Sum *orient(const Mesh *mesh, CeedInt elem, CeedTransposeMode t_mode, Sum *in) {
  Sum *out = NEW(Sum, mesh->num_comp * mesh->elem_size);
  for (CeedInt i = 0; i < mesh->num_comp * mesh->elem_size; i++)
    for (int step = -1; step <= 1; step++) {
      const int factor = mesh_coupling(mesh, elem, i % mesh->elem_size, step);
      if (!factor) continue;
      const CeedInt from = t_mode == CEED_TRANSPOSE ? i : i + step, to = 2 * i + step - from;
      out[to].value += factor * in[from].value;
      out[to].magnitude += abs(factor) * in[from].magnitude;
    }
  free(in);
  return out;
}

static Sum *read_nodes(const Operator *op, const Mesh *mesh, CeedInt elem) {
  const CeedInt count = mesh->num_comp * mesh->elem_size;
  CeedSize *indices = element_indices(mesh, elem);
  Sum *values = to_sums(gather(op->arrays.u, indices, count), count);
  free(indices);
  return orient(mesh, elem, CEED_NOTRANSPOSE, values);
}

// From an array of `size` entries a point, as [entry][point].
static CeedScalar *read_points(const Evaluation *at, const CeedScalar *array, CeedInt size) {
  const Particles *particles = &at->op->problem->particles;
  CeedInt strides[3] = {size, 1}; // of points, of entries and of elements
  CeedSize first;
  if (particles->offsets) {
    first = (CeedSize)first_particle_in(particles, at->elem) * size;
  } else {
    // The pointer's type differs between versions of libCEED.
    if (CeedElemRestrictionGetELayout(at->sub->points, (void *)strides)) die("unknown layout");
    first = (CeedSize)at->elem * strides[2];
  }

  CeedSize *indices = NEW(CeedSize, size * at->num_points), *next = indices;
  for (CeedSize entry = 0; entry < size; entry++)
    for (CeedSize point = 0; point < at->num_points; point++)
      *next++ = first + point * strides[0] + entry * strides[1];
  CeedScalar *values = gather(array, indices, size * at->num_points);
  free(indices);
  return values;
}

static CeedInt planes_of(const Evaluation *at, PointField field) {
  return basis_q_comp(&at->sub->basis, field.eval_mode);
}

// Adds a field's basis, or its transpose, applied to each component. Returns the chain's length.
static CeedInt add_field(const Evaluation *at, PointField field, CeedTransposeMode t_mode,
                         const Sum *in, Sum *out) {
  if (field.eval_mode == CEED_EVAL_NONE) {
    for (CeedInt i = 0; i < field.size * at->num_points; i++) out[i] = in[i];
    return 0;
  }
  const Apply apply = {&at->sub->basis, 1, field.eval_mode, t_mode,
                       .num_points = at->coordinates ? &at->num_points : NULL};
  const Layout layout = apply_layout(&apply);
  CeedInt chain = 0;
  for (CeedInt comp = 0; comp < layout.v.num_comp; comp++)
    chain = reference_add(&apply, &layout, 0, at->coordinates,
                          &in[field_offset(layout.u, 0, comp, 0) * layout.u.planes],
                          &out[field_offset(layout.v, 0, comp, 0) * layout.v.planes]);
  return chain;
}

// A QFunction counts a field's entries by plane, and then by component.
static Sum *entry_of(const Evaluation *at, const Side *side, CeedInt field, CeedInt entry,
                     CeedInt point) {
  const CeedInt planes = planes_of(at, side->fields.list[field]);
  const CeedInt num_comp = side->fields.list[field].size / planes;
  return &side->arrays[field]
                      [(entry % num_comp * planes + entry / num_comp) * at->num_points + point];
}

#define EACH_ENTRY(side, field, entry)                                                             \
  for (CeedInt field = 0; field < (side)->fields.count; field++)                                   \
    for (CeedInt entry = 0; entry < (side)->fields.list[field].size; entry++)

typedef struct {
  CeedQFunctionUser function;
  void *context;
} Callable;

static PointValues call(Callable callable, const PointValues *in) {
  PointValues out = {0};
  const CeedScalar *inputs[MAX_FIELDS];
  CeedScalar *outputs[MAX_FIELDS];
  for (int i = 0; i < MAX_FIELDS; i++) inputs[i] = in->of[i], outputs[i] = out.of[i];
  if (callable.function(callable.context, 1, inputs, outputs)) die("a QFunction failed");
  return out;
}

// The QFunction is its own definition. An output's magnitude is what the inputs' magnitudes become
// through it, which a nudge to each input shows.
static void evaluate_point(const Evaluation *at, Callable callable, CeedInt point, const Side *in,
                           const Side *out) {
  const double nudge = 0x1p-10;
  PointValues inputs = {0};
  EACH_ENTRY(in, f, i) inputs.of[f][i] = entry_of(at, in, f, i, point)->value;
  const PointValues outputs = call(callable, &inputs);
  PointValues change = {0};

  EACH_ENTRY(in, f, i) {
    // The data is exact, and may pick a branch.
    if (in->fields.list[f].is_data) continue;
    const CeedScalar exact = inputs.of[f][i];
    inputs.of[f][i] += nudge * entry_of(at, in, f, i, point)->magnitude;
    const PointValues nudged = call(callable, &inputs);
    inputs.of[f][i] = exact;
    EACH_ENTRY(out, g, j) change.of[g][j] += fabs(nudged.of[g][j] - outputs.of[g][j]);
  }
  EACH_ENTRY(out, g, j) {
    const double value = outputs.of[g][j];
    *entry_of(at, out, g, j, point) = (Sum){value, fmax(fabs(value), change.of[g][j] / nudge)};
  }
}

static void evaluate_points(const Evaluation *at, const Side *in, const Side *out) {
  const CeedQFunction qfunction = at->sub->qfunction;
  Callable callable;
  if (CeedQFunctionGetUserFunction(qfunction, &callable.function) ||
      CeedQFunctionGetContextData(qfunction, CEED_MEM_HOST, &callable.context))
    die("cannot call a QFunction on the host");
  for (CeedInt point = 0; point < at->num_points; point++)
    evaluate_point(at, callable, point, in, out);
  if (CeedQFunctionRestoreContextData(qfunction, &callable.context)) die("a context is locked");
}

// Adds to v. Returns the length of the longest chain of additions.
static CeedInt evaluate(const Evaluation *at, const CeedScalar *data, const Sum *u, Sum *v) {
  Side in = {.fields = qfunction_inputs(at->sub->qfunction)};
  Side out = {.fields = qfunction_outputs(at->sub->qfunction)};
  CeedInt forward = 0, rest = 0;

  for (CeedInt i = 0; i < in.fields.count; i++) {
    const PointField field = in.fields.list[i];
    const CeedInt count = field.size * at->num_points;
    in.arrays[i] =
        field.is_data ? to_sums(read_points(at, data, field.size), count) : NEW(Sum, count);
    if (!field.is_data)
      forward = CeedIntMax(forward, add_field(at, field, CEED_NOTRANSPOSE, u, in.arrays[i]));
    rest += field.size;
  }
  for (CeedInt i = 0; i < out.fields.count; i++)
    out.arrays[i] = NEW(Sum, out.fields.list[i].size * at->num_points);
  evaluate_points(at, &in, &out);
  for (CeedInt i = 0; i < out.fields.count; i++)
    rest += add_field(at, out.fields.list[i], CEED_TRANSPOSE, out.arrays[i], v);

  for (int i = 0; i < MAX_FIELDS; i++) free(in.arrays[i]), free(out.arrays[i]);
  return forward + rest;
}

Sum *element_reference(const Operator *op, int index, CeedInt elem, CeedInt *chain) {
  const Particles *particles = &op->problem->particles;
  const Part *part = &op->problem->parts[index];
  const Suboperator *sub = &op->parts[index];
  const Mesh *output = part_output(part);
  Sum *v = NEW(Sum, output->num_comp * output->elem_size);

  Evaluation at = {op, sub, elem, .num_points = sub->basis.num_qpts};
  if (particles->offsets) {
    at.num_points = particles_in(particles, elem);
    if (!at.num_points) return v;
    at.coordinates = read_points(&at, op->arrays.coordinates, sub->basis.dim);
  }
  Sum *u = read_nodes(op, part_input(part), elem);
  *chain = CeedIntMax(*chain, evaluate(&at, op->arrays.data[index], u, v));
  free(u);
  free(at.coordinates);
  return orient(output, elem, CEED_TRANSPOSE, v);
}
