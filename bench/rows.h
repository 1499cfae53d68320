// The table of shapes.
#pragma once

#include "options.h"
#include "support/basis.h"

#define ROW_COLUMNS "kind,dim,P,Q,num_comp,points_per_elem,mode"

enum { MAX_UNEVEN_POINTS = 64 };

typedef struct {
  char key[128]; // the row's columns, for the output
  Shape shape;
  CeedInt points_per_elem; // the most in any element; 0 for the quadrature points
  bool deriv, transpose;
} Row;

typedef struct {
  Row *rows;
  size_t count;
} Rows;

// Reads the rows that the options select.
Rows rows_read(const Options *options);
