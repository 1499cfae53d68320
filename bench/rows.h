// The table of shapes.
#pragma once

#include "kinds.h"
#include "operators/particles.h"
#include "options.h"

#define ROW_COLUMNS "kind,dim,P,Q,num_comp,points_per_elem,mode"

enum { MAX_UNEVEN_POINTS = 64 };

typedef struct {
  char key[128], set[64], size[32]; // for the output: its columns, its file's name and its size
  const Kind *kind;
  Shape shape;
  CeedInt points_per_elem; // the most in any element; 0 for the quadrature points
  bool deriv, weight, transpose, add;
  CeedInt num_elem; // these two are 0 unless the row has a size of its own
  double traffic;

  // For operators.
  char family[32];
  Numbering numbering;
  Spread spread;
  bool step;
} Row;

typedef struct {
  Row *rows;
  size_t count;
} Rows;

typedef struct {
  size_t first, end;
} Span;

// Reads the rows that the options select.
Rows rows_read(const Options *options);

// As --row takes it. Valid until the next call.
const char *row_name(const Row *row);

// The rows from `first` on that share one basis. An operator is a group by itself.
Span rows_group(Rows table, size_t first);
