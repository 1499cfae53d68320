// Tensor bases at arbitrary points, in every mode.
#include "support/check_apply.h"
#include "support/harness.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  ShapeRow batch;
  CeedInt max_points;
} Row;

static const Row rows[] = {
    {{{TENSOR, HEX, 2, 2, 3, LAGRANGE}, 77, CORE}, 8},
    {{{TENSOR, QUAD, 5, 5, 1, LAGRANGE}, 23, CORE}, 36},
    {{{TENSOR, LINE, 3, 3, 2, LAGRANGE}, 301, CORE}, 5},
    {{{TENSOR, HEX, 4, 4, 1, COLLOCATED}, 11, EXTRA}, 64},
    // Q > P: the top modes vanish for polynomials, and must be kept otherwise
    {{{TENSOR, HEX, 3, 5, 2, LAGRANGE}, 13, EXTRA}, 27},
    {{{TENSOR, QUAD, 2, 5, 2, RANDOM}, 41, EXTRA}, 9},
    // Q < P: the field has degree Q - 1
    {{{TENSOR, HEX, 4, 2, 1, LAGRANGE}, 29, EXTRA}, 11},
    {{{TENSOR, QUAD, 3, 1, 1, RANDOM}, 53, EXTRA}, 3},
    // Many components, many modes
    {{{TENSOR, QUAD, 3, 3, 22, LAGRANGE}, 9, EXTRA}, 10},
    {{{TENSOR, HEX, 9, 9, 2, LAGRANGE}, 3, CORE}, 21},
    {{{TENSOR, HEX, 17, 20, 1, RANDOM}, 2, EXTRA}, 5},
};

static void check_counts(Ceed ceed, const Basis *basis, CeedInt num_elem, const CeedInt *counts,
                         const char *description) {
  for (int through_libceed = 0; through_libceed <= HOST_AFTER_0_12; through_libceed++) {
    char label[96];
    snprintf(label, sizeof label, "%s by %s", description,
             through_libceed ? "libCEED's call" : "ferroceed's call");
    const Apply apply = {.basis = basis,
                         .num_elem = num_elem,
                         .num_points = counts,
                         .through_libceed = through_libceed};
    check_every_mode(ceed, apply, label);
  }
}

// Every pattern reuses one array, so a backend that knows the counts by their address fails.
static void check_row(Ceed ceed, Row row) {
  const CeedInt num_elem = row.batch.num_elem;
  CeedInt *counts = NEW(CeedInt, num_elem);
  Basis basis;
  MUST(basis_create(ceed, row.batch.shape, &basis));

  for (CeedInt e = 0; e < num_elem; e++) counts[e] = row.max_points;
  check_counts(ceed, &basis, num_elem, counts, "equal counts");

  for (CeedInt e = 0; e < num_elem - 1; e++) counts[e] = e % 4 ? random_below(row.max_points) : 0;
  check_counts(ceed, &basis, num_elem, counts, "uneven counts");

  if (basis.num_nodes <= 27 && basis.shape.num_comp <= 3) {
    counts[1] = 2500;
    check_counts(ceed, &basis, 3, counts, "thousands in one element");
  }

  for (CeedInt e = 0; e < num_elem; e++) counts[e] = 0;
  check_counts(ceed, &basis, num_elem, counts, "no points");
  check_counts(ceed, &basis, 0, counts, "no elements");

  MUST(CeedBasisDestroy(&basis.handle));
  free(counts);
}

static void test(Ceed ceed) {
  for (size_t i = 0; i < COUNT(rows); i++)
    if (test_selects(rows[i].batch.rank == CORE)) check_row(ceed, rows[i]);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
