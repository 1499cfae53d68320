#include "operator.h"

#include "testbed/device.h"
#include "workload.h"

#include <ceed/backend.h>
#include <ceed/jit-source/gallery/ceed-poisson3dapply.h>

static CeedSize q_data_length(const Operator *op) {
  return (CeedSize)op->mesh.num_elem * op->basis.num_qpts * op->q_data_size;
}

static CeedSize global_length(const Operator *op) {
  return (CeedSize)op->mesh.num_nodes * op->basis.shape.num_comp;
}

static double bytes_moved(double q_data, double offsets, double global) {
  return (q_data + 2 * global) * sizeof(CeedScalar) + offsets * sizeof(CeedInt);
}

Cost operator_cost(const Operator *op) {
  const double offsets = (double)op->mesh.num_elem * op->mesh.elem_size;
  return (Cost){.bytes = bytes_moved(q_data_length(op), offsets, global_length(op))};
}

bool operator_allocate(const Row *row, const Options *options, Operator *op) {
  const Basis sizes = basis_describe(row->shape);
  *op = (Operator){.basis = sizes,
                   .eval_mode = row->deriv ? sizes.deriv_mode : CEED_EVAL_INTERP,
                   .q_data_size = row->deriv ? 6 : 1};
  const double bytes_per_element =
      bytes_moved(op->q_data_size * sizes.num_qpts, sizes.num_nodes,
                  mesh_nodes_per_element(row->shape) * row->shape.num_comp);
  op->mesh = mesh_create(row->shape, element_count(row, options, bytes_per_element));

  const CeedSize length = global_length(op);
  if (!length || !buffers_create(&op->buffers, q_data_length(op), length, length)) return false;
  device_fill_nan(op->buffers.v, length);
  return true;
}

static int create_restrictions(Ceed ceed, Operator *op) {
  const Mesh mesh = op->mesh;
  const CeedInt num_comp = op->basis.shape.num_comp;
  if (mesh.flipped)
    CeedCall(CeedElemRestrictionCreateOriented(
        ceed, mesh.num_elem, mesh.elem_size, num_comp, mesh.num_nodes, global_length(op),
        CEED_MEM_HOST, CEED_USE_POINTER, mesh.offsets, mesh.flipped, &op->nodes));
  else
    CeedCall(CeedElemRestrictionCreate(ceed, mesh.num_elem, mesh.elem_size, num_comp,
                                       mesh.num_nodes, global_length(op), CEED_MEM_HOST,
                                       CEED_USE_POINTER, mesh.offsets, &op->nodes));
  // With the backend's own strides, the QFunction reads the data in place.
  return CeedElemRestrictionCreateStrided(ceed, mesh.num_elem, op->basis.num_qpts, op->q_data_size,
                                          q_data_length(op), CEED_STRIDES_BACKEND, &op->points);
}

static int create_qfunction(Ceed ceed, OperatorKind kind, Operator *op) {
  static const char *const gallery[][2] = {[MASS] = {"MassApply", "Vector3MassApply"},
                                           [POISSON] = {"Poisson3DApply", "Vector3Poisson3DApply"}};
  if (kind != CURL_CURL)
    return CeedQFunctionCreateInteriorByName(ceed, gallery[kind][op->basis.shape.num_comp > 1],
                                             &op->qfunction);

  // Curl-curl does to a curl what Poisson does to a gradient: it applies a symmetric matrix.
  CeedCall(
      CeedQFunctionCreateInterior(ceed, 1, Poisson3DApply, Poisson3DApply_loc, &op->qfunction));
  CeedCall(CeedQFunctionAddInput(op->qfunction, "du", 3, CEED_EVAL_CURL));
  CeedCall(CeedQFunctionAddInput(op->qfunction, "qdata", op->q_data_size, CEED_EVAL_NONE));
  return CeedQFunctionAddOutput(op->qfunction, "dv", 3, CEED_EVAL_CURL);
}

int operator_create(Ceed ceed, const Row *row, Operator *op) {
  const int error = basis_create(ceed, row->shape, &op->basis);
  if (error) {
    // Stock cannot destroy a basis that it has only half made.
    op->basis.handle = NULL;
    return error;
  }
  CeedCall(create_restrictions(ceed, op));
  CeedCall(create_qfunction(ceed, row->operator_kind, op));
  op->q_data = lend(ceed, op->buffers.x, q_data_length(op));
  op->u = lend(ceed, op->buffers.u, global_length(op));
  op->v = lend(ceed, op->buffers.v, global_length(op));

  const char *input = row->deriv ? "du" : "u", *output = row->deriv ? "dv" : "v";
  const CeedBasis basis = op->basis.handle;
  CeedCall(CeedOperatorCreate(ceed, op->qfunction, NULL, NULL, &op->handle));
  CeedCall(CeedOperatorSetField(op->handle, input, op->nodes, basis, CEED_VECTOR_ACTIVE));
  CeedCall(CeedOperatorSetField(op->handle, "qdata", op->points, CEED_BASIS_NONE, op->q_data));
  return CeedOperatorSetField(op->handle, output, op->nodes, basis, CEED_VECTOR_ACTIVE);
}

void operator_destroy(Operator *op) {
  CeedOperatorDestroy(&op->handle);
  CeedQFunctionDestroy(&op->qfunction);
  CeedElemRestrictionDestroy(&op->nodes);
  CeedElemRestrictionDestroy(&op->points);
  CeedBasisDestroy(&op->basis.handle);
  CeedVectorDestroy(&op->q_data);
  CeedVectorDestroy(&op->u);
  CeedVectorDestroy(&op->v);
  buffers_destroy(&op->buffers);
  mesh_free(&op->mesh);
}
