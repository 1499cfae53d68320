// A whole operator on random data: restriction, basis, QFunction, and back.
#pragma once

#include "mesh.h"
#include "roofline.h"
#include "rows.h"
#include "testbed/batch.h"

typedef struct {
  Mesh mesh;
  Basis basis;
  CeedEvalMode eval_mode;
  CeedInt q_data_size; // 1 for a factor, or 6 for a symmetric matrix
  Buffers buffers;     // x is the quadrature data; u and v are [component][node]
  CeedVector q_data, u, v;
  CeedElemRestriction nodes, points;
  CeedQFunction qfunction;
  CeedOperator handle;
} Operator;

// Makes the mesh and the buffers, with v full of NaN. False if they are too large.
bool operator_allocate(const Row *row, const Options *options, Operator *op);

// Returns libCEED's error code.
int operator_create(Ceed ceed, const Row *row, Operator *op);
void operator_destroy(Operator *op);

// The quadrature data, the offsets and the two global vectors.
Cost operator_cost(const Operator *op);

// Checks every node of a few elements, the last included. Returns NULL if they are right, or else
// describes the first wrong entry; the text is valid until the next call.
const char *operator_verify(const Operator *op);
