// The table of shapes.
#pragma once

#include "options.h"
#include "testbed/basis.h"

#define ROW_COLUMNS "kind,dim,P,Q,num_comp,points_per_elem,mode"

enum { MAX_UNEVEN_POINTS = 64 };

typedef enum { NO_OPERATOR, MASS, POISSON, CURL_CURL } OperatorKind;

typedef struct {
  char key[128], set[64], size[32]; // for the output: its columns, its file's name and its size
  Shape shape;
  OperatorKind operator_kind;
  CeedInt points_per_elem; // the most in any element; 0 for the quadrature points
  bool deriv, weight, transpose, add;
  CeedInt num_elem; // these two are 0 unless the row has a size of its own
  double traffic;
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

// The rows from `first` on that share one basis. An operator is a group by itself.
Span rows_group(Rows table, size_t first);
