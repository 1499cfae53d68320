#include "predict.h"

#include "testbed/reference.h"

#include <stdlib.h>

typedef struct {
  const Part *part;
  CeedInt index, num_points;
  CeedScalar *x; // [axis][point], at points
} Element;

// Restrictions. Element values are [component][node].

static Bounded *gather(const Element *elem, const Binding *field, const Tracked *vector,
                       CeedInt size) {
  const CeedInt num_comp = field->restriction->spec.num_comp;
  Bounded *values = NEW(Bounded, num_comp * size);

  for (CeedInt i = 0; i < num_comp * size; i++) {
    Term terms[3];
    Total total = {0};
    for (int k = restriction_terms(field->restriction, elem->index, i / size, i % size, terms);
         k--;)
      total_add(&total, product(exactly(terms[k].factor), vector->expected[terms[k].index]));
    values[i] = total_of(total);
  }
  return values;
}

static void scatter(const Element *elem, const Binding *field, const Bounded *values, CeedInt size,
                    Total *totals) {
  for (CeedInt i = 0; i < field->restriction->spec.num_comp * size; i++) {
    Term terms[3];
    for (int k = restriction_terms(field->restriction, elem->index, i / size, i % size, terms);
         k--;)
      total_add(&totals[terms[k].index], product(exactly(terms[k].factor), values[i]));
  }
}

// Bases. Values at points are [plane][component][point].

static CeedInt count_planes(const Element *elem, const Binding *field) {
  return basis_q_comp(field->basis, field_eval_mode(&elem->part->spec, field->spec));
}

// The most roundings between an input and an output of a basis. At points, the functions must be
// evaluated too, each from a polynomial of Q terms.
static CeedInt count_roundings(const Element *elem, const Binding *field, bool transpose) {
  if (!field->basis) return 0;
  const Shape shape = field->basis->shape;
  const CeedInt planes = count_planes(elem, field), dim = field->basis->dim;

  if (shape.space != TENSOR) return transpose ? planes * shape.Q : shape.P;
  if (!elem->x) return dim * (shape.P + shape.Q) + planes;
  return dim * (shape.P + 3 * shape.Q) + (transpose ? planes * elem->num_points : 0);
}

// A sum of n rounded terms is the exact sum of terms that are each off by n roundings, so those are
// charged to the inputs. They are charged for the largest input, and each output gets the largest
// error, because a sound change of basis (even-odd, Chebyshev) spreads error over an element.
static void contract(const Element *elem, const Binding *field, bool transpose, CeedInt roundings,
                     const Bounded *in, Bounded *out) {
  const Basis *basis = field->basis;
  const CeedInt num_comp = basis->shape.num_comp;
  const Field nodes = {1, num_comp, 1, basis->num_nodes};
  const Field points = {count_planes(elem, field), num_comp, 1, elem->num_points};
  const Layout layout = {.u = transpose ? points : nodes, .v = transpose ? nodes : points};
  const Apply apply = {basis, 1, field_eval_mode(&elem->part->spec, field->spec),
                       transpose ? CEED_TRANSPOSE : CEED_NOTRANSPOSE,
                       .num_points = elem->x ? &elem->num_points : NULL};
  const CeedSize from = layout.u.planes * layout.u.size, to = layout.v.planes * layout.v.size;
#define AT(side, i) (field_offset(layout.side, i / layout.side.size, c, 0) + i % layout.side.size)

  for (CeedInt c = 0; c < num_comp; c++) {
    Sum *u = NEW(Sum, from), *v = NEW(Sum, to);
    long double largest = 0, error = 0;
    for (CeedSize i = 0; i < from; i++) largest = fmaxl(largest, at_most(in[AT(u, i)]));
    for (CeedSize i = 0; i < from; i++)
      u[i] = (Sum){in[AT(u, i)].value, in[AT(u, i)].error + roundings * EPSILON * largest};
    reference_add(&apply, &layout, 0, elem->x, u, v);
    for (CeedSize i = 0; i < to; i++) error = fmaxl(error, v[i].magnitude);
    for (CeedSize i = 0; i < to; i++) out[AT(v, i)] = (Bounded){v[i].value, error};
    free(u);
    free(v);
  }
}

// At points, libCEED's weights are all 1.
static void weigh(const Element *elem, const Basis *basis, Bounded *out) {
  Sum *weights = NEW(Sum, elem->num_points);
  if (!elem->x)
    reference_add(&(Apply){basis, 1, .eval_mode = CEED_EVAL_WEIGHT}, &(Layout){0}, 0, NULL, NULL,
                  weights);
  for (CeedInt q = 0; q < elem->num_points; q++)
    out[q] = elem->x ? exactly(1)
                     : (Bounded){weights[q].value, basis->dim * EPSILON * weights[q].magnitude};
  free(weights);
}

// Elements

static CeedInt count_values(const Part *part, const Binding *fields, int count) {
  CeedInt values = 0;
  for (int f = 0; f < count; f++) values += field_size(&part->spec, fields[f].spec);
  return values;
}

static void read_field(const Element *elem, const Binding *field, const Tracked *active,
                       Bounded *out) {
  if (!field->restriction) {
    weigh(elem, field->basis, out);
    return;
  }
  const CeedInt size = field->basis ? field->basis->num_nodes : elem->num_points;
  Bounded *values = gather(elem, field, field->vector ? field->vector : active, size);
  if (field->basis) contract(elem, field, false, count_roundings(elem, field, false), values, out);
  else
    for (CeedInt i = 0; i < field->spec.num_comp * size; i++) out[i] = values[i];
  free(values);
}

static void write_field(const Element *elem, const Binding *field, const Bounded *in,
                        Total *totals) {
  if (!field->basis) {
    scatter(elem, field, in, elem->num_points, totals);
    return;
  }
  // A kernel may sum several outputs in one contraction.
  CeedInt roundings = 0;
  for (int f = 0; f < elem->part->num_outputs; f++)
    roundings += count_roundings(elem, &elem->part->out[f], true);

  Bounded *values = NEW(Bounded, field->basis->shape.num_comp * field->basis->num_nodes);
  contract(elem, field, true, roundings, in, values);
  scatter(elem, field, values, field->basis->num_nodes, totals);
  free(values);
}

static CeedScalar *coordinates(const Element *elem) {
  const Binding *field = &elem->part->coordinates;
  const CeedInt count = field->spec.num_comp * elem->num_points;
  Bounded *values = gather(elem, field, field->vector, elem->num_points);
  CeedScalar *x = NEW(CeedScalar, count);
  for (CeedInt i = 0; i < count; i++) x[i] = values[i].value;
  free(values);
  return x;
}

static void add_element(const Part *part, CeedInt index, const Tracked *active, Total **totals) {
  const CeedSize Q = part_count_points(part, index);
  const CeedInt from = count_values(part, part->in, part->num_inputs);
  const CeedInt to = count_values(part, part->out, part->num_outputs);
  Element elem = {part, index, Q, NULL};
  Bounded *in = NEW(Bounded, from * Q), *out = NEW(Bounded, to * Q);

  if (part->points) elem.x = coordinates(&elem);
  for (int f = 0; f < part->num_inputs; f++)
    read_field(&elem, &part->in[f], active, &in[count_values(part, part->in, f) * Q]);
  for (CeedSize q = 0; q < Q; q++) {
    Bounded point_in[from], point_out[to];
    for (CeedInt i = 0; i < from; i++) point_in[i] = in[i * Q + q];
    function_evaluate(part->function, point_in, point_out);
    for (CeedInt j = 0; j < to; j++) out[j * Q + q] = point_out[j];
  }
  for (int f = 0; f < part->num_outputs; f++)
    write_field(&elem, &part->out[f], &out[count_values(part, part->out, f) * Q], totals[f]);
  free(elem.x);
  free(in);
  free(out);
}

// Operators

// Nothing is written until all is read, as in libCEED's own reference.
static void add_part(Problem *problem, const Part *part) {
  Total *of_vector[MAX_OBJECTS] = {0}, *of_field[MAX_FIELDS];

  for (int f = 0; f < part->num_outputs; f++) {
    const Tracked *vector = problem_output(problem, part, f);
    Total **totals = &of_vector[vector - problem->vectors];
    if (!*totals) *totals = NEW(Total, vector->length);
    of_field[f] = *totals;
  }
  for (CeedInt e = 0; e < part->spec.num_elem; e++)
    if (part_count_points(part, e)) add_element(part, e, problem->in, of_field);

  for (int v = 0; v < problem->num_vectors; v++) {
    Bounded *expected = problem->vectors[v].expected;
    for (CeedSize i = 0; of_vector[v] && i < problem->vectors[v].length; i++) {
      total_add(&of_vector[v][i], expected[i]);
      expected[i] = total_of(of_vector[v][i]);
    }
    free(of_vector[v]);
  }
}

void predict_apply_add(Problem *problem) {
  for (int i = 0; i < problem->num_parts; i++) add_part(problem, &problem->parts[i]);
}

void predict_apply(Problem *problem) {
  for (const Part *part = problem->parts; part < &problem->parts[problem->num_parts]; part++)
    for (int f = 0; f < part->num_outputs; f++) {
      Tracked *vector = problem_output(problem, part, f);
      for (CeedSize i = 0; i < vector->length; i++) vector->expected[i] = exactly(0);
    }
  predict_apply_add(problem);
}
