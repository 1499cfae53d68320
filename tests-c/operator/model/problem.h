// An operator or a composite, made from its Specs with random data, and all that it refers to.
#pragma once

#include "function.h"
#include "restriction.h"
#include "tracked.h"

enum { MAX_PARTS = 16, MAX_OBJECTS = 64 };

typedef struct {
  FieldSpec spec;
  const Basis *basis;             // NULL for NONE
  const Restriction *restriction; // NULL for WEIGHT
  Tracked *vector;                // NULL for WEIGHT, or if it is active
} Binding;

typedef struct {
  Spec spec;
  Basis bases[MAX_BASES];
  Function *function;
  int num_inputs, num_outputs;
  Binding in[MAX_FIELDS], out[MAX_FIELDS];
  CeedInt *points;     // from mesh_points, or NULL
  Binding coordinates; // of those points
  CeedOperator op;
} Part;

typedef struct {
  Ceed ceed;
  CeedOperator op;   // a composite if there are several parts
  Tracked *in, *out; // the active vectors; NULL where no field is active
  Tracked *vector_a, *vector_b;
  int num_parts, num_functions, num_restrictions, num_vectors, num_arrays;
  Part parts[MAX_PARTS];
  Function functions[MAX_PARTS];
  Restriction restrictions[MAX_OBJECTS];
  Tracked vectors[MAX_OBJECTS];
  CeedScalar *arrays[MAX_OBJECTS]; // that vectors borrow
  bool has_let_go;
  bool is_stuck; // an apply failed, and libCEED refuses to destroy vectors that it left locked
} Problem;

// Fields with the same sizes and traits share a restriction.
Problem *problem_create(Ceed ceed, const Spec *specs, int num_parts);
void problem_destroy(Problem *problem);

// Destroys every handle but those of the operator and of the active vectors.
void problem_let_go(Problem *problem);

// It belongs to the problem, and holds random values.
Tracked *problem_new_vector(Problem *problem, CeedSize length);

// Calls CeedOperatorSetField, perhaps for a second time.
void problem_set_field(Problem *problem, Part *part, bool is_input, int index, FieldSpec spec);

// Calls CeedOperatorAtPointsSetPoints with new coordinates, in a new vector and restriction.
void problem_set_points(Problem *problem, Part *part);

// Replaces the operator of a problem of one part by a new one, on the same bases and meshes. Any
// points get a new cloud, and passive fields get new vectors.
void problem_next_step(Problem *problem, Cloud cloud);

// The points in one element.
CeedInt part_count_points(const Part *part, CeedInt elem);

// The vector that an output field adds to.
Tracked *problem_output(const Problem *problem, const Part *part, int index);
