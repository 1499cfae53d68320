// A problem as libCEED's objects, on random data. Functions that return an int give its error code.
#pragma once

#include "problem.h"

// On the device, and lent to libCEED.
typedef struct {
  CeedScalar *u, *v, *coordinates, *data[MAX_PARTS];
  CeedSize v_length;
} OperatorArrays;

typedef struct {
  Basis basis;
  CeedQFunction qfunction;
  CeedElemRestriction nodes, fine, points;
  CeedVector data;
  CeedOperator handle;
} Suboperator;

typedef struct {
  const Problem *problem;
  OperatorArrays arrays;
  Ceed ceed;
  CeedVector u, v, coordinates;
  CeedElemRestriction coordinate_points;
  Suboperator parts[MAX_PARTS];
  CeedOperator handle;
} Operator;

// False, holding nothing, if there is no room.
bool operator_allocate(const Problem *problem, Operator *op);
void operator_free(Operator *op);

// On a Ceed of its own, so that it shares no work vectors with another row's.
int operator_create(const char *resource, Operator *op);

// Destroys all that operator_create made, and keeps the arrays.
int operator_destroy(Operator *op);

// Fills the output with NaN.
void operator_poison(const Operator *op);
int operator_apply(const Operator *op);

// A particle code repeats these in every step. operator_create ends with the first two, and
// operator_destroy starts with the last.
int operator_restrict_points(Operator *op);
int operator_connect(Operator *op);
int operator_disconnect(Operator *op);
