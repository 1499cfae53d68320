#include "problem.h"

#include "host.h"
#include "mesh.h"
#include "testbed/device.h"

#include <stdlib.h>

CeedInt part_count_points(const Part *part, CeedInt elem) {
  if (part->points) return part->points[elem + 1] - part->points[elem];
  return count_bases(&part->spec) ? part->bases[0].num_qpts : part->spec.num_qpts;
}

Tracked *problem_output(const Problem *problem, const Part *part, int index) {
  return part->out[index].vector ? part->out[index].vector : problem->out;
}

// Restrictions and vectors

static RestrictionSpec restriction_for(const Part *part, FieldSpec field) {
  const bool on_points = field.traits & ON_POINTS;
  RestrictionSpec spec = {.traits = field.traits & ~ANY_PASSIVE,
                          .num_elem = part->spec.num_elem,
                          .num_comp = field_num_comp(&part->spec, field),
                          .points = on_points ? part->points : NULL};
  if (field.mode != MODE_NONE) spec.elem_size = part->bases[field.basis].num_nodes;
  else if (!on_points) spec.elem_size = part_count_points(part, 0);
  spec.length = restriction_least_length(spec);
  return spec;
}

static const Restriction *find_restriction(Problem *problem, RestrictionSpec spec) {
  Restriction *found = problem->restrictions;
  for (; found < &problem->restrictions[problem->num_restrictions]; found++)
    if (found->spec.traits == spec.traits && found->spec.num_elem == spec.num_elem &&
        found->spec.elem_size == spec.elem_size && found->spec.num_comp == spec.num_comp &&
        found->spec.length == spec.length && found->spec.points == spec.points)
      return found;
  if (problem->num_restrictions++ == MAX_OBJECTS) die("too many restrictions");
  *found = restriction_create(problem->ceed, spec);
  return found;
}

Tracked *problem_new_vector(Problem *problem, CeedSize length) {
  if (problem->num_vectors == MAX_OBJECTS) die("too many vectors");
  problem->vectors[problem->num_vectors] = tracked_create(problem->ceed, length);
  return &problem->vectors[problem->num_vectors++];
}

// As long as the longest of its fields needs, or NULL if it has none.
static Tracked *new_common_vector(Problem *problem, unsigned name, bool of_inputs,
                                  bool of_outputs) {
  CeedSize length = 0;
  for (const Part *part = problem->parts; part < &problem->parts[problem->num_parts]; part++)
    for (int i = 0; i < 2 * MAX_FIELDS; i++) {
      const FieldSpec field = (i % 2 ? part->spec.out : part->spec.in)[i / 2];
      if (!field.mode || !(i % 2 ? of_outputs : of_inputs) || (field.traits & ANY_PASSIVE) != name)
        continue;
      if (length < restriction_for(part, field).length)
        length = restriction_for(part, field).length;
    }
  return length ? problem_new_vector(problem, length) : NULL;
}

static Binding bind(Problem *problem, const Part *part, bool is_input, FieldSpec spec) {
  Binding binding = {.spec = spec,
                     .basis = spec.mode == MODE_NONE ? NULL : &part->bases[spec.basis]};
  if (spec.mode == MODE_WEIGHT) return binding;

  RestrictionSpec restriction = restriction_for(part, spec);
  if (spec.traits & PASSIVE) binding.vector = problem_new_vector(problem, restriction.length);
  else if (spec.traits & VECTOR_A) binding.vector = problem->vector_a;
  else if (spec.traits & VECTOR_B) binding.vector = problem->vector_b;
  // libCEED demands one length of all the active fields on a side.
  restriction.length = (binding.vector ? binding.vector
                        : is_input     ? problem->in
                                       : problem->out)
                           ->length;
  binding.restriction = find_restriction(problem, restriction);
  return binding;
}

// Operators

void problem_set_field(Problem *problem, Part *part, bool is_input, int index, FieldSpec spec) {
  const Binding field = (is_input ? part->in : part->out)[index] =
      bind(problem, part, is_input, spec);
  const CeedVector vector = field.vector        ? field.vector->handle
                            : field.restriction ? CEED_VECTOR_ACTIVE
                                                : CEED_VECTOR_NONE;
  MUST(CeedOperatorSetField(part->op, function_field_name(part->function, is_input, index),
                            field.restriction ? field.restriction->handle
                                              : CEED_ELEMRESTRICTION_NONE,
                            field.basis ? field.basis->handle : CEED_BASIS_NONE, vector));
}

void problem_set_points(Problem *problem, Part *part) {
  const CeedInt dim = count_bases(&part->spec) ? part->bases[0].dim : 3;
  const unsigned other = (part->coordinates.spec.traits & OTHER_MESH) ^ OTHER_MESH;
  part->coordinates = bind(problem, part, true, (FieldSpec)NONE(dim, POINT_DATA | other));
  MUST(CeedOperatorAtPointsSetPoints(part->op, part->coordinates.restriction->handle,
                                     part->coordinates.vector->handle));
}

static void create_operator(Problem *problem, Part *part) {
  const CeedQFunction qfunction = part->function->handle;
  if (part->points) {
    MUST(CeedOperatorCreateAtPoints(problem->ceed, qfunction, NULL, NULL, &part->op));
    problem_set_points(problem, part);
  } else {
    MUST(CeedOperatorCreate(problem->ceed, qfunction, NULL, NULL, &part->op));
  }
  for (int f = 0; f < part->num_inputs; f++)
    problem_set_field(problem, part, true, f, part->spec.in[f]);
  for (int f = 0; f < part->num_outputs; f++)
    problem_set_field(problem, part, false, f, part->spec.out[f]);
}

static void start_part(Problem *problem, Part *part, const Spec *spec) {
  *part = (Part){
      .spec = *spec, .num_inputs = count_fields(spec->in), .num_outputs = count_fields(spec->out)};
  for (int i = 0; i < count_bases(spec); i++)
    MUST(basis_create(problem->ceed, spec->bases[i], &part->bases[i]));
  if (spec->cloud) part->points = mesh_points(spec->cloud, spec->num_elem);
  if (spec->function != AS_BEFORE)
    problem->functions[problem->num_functions++] = function_create(problem->ceed, spec);
  part->function = &problem->functions[problem->num_functions - 1];
}

Problem *problem_create(Ceed ceed, const Spec *specs, int num_parts) {
  Problem *problem = NEW(Problem, 1);
  problem->ceed = ceed;
  problem->num_parts = num_parts;

  for (int i = 0; i < num_parts; i++) start_part(problem, &problem->parts[i], &specs[i]);
  problem->in = new_common_vector(problem, ACTIVE, true, false);
  problem->out = new_common_vector(problem, ACTIVE, false, true);
  problem->vector_a = new_common_vector(problem, VECTOR_A, true, true);
  problem->vector_b = new_common_vector(problem, VECTOR_B, true, true);
  for (int i = 0; i < num_parts; i++) create_operator(problem, &problem->parts[i]);

  if (num_parts == 1) MUST(CeedOperatorReferenceCopy(problem->parts[0].op, &problem->op));
  else problem->op = composite_create(ceed);
  for (int i = 0; num_parts > 1 && i < num_parts; i++)
    composite_add(problem->op, problem->parts[i].op);
  return problem;
}

void problem_next_step(Problem *problem, Cloud cloud) {
  Part *part = &problem->parts[0];
  MUST(CeedOperatorDestroy(&part->op));
  MUST(CeedOperatorDestroy(&problem->op));

  // The allocator may give the next cloud this one's address.
  for (int i = 0; i < problem->num_restrictions; i++) problem->restrictions[i].spec.points = NULL;
  free(part->points);
  part->points = cloud ? mesh_points(cloud, part->spec.num_elem) : NULL;
  create_operator(problem, part);
  MUST(CeedOperatorReferenceCopy(part->op, &problem->op));
}

// Each call gets a copy of its handle to clear, since the operator keeps the object alive.
void problem_let_go(Problem *problem) {
  if (problem->has_let_go) return;
  problem->has_let_go = true;

  for (const Part *part = problem->parts; part < &problem->parts[problem->num_parts]; part++) {
    for (int i = 0; i < count_bases(&part->spec); i++)
      MUST(CeedBasisDestroy(&(CeedBasis){part->bases[i].handle}));
    MUST(CeedOperatorDestroy(&(CeedOperator){part->op}));
  }
  for (int i = 0; i < problem->num_functions; i++)
    MUST(CeedQFunctionDestroy(&(CeedQFunction){problem->functions[i].handle}));
  for (int i = 0; i < problem->num_restrictions; i++)
    MUST(CeedElemRestrictionDestroy(&(CeedElemRestriction){problem->restrictions[i].handle}));
  for (Tracked *vector = problem->vectors; vector < &problem->vectors[problem->num_vectors];
       vector++)
    if (vector != problem->in && vector != problem->out)
      MUST(CeedVectorDestroy(&(CeedVector){vector->handle}));
}

void problem_destroy(Problem *problem) {
  if (problem->is_stuck) return;
  problem_let_go(problem);
  MUST(CeedOperatorDestroy(&problem->op));
  if (problem->in) MUST(CeedVectorDestroy(&problem->in->handle));
  if (problem->out) MUST(CeedVectorDestroy(&problem->out->handle));

  for (int i = 0; i < problem->num_parts; i++) free(problem->parts[i].points);
  for (int i = 0; i < problem->num_restrictions; i++) restriction_free(&problem->restrictions[i]);
  for (int i = 0; i < problem->num_vectors; i++) free(problem->vectors[i].expected);
  for (int i = 0; i < problem->num_arrays; i++) device_free(problem->arrays[i]);
  free(problem);
}
