#include "physics.h"

#include "../qfunctions/elasticity.h"
#include "../qfunctions/electromagnetics.h"
#include "../qfunctions/flow.h"
#include "../qfunctions/mass_poisson.h"

#include <ceed/backend.h>
#include <stdlib.h>
#include <string.h>

// Two materials of two tensors each. The other QFunctions read less.
enum { CONTEXT_LENGTH = 36 };

#define OURS(name) .function = name, .source = name##_loc

static Physics mass(CeedInt num_comp) {
#define ENTRY(count) [count] = {OURS(Mass##count)},
  static const Physics by_components[MAX_COMPONENTS + 1] = {EACH_COMPONENT_COUNT(ENTRY)};
#undef ENTRY
  Physics physics = by_components[num_comp];
  physics.gallery = num_comp == 1 ? "MassApply" : num_comp == 3 ? "Vector3MassApply" : NULL;
  physics.data_size = 1;
  physics.values = true;
  return physics;
}

static Physics poisson(Space space, CeedInt dim, CeedInt num_comp) {
#define ENTRY(count)                                                                               \
  [count] = {{OURS(Poisson1D##count)}, {OURS(Poisson2D##count)}, {OURS(Poisson3D##count)}},
  static const Physics by_components[MAX_COMPONENTS + 1][3] = {EACH_COMPONENT_COUNT(ENTRY)};
#undef ENTRY
  static const char *const gallery[MAX_COMPONENTS + 1][3] = {
      [1] = {"Poisson1DApply", "Poisson2DApply", "Poisson3DApply"},
      [3] = {"Vector3Poisson1DApply", "Vector3Poisson2DApply", "Vector3Poisson3DApply"}};
  Physics physics = by_components[num_comp][dim - 1];
  // The gallery's fields are gradients.
  if (space != HCURL) physics.gallery = gallery[num_comp][dim - 1];
  physics.data_size = dim * (dim + 1) / 2;
  physics.derivatives = true;
  return physics;
}

Physics physics_of(Law law, Shape shape) {
  static const Physics plane_elasticity = {OURS(Elasticity2D), 5, true, .derivatives = true};
  static const Physics fixed[] = {
      [ELASTICITY] = {OURS(Elasticity3D), 10, true, .derivatives = true},
      [FLOW] = {OURS(Flow), 10, true, .values = true, .derivatives = true},
      [CURL_CURL_MASS] = {OURS(CurlCurlMass), 11, true, .values = true, .derivatives = true},
      [DIV_DIV_MASS] = {OURS(DivDivMass), 11, true, .takes_weights = true, .values = true,
                        .derivatives = true},
      [BOUNDARY_MASS] = {OURS(BoundaryMass), 8, true, .values = true},
      [PROLONGATION] = {.values = true},
      [PROLONGATION_TRANSPOSED] = {.values = true}};
  const CeedInt dim = basis_describe(shape).dim;

  Physics physics = fixed[law];
  if (law == MASS) physics = mass(shape.num_comp);
  if (law == POISSON) physics = poisson(shape.space, dim, shape.num_comp);
  if (law == ELASTICITY && dim == 2) physics = plane_elasticity;
  physics.law = law;
  return physics;
}

CeedInt physics_planes(Physics physics, Shape shape) {
  const Basis basis = basis_describe(shape);
  return physics.values * basis_q_comp(&basis, CEED_EVAL_INTERP) +
         physics.derivatives * basis_q_comp(&basis, basis.deriv_mode);
}

static int add_context(Ceed ceed, CeedQFunction qfunction) {
  CeedQFunctionContext context;
  CeedCall(CeedQFunctionContextCreate(ceed, &context));
  CeedScalar *constants = random_scalars(CONTEXT_LENGTH);
  const int error = CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES,
                                                CONTEXT_LENGTH * sizeof *constants, constants);
  free(constants);
  CeedCall(error);
  CeedCall(CeedQFunctionSetContext(qfunction, context));
  return CeedQFunctionContextDestroy(&context);
}

static int add_unknown(CeedQFunction qfunction, const Basis *basis, CeedEvalMode eval_mode) {
  const bool is_value = eval_mode == CEED_EVAL_INTERP;
  const CeedInt size = basis->shape.num_comp * basis_q_comp(basis, eval_mode);
  CeedCall(CeedQFunctionAddInput(qfunction, is_value ? "u" : "du", size, eval_mode));
  return CeedQFunctionAddOutput(qfunction, is_value ? "v" : "dv", size, eval_mode);
}

int qfunction_create(Ceed ceed, Physics physics, Shape shape, CeedQFunction *qfunction) {
  if (physics.gallery) return CeedQFunctionCreateInteriorByName(ceed, physics.gallery, qfunction);
  if (physics.law == PROLONGATION)
    return CeedQFunctionCreateIdentity(ceed, 1, CEED_EVAL_INTERP, CEED_EVAL_NONE, qfunction);
  if (physics.law == PROLONGATION_TRANSPOSED)
    return CeedQFunctionCreateIdentity(ceed, 1, CEED_EVAL_NONE, CEED_EVAL_INTERP, qfunction);

  const Basis basis = basis_describe(shape);
  CeedCall(CeedQFunctionCreateInterior(ceed, 1, physics.function, physics.source, qfunction));
  CeedCall(CeedQFunctionAddInput(*qfunction, DATA_FIELD, physics.data_size, CEED_EVAL_NONE));
  if (physics.takes_weights)
    CeedCall(CeedQFunctionAddInput(*qfunction, "weights", 1, CEED_EVAL_WEIGHT));
  if (physics.values) CeedCall(add_unknown(*qfunction, &basis, CEED_EVAL_INTERP));
  if (physics.derivatives) CeedCall(add_unknown(*qfunction, &basis, basis.deriv_mode));
  return physics.has_context ? add_context(ceed, *qfunction) : CEED_ERROR_SUCCESS;
}

static PointFields read_fields(CeedQFunction qfunction, bool of_output) {
  CeedInt counts[2];
  CeedQFunctionField *lists[2];
  if (CeedQFunctionGetFields(qfunction, &counts[0], &lists[0], &counts[1], &lists[1]) ||
      counts[of_output] > MAX_FIELDS)
    die("cannot read a QFunction's fields");

  PointFields fields = {.count = counts[of_output]};
  for (CeedInt i = 0; i < fields.count; i++) {
    PointField *field = &fields.list[i];
    // The pointer's type differs between versions of libCEED.
    CeedQFunctionFieldGetName(lists[of_output][i], (void *)&field->name);
    CeedQFunctionFieldGetSize(lists[of_output][i], &field->size);
    CeedQFunctionFieldGetEvalMode(lists[of_output][i], &field->eval_mode);
    field->is_data = !strcmp(field->name, DATA_FIELD);
  }
  return fields;
}

PointFields qfunction_inputs(CeedQFunction qfunction) { return read_fields(qfunction, false); }

PointFields qfunction_outputs(CeedQFunction qfunction) { return read_fields(qfunction, true); }
