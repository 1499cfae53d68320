// The kinds of row: bases alone, and whole operators.
#pragma once

#include "operators/mesh.h"
#include "operators/physics.h"

typedef struct {
  const char *name, *summary;
  Space space;
  Matrices matrices;
  bool on_cubes, at_points;

  bool is_operator;
  Law law;
  Orientation orientation;
  bool has_boundary;
} Kind;

// Dies if there is none.
const Kind *kind_named(const char *name);

// Why a row of the kind cannot have this shape, or NULL. The text is valid until the next call.
const char *kind_refuses(const Kind *kind, Shape shape);

// The family of a row that names none; empty for a basis.
const char *kind_family(const Kind *kind);

// For --help.
void print_kinds(void);
