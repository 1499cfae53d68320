#include "box.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum { SHUFFLED_RUN = 8 };

const char *const numbering_names[NUMBERINGS] = {"rows", "first-met", "curve", "shuffled"};

CeedInt side_within(CeedInt dim, double num_cells) {
  const CeedInt nearest = round(pow(num_cells, 1.0 / dim));
  return nearest - (pow(nearest, dim) > num_cells);
}

CeedInt side_holding(CeedInt dim, double num_cells) {
  const CeedInt side = side_within(dim, num_cells);
  return side + (pow(side, dim) < num_cells);
}

// These three list cells at `next`, and return the end of the list.

static Position *list_in_rows(const Box *box, size_t first, size_t end, Position *next) {
  const size_t side = box->side;
  for (size_t cell = first; cell < end; cell++)
    *next++ = (Position){{cell % side, cell / side % side, cell / side / side}};
  return next;
}

static Position *list_on_curve(const Box *box, Position corner, size_t width, Position *next) {
  for (CeedInt d = 0; d < box->dim; d++)
    if (corner.at[d] >= box->side) return next;
  if (width == 1) return *next = corner, next + 1;

  for (int child = 0; child < 1 << box->dim; child++) {
    Position inner = corner;
    for (CeedInt d = 0; d < box->dim; d++) inner.at[d] += (child >> d & 1) * (width / 2);
    next = list_on_curve(box, inner, width / 2, next);
  }
  return next;
}

// Knuth's multiplicative hash.
static uint64_t scrambled(const void *run) {
  return (*(const uint64_t *)run + 1) * 0x9e3779b97f4a7c15;
}

static int compare_runs(const void *a, const void *b) {
  return (scrambled(a) > scrambled(b)) - (scrambled(a) < scrambled(b));
}

static Position *list_shuffled(const Box *box, size_t num_cells, Position *next) {
  const size_t num_runs = (num_cells - 1) / SHUFFLED_RUN + 1;
  uint64_t *runs = NEW(uint64_t, num_runs);
  for (size_t i = 0; i < num_runs; i++) runs[i] = i;
  qsort(runs, num_runs, sizeof *runs, compare_runs);
  for (size_t i = 0; i < num_runs; i++) {
    const size_t first = runs[i] * SHUFFLED_RUN;
    next = list_in_rows(box, first, fmin(first + SHUFFLED_RUN, num_cells), next);
  }
  free(runs);
  return next;
}

Box box_create(CeedInt dim, CeedInt side, Numbering numbering) {
  const size_t num_cells = pow(side, dim), power_of_two = exp2(ceil(log2(side)));
  const Box box = {dim, side, numbering, NEW(Position, num_cells)};
  if (numbering == ON_CURVE) list_on_curve(&box, (Position){{0}}, power_of_two, box.cells);
  else if (numbering == SHUFFLED) list_shuffled(&box, num_cells, box.cells);
  else list_in_rows(&box, 0, num_cells, box.cells);
  return box;
}

void box_free(Box *box) { free(box->cells); }
