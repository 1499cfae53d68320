// What an operator does at a point: its QFunction, and that function's fields.
#pragma once

#include "testbed/basis.h"

#define DATA_FIELD "qdata"

typedef enum {
  MASS,
  POISSON, // with an H(curl) basis, curl-curl
  ELASTICITY,
  FLOW,
  CURL_CURL_MASS,
  DIV_DIV_MASS,
  BOUNDARY_MASS,
  PROLONGATION, // an identity, from the basis's values to a field with no basis
  PROLONGATION_TRANSPOSED
} Law;

enum { MAX_COMPONENTS = 9 };

typedef struct {
  Law law;
  const char *gallery; // its name in libCEED's gallery, or else the next two
  CeedQFunctionUser function;
  const char *source;
  CeedInt data_size; // stored for each point
  bool has_context, takes_weights;
  bool values, derivatives; // of the unknown, both in and out
} Physics;

Physics physics_of(Law law, Shape shape);

// The values and derivatives of one component at a point.
CeedInt physics_planes(Physics physics, Shape shape);

// Returns libCEED's error code.
int qfunction_create(Ceed ceed, Physics physics, Shape shape, CeedQFunction *qfunction);

typedef struct {
  const char *name;
  CeedInt size;
  CeedEvalMode eval_mode;
  bool is_data;
} PointField;

enum { MAX_FIELDS = 4 };

typedef struct {
  CeedInt count;
  PointField list[MAX_FIELDS];
} PointFields;

PointFields qfunction_inputs(CeedQFunction qfunction);
PointFields qfunction_outputs(CeedQFunction qfunction);
