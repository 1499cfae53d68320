#include "operator.h"
#include "testbed/device.h"
#include "testbed/verify.h"

#include <ceed/backend.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLED_ELEMENTS = 3, MOST_ELEMENTS_AT_A_NODE = 8 };

// Neighbouring nodes come in one transfer.
static CeedScalar *fetch_nodes(const Operator *op, const CeedScalar *vector, CeedInt comp,
                               CeedInt elem) {
  const CeedInt size = op->mesh.elem_size, *nodes = &op->mesh.offsets[elem * size];
  CeedScalar *values = NEW(CeedScalar, size);
  for (CeedInt p = 0, run; p < size; p += run) {
    for (run = 1; p + run < size && nodes[p + run] == nodes[p] + run;) run++;
    device_fetch(&values[p], &vector[(CeedSize)comp * op->mesh.num_nodes + nodes[p]], run);
  }
  return values;
}

// As [entry][point].
static CeedScalar *fetch_q_data(const Operator *op, CeedInt elem) {
  const CeedInt Q = op->basis.num_qpts;
  CeedInt strides[3]; // of points, which is 1, of entries and of elements
  CeedScalar *q_data = NEW(CeedScalar, op->q_data_size * Q);
  // The pointer's type differs between versions of libCEED.
  if (CeedElemRestrictionGetELayout(op->points, (void *)strides)) die("the layout is unknown");
  for (CeedSize i = 0; i < op->q_data_size; i++)
    device_fetch(&q_data[i * Q], &op->buffers.x[i * strides[1] + elem * strides[2]], Q);
  return q_data;
}

static void multiply_at_points(const Operator *op, CeedInt elem, const Sum *in, Sum *out) {
  static const int voigt[3][3] = {{0, 5, 4}, {5, 1, 3}, {4, 3, 2}};
  const CeedInt Q = op->basis.num_qpts, planes = basis_q_comp(&op->basis, op->eval_mode);
  CeedScalar *q_data = fetch_q_data(op, elem);
  for (CeedInt i = 0; i < planes; i++)
    for (CeedInt j = 0; j < planes; j++)
      for (CeedInt q = 0; q < Q; q++) {
        const long double factor = q_data[voigt[i][j] * Q + q];
        out[i * Q + q].value += factor * in[j * Q + q].value;
        out[i * Q + q].magnitude += fabsl(factor) * in[j * Q + q].magnitude;
      }
  free(q_data);
}

static CeedInt add_basis(const Operator *op, CeedTransposeMode t_mode, const Sum *in, Sum *out) {
  const Apply apply = {&op->basis, 1, op->eval_mode, .t_mode = t_mode};
  const Layout layout = apply_layout(&apply);
  return reference_add(&apply, &layout, 0, NULL, in, out);
}

static int sign_of(const Mesh *mesh, CeedInt entry) {
  return mesh->flipped && mesh->flipped[entry] ? -1 : 1;
}

// Adds one element's share to expected[slot - 1], for its nodes that have a slot. Returns the
// length of the longest chain of additions.
static CeedInt add_element(const Operator *op, CeedInt comp, CeedInt elem, const CeedInt *slots,
                           Sum *expected) {
  const Mesh *mesh = &op->mesh;
  const CeedInt P = mesh->elem_size, planes = basis_q_comp(&op->basis, op->eval_mode);
  CeedScalar *values = fetch_nodes(op, op->buffers.u, comp, elem);
  Sum *u = NEW(Sum, P), *v = NEW(Sum, P);
  Sum *q_u = NEW(Sum, planes * op->basis.num_qpts), *q_v = NEW(Sum, planes * op->basis.num_qpts);

  for (CeedInt p = 0; p < P; p++) u[p] = sum_of(sign_of(mesh, elem * P + p) * values[p]);
  CeedInt chain = add_basis(op, CEED_NOTRANSPOSE, u, q_u);
  multiply_at_points(op, elem, q_u, q_v);
  chain += planes + add_basis(op, CEED_TRANSPOSE, q_v, v) + MOST_ELEMENTS_AT_A_NODE;
  for (CeedInt p = 0; p < P; p++) {
    const CeedInt slot = slots[mesh->offsets[elem * P + p]];
    if (!slot) continue;
    expected[slot - 1].value += sign_of(mesh, elem * P + p) * v[p].value;
    expected[slot - 1].magnitude += v[p].magnitude;
  }

  void *arrays[] = {values, u, v, q_u, q_v};
  for (size_t i = 0; i < COUNT(arrays); i++) free(arrays[i]);
  return chain;
}

static bool has_a_slot(const Mesh *mesh, CeedInt elem, const CeedInt *slots) {
  for (CeedInt p = 0; p < mesh->elem_size; p++)
    if (slots[mesh->offsets[elem * mesh->elem_size + p]]) return true;
  return false;
}

static CeedInt sampled_element(const Mesh *mesh, CeedSize sample) {
  return (mesh->num_elem - 1) * sample / (SAMPLED_ELEMENTS - 1);
}

static const char *compare(const Operator *op, CeedInt comp, CeedInt elem, const CeedInt *slots,
                           const Sum *expected, long double limit) {
  static char message[200];
  const CeedInt P = op->mesh.elem_size, *nodes = &op->mesh.offsets[elem * P];
  CeedScalar *v = fetch_nodes(op, op->buffers.v, comp, elem);
  CeedInt p = 0;
  while (p < P && fabsl(v[p] - expected[slots[nodes[p]] - 1].value) <= limit) p++;
  if (p < P)
    snprintf(message, sizeof message,
             "node %d, component %d is %.17g, expected %.17Lg within %.2Lg", nodes[p], comp, v[p],
             expected[slots[nodes[p]] - 1].value, limit);
  free(v);
  return p < P ? message : NULL;
}

const char *operator_verify(const Operator *op) {
  const Mesh *mesh = &op->mesh;
  const char *wrong = NULL;
  if (CeedVectorSyncArray(op->v, device_mem_type())) die("cannot read the operator's result");
  device_wait();

  // Each sampled node has a slot, counted from 1. The others have 0.
  CeedInt *slots = NEW(CeedInt, mesh->num_nodes), count = 0;
  for (CeedInt sample = 0; sample < SAMPLED_ELEMENTS; sample++)
    for (CeedInt p = 0; p < mesh->elem_size; p++) {
      const CeedInt node = mesh->offsets[sampled_element(mesh, sample) * mesh->elem_size + p];
      if (!slots[node]) slots[node] = ++count;
    }

  for (CeedInt comp = 0; !wrong && comp < op->basis.shape.num_comp; comp++) {
    Sum *expected = NEW(Sum, count);
    CeedInt chain = 0;
    for (CeedInt elem = 0; elem < mesh->num_elem; elem++)
      if (has_a_slot(mesh, elem, slots)) chain = add_element(op, comp, elem, slots, expected);
    const long double limit = rounding_limit(expected, count, chain);
    for (CeedInt sample = 0; !wrong && sample < SAMPLED_ELEMENTS; sample++)
      wrong = compare(op, comp, sampled_element(mesh, sample), slots, expected, limit);
    free(expected);
  }
  free(slots);
  return wrong;
}
