#include "operator.h"

#include "testbed/batch.h"
#include "testbed/device.h"

#include <ceed/backend.h>
#include <stdint.h>

// Only the old names of the composite functions are in every libCEED that we serve.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static CeedSize u_length(const Problem *problem) { return mesh_length(part_input(problem->parts)); }

static CeedSize data_length(const Problem *problem, int part) {
  return part_points(problem, &problem->parts[part]) * problem->parts[part].physics.data_size;
}

static CeedInt dimension(const Problem *problem) { return basis_describe(problem->row->shape).dim; }

static CeedSize coordinates_length(const Problem *problem) {
  return (CeedSize)problem->particles.count * dimension(problem);
}

static bool allocate_random(CeedSize length, CeedScalar **array) {
  if (!length) return true;
  *array = device_allocate(length);
  if (*array) device_fill_random(*array, length);
  return *array;
}

bool operator_allocate(const Problem *problem, Operator *op) {
  *op = (Operator){.problem = problem};
  OperatorArrays *arrays = &op->arrays;
  arrays->v_length = mesh_length(part_output(problem->parts));
  arrays->v = device_allocate(arrays->v_length);

  bool has_room = arrays->v && allocate_random(u_length(problem), &arrays->u) &&
                  allocate_random(coordinates_length(problem), &arrays->coordinates);
  for (int i = 0; has_room && i < problem->num_parts; i++)
    has_room = allocate_random(data_length(problem, i), &arrays->data[i]);
  if (!has_room) operator_free(op);
  return has_room;
}

void operator_free(Operator *op) {
  device_free(op->arrays.u);
  device_free(op->arrays.v);
  device_free(op->arrays.coordinates);
  for (int i = 0; i < MAX_PARTS; i++) device_free(op->arrays.data[i]);
  op->arrays = (OperatorArrays){0};
}

static int restrict_mesh(Ceed ceed, const Mesh *mesh, CeedElemRestriction *restriction) {
#define COMMON_ARGUMENTS                                                                           \
  ceed, mesh->num_elem, mesh->elem_size, mesh->num_comp, mesh->comp_stride, mesh_length(mesh),     \
      CEED_MEM_HOST, CEED_USE_POINTER, mesh->offsets
  if (mesh->tridiagonal)
    return CeedElemRestrictionCreateCurlOriented(COMMON_ARGUMENTS, mesh->tridiagonal, restriction);
  if (mesh->flipped)
    return CeedElemRestrictionCreateOriented(COMMON_ARGUMENTS, mesh->flipped, restriction);
  return CeedElemRestrictionCreate(COMMON_ARGUMENTS, restriction);
#undef COMMON_ARGUMENTS
}

static int create_part(Operator *op, int index) {
  const Part *part = &op->problem->parts[index];
  Suboperator *sub = &op->parts[index];
  const int error = basis_create(op->ceed, part->shape, &sub->basis);
  if (error) {
    // Stock cannot destroy a basis that it has only half made.
    sub->basis.handle = NULL;
    return error;
  }
  CeedCall(restrict_mesh(op->ceed, &part->mesh, &sub->nodes));
  if (part->fine.offsets) CeedCall(restrict_mesh(op->ceed, &part->fine, &sub->fine));
  if (part->physics.data_size)
    sub->data = lend(op->ceed, op->arrays.data[index], data_length(op->problem, index));
  return qfunction_create(op->ceed, part->physics, part->shape, &sub->qfunction);
}

int operator_create(const char *resource, Operator *op) {
  const Problem *problem = op->problem;
  CeedCall(CeedInit(resource, &op->ceed));
  op->u = lend(op->ceed, op->arrays.u, u_length(problem));
  op->v = lend(op->ceed, op->arrays.v, op->arrays.v_length);
  if (op->arrays.coordinates)
    op->coordinates = lend(op->ceed, op->arrays.coordinates, coordinates_length(problem));
  for (int i = 0; i < problem->num_parts; i++) CeedCall(create_part(op, i));
  CeedCall(operator_restrict_points(op));
  return operator_connect(op);
}

#if HOST_AFTER_0_12
static int restrict_particles(const Operator *op, CeedInt num_comp,
                              CeedElemRestriction *restriction) {
  const Particles *particles = &op->problem->particles;
  return CeedElemRestrictionCreateAtPoints(op->ceed, op->problem->num_elem, particles->count,
                                           num_comp, (CeedSize)particles->count * num_comp,
                                           CEED_MEM_HOST, CEED_COPY_VALUES, particles->offsets,
                                           restriction);
}
#endif

int operator_restrict_points(Operator *op) {
  const Problem *problem = op->problem;
#if HOST_AFTER_0_12
  if (op->coordinates) {
    CeedCall(restrict_particles(op, dimension(problem), &op->coordinate_points));
    return restrict_particles(op, problem->parts->physics.data_size, &op->parts->points);
  }
#endif
  // With the backend's own strides, the QFunction reads the data in place.
  for (int i = 0; i < problem->num_parts; i++)
    if (op->parts[i].data)
      CeedCall(CeedElemRestrictionCreateStrided(
          op->ceed, problem->parts[i].mesh.num_elem, op->parts[i].basis.num_qpts,
          problem->parts[i].physics.data_size, data_length(problem, i), CEED_STRIDES_BACKEND,
          &op->parts[i].points));
  return CEED_ERROR_SUCCESS;
}

static int set_field(const Suboperator *sub, PointField field) {
  const CeedOperator handle = sub->handle;
  if (field.is_data)
    return CeedOperatorSetField(handle, field.name, sub->points, CEED_BASIS_NONE, sub->data);
  if (field.eval_mode == CEED_EVAL_NONE)
    return CeedOperatorSetField(handle, field.name, sub->fine, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  if (field.eval_mode == CEED_EVAL_WEIGHT)
    return CeedOperatorSetField(handle, field.name, CEED_ELEMRESTRICTION_NONE, sub->basis.handle,
                                CEED_VECTOR_NONE);
  return CeedOperatorSetField(handle, field.name, sub->nodes, sub->basis.handle,
                              CEED_VECTOR_ACTIVE);
}

static int create_handle(const Operator *op, Suboperator *sub) {
#if HOST_AFTER_0_12
  if (op->coordinates) {
    CeedCall(CeedOperatorCreateAtPoints(op->ceed, sub->qfunction, NULL, NULL, &sub->handle));
    return CeedOperatorAtPointsSetPoints(sub->handle, op->coordinate_points, op->coordinates);
  }
#endif
  return CeedOperatorCreate(op->ceed, sub->qfunction, NULL, NULL, &sub->handle);
}

int operator_connect(Operator *op) {
  const int num_parts = op->problem->num_parts;
  for (Suboperator *sub = op->parts; sub < op->parts + num_parts; sub++) {
    const PointFields sides[] = {qfunction_inputs(sub->qfunction),
                                 qfunction_outputs(sub->qfunction)};
    CeedCall(create_handle(op, sub));
    for (size_t side = 0; side < COUNT(sides); side++)
      for (CeedInt i = 0; i < sides[side].count; i++) CeedCall(set_field(sub, sides[side].list[i]));
  }
  if (num_parts == 1) return CeedOperatorReferenceCopy(op->parts->handle, &op->handle);

  CeedCall(CeedCompositeOperatorCreate(op->ceed, &op->handle));
  for (int i = 0; i < num_parts; i++)
    CeedCall(CeedCompositeOperatorAddSub(op->handle, op->parts[i].handle));
  return CEED_ERROR_SUCCESS;
}

int operator_disconnect(Operator *op) {
  CeedCall(CeedOperatorDestroy(&op->handle));
  for (Suboperator *sub = op->parts; sub < op->parts + MAX_PARTS; sub++) {
    CeedCall(CeedOperatorDestroy(&sub->handle));
    CeedCall(CeedElemRestrictionDestroy(&sub->points));
  }
  return CeedElemRestrictionDestroy(&op->coordinate_points);
}

int operator_destroy(Operator *op) {
  CeedCall(operator_disconnect(op));
  for (Suboperator *sub = op->parts; sub < op->parts + MAX_PARTS; sub++) {
    CeedCall(CeedQFunctionDestroy(&sub->qfunction));
    CeedCall(CeedElemRestrictionDestroy(&sub->nodes));
    CeedCall(CeedElemRestrictionDestroy(&sub->fine));
    CeedCall(CeedBasisDestroy(&sub->basis.handle));
    CeedCall(CeedVectorDestroy(&sub->data));
  }
  CeedCall(CeedVectorDestroy(&op->u));
  CeedCall(CeedVectorDestroy(&op->v));
  CeedCall(CeedVectorDestroy(&op->coordinates));
#if HOST_AFTER_0_12
  // A backend that has leaked one reference to the Ceed would keep them.
  if (op->ceed) CeedCall(CeedClearWorkVectors(op->ceed, PTRDIFF_MAX));
#endif
  return CeedDestroy(&op->ceed);
}

void operator_poison(const Operator *op) { device_fill_nan(op->arrays.v, op->arrays.v_length); }

int operator_apply(const Operator *op) {
  return CeedOperatorApply(op->handle, op->u, op->v, CEED_REQUEST_IMMEDIATE);
}
