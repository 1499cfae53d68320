// Everything that must hold of any apply, checked on random data.
#pragma once

#include "harness.h"
#include "testbed/apply.h"

// Within the current case, expects that:
// - ferroceed answers, in one launch, with the reference's values in every element;
// - it overwrites NaN, or adds, and touches nothing outside vectors that are longer than needed;
// - it gives the same bits with vectors of the exact length, and with arrays that are misaligned;
// - neither NaN in other elements nor NaN in the padding of a transpose changes a bit.
void check_apply(Ceed ceed, const Apply *apply);

// Within the current case, expects that ferroceed serves tensor bases of this Ceed.
void check_served(Ceed ceed);

// One case each for interp and the derivative, forward, transposed and added, and for the weights
// if these are quadrature points. `apply` gives the basis and the elements.
void check_every_mode(Ceed ceed, Apply apply, const char *label);

// A row of a test's table.
typedef struct {
  Shape shape;
  CeedInt num_elem;
  Rank rank;
} ShapeRow;

// Runs check_every_mode on the rows that this run selects.
void check_shapes(Ceed ceed, const ShapeRow *rows, size_t count);

// libCEED 0.12's GPU operators would silently skip div and curl, so such bases are refused there.
bool shape_is_refused(Shape shape);
