// A cube of cells, in the order in which a mesh lists them.
#pragma once

#include "testbed/common.h"

typedef enum {
  IN_ROWS,   // cells and tensor nodes in rows, with components apart, as in MFEM
  FIRST_MET, // cells in rows, nodes as they are first met, and components interlaced, as in PETSc
  ON_CURVE,  // the same, with cells along a Z curve
  SHUFFLED,  // the same, with runs of 8 cells in a scrambled order
  NUMBERINGS
} Numbering;

extern const char *const numbering_names[NUMBERINGS];

typedef struct {
  CeedInt at[3];
} Position;

typedef struct {
  CeedInt dim, side;
  Numbering numbering;
  Position *cells;
} Box;

// The side of the smallest box that has so many cells, and of the largest that has at most so many.
CeedInt side_holding(CeedInt dim, double num_cells);
CeedInt side_within(CeedInt dim, double num_cells);

Box box_create(CeedInt dim, CeedInt side, Numbering numbering);
void box_free(Box *box);
