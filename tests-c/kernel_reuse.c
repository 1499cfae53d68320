// Compiling takes far longer than applying, so nothing but a new shape or mode may cause it.
#include "support/check_apply.h"
#include "support/harness.h"
#include "testbed/plugin.h"

static void expect_no_compiles_since(uint64_t before) {
  expect(plugin_compiles() == before, "%d kernels were compiled",
         (int)(plugin_compiles() - before));
}

static void test_sharing(Ceed ceed, Shape shape) {
  Basis first, second;

  test_case("creating %s compiles nothing", shape_name(shape));
  uint64_t before = plugin_compiles();
  MUST(basis_create(ceed, shape, &first));
  expect_no_compiles_since(before);

  test_case("%s shares its kernel with other matrices, components and Ceeds", shape_name(shape));
  check_apply(ceed, &(Apply){.basis = &first, .num_elem = 5, .eval_mode = CEED_EVAL_GRAD});
  before = plugin_compiles();
  expect(before > 0, "the first apply counted no compile");

  Ceed other = ceed_open(test_resource());
  shape.num_comp += 2;
  MUST(basis_create(other, shape, &second));
  check_apply(other, &(Apply){.basis = &second, .num_elem = 301, .eval_mode = CEED_EVAL_GRAD});
  check_apply(ceed, &(Apply){.basis = &first, .num_elem = 77, .eval_mode = CEED_EVAL_GRAD});
  expect_no_compiles_since(before);

  MUST(CeedBasisDestroy(&first.handle));
  MUST(CeedBasisDestroy(&second.handle));
  MUST(CeedDestroy(&other));
}

static void test_changing_counts(Ceed ceed, CeedTransposeMode t_mode) {
  test_case("changing the counts compiles nothing, %s", CeedTransposeModes[t_mode]);
  const CeedInt largest[] = {9, 8, 27, 1, 700};
  CeedInt counts[] = {3, 8, 0, 1, 1, 0, 1};
  Basis basis;
  MUST(basis_create(ceed, (Shape){TENSOR, HEX, 3, 3, 1, LAGRANGE}, &basis));
  Apply apply = {&basis, 2, CEED_EVAL_INTERP, t_mode, .num_points = counts};

  check_apply(ceed, &apply);
  const uint64_t before = plugin_compiles();
  for (size_t i = 0; i < COUNT(largest); i++) {
    counts[1] = largest[i];
    apply.num_elem++;
    check_apply(ceed, &apply);
  }
  expect_no_compiles_since(before);
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test(Ceed ceed) {
  test_sharing(ceed, (Shape){TENSOR, HEX, 2, 3, 1, RANDOM});
  test_sharing(ceed, (Shape){H1, TET, 10, 14, 1, RANDOM});
  test_changing_counts(ceed, CEED_NOTRANSPOSE);
  test_changing_counts(ceed, CEED_TRANSPOSE);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
