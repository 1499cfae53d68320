// Small cases whose answers follow by hand, so that they do not rest on the reference code.
#include "support/harness.h"
#include "support/vectors.h"
#include "testbed/apply.h"
#include "testbed/plugin.h"

#include <math.h>
#include <stdlib.h>

#define VECTOR(ceed, ...)                                                                          \
  vector_from(ceed, (CeedScalar[]){__VA_ARGS__}, COUNT(((CeedScalar[]){__VA_ARGS__})))

static CeedVector vector_of(Ceed ceed, CeedSize length, CeedScalar value) {
  CeedVector vector = vector_from(ceed, NULL, length);
  MUST(CeedVectorSetValue(vector, value));
  return vector;
}

// Expects the sums of consecutive groups of `size` entries, and destroys the vector.
static void expect_sums(CeedVector v, CeedInt size, CeedInt groups, const double *sums) {
  CeedScalar *values = vector_copy_out(v);
  for (CeedInt g = 0; g < groups; g++) {
    double sum = 0;
    for (CeedInt i = 0; i < size; i++) sum += values[g * size + i];
    expect(fabs(sum - sums[g]) <= 32 * EPSILON * fabs(sums[g]), "sum %d is %.17g, expected %g", g,
           sum, sums[g]);
  }
  free(values);
  MUST(CeedVectorDestroy(&v));
}

// Runs the apply and destroys the inputs.
static void run(Ceed ceed, const Apply *apply, CeedVector x, CeedVector u, CeedVector v) {
  expect_success(ceed, apply_run(apply, x, u, v));
  MUST(CeedVectorDestroy(&x));
  MUST(CeedVectorDestroy(&u));
}

static void test_weights(Ceed ceed) {
  Basis basis;
  MUST(basis_create(ceed, (Shape){TENSOR, LINE, 2, 33, 1, LAGRANGE}, &basis));
  Apply apply = {.basis = &basis, .num_elem = 2, .eval_mode = CEED_EVAL_WEIGHT};

  test_case("33 Gauss weights sum to 2, with a NULL input");
  CeedVector v = vector_of(ceed, 66, NAN);
  run(ceed, &apply, NULL, NULL, v);
  expect_sums(v, 33, 2, (double[]){2, 2});

  apply.num_points = (CeedInt[]){2, 1};
  for (int host = 0; host <= HOST_AFTER_0_12; host++) {
    test_case("weights at points are 1, by %s call", host ? "libCEED's" : "ferroceed's");
    const uint64_t launches = plugin_launches();
    apply.through_libceed = host;
    v = vector_of(ceed, 4, NAN);
    run(ceed, &apply, CEED_VECTOR_NONE, CEED_VECTOR_NONE, v);
    expect_sums(v, 1, 4, (double[]){1, 1, 1, 1});
    expect(plugin_launches() == launches, "a kernel was launched");
  }
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test_constant_basis(Ceed ceed) {
  test_case("an H1 basis with one node, and no gradient or weights, broadcasts");
  Basis basis;
  MUST(CeedBasisCreateH1(ceed, TET, 1, 1, 4, (CeedScalar[]){1, 1, 1, 1}, NULL, NULL, NULL,
                         &basis.handle));
  CeedVector v = vector_of(ceed, 8, NAN);
  run(ceed, &(Apply){.basis = &basis, .num_elem = 2, .eval_mode = CEED_EVAL_INTERP}, NULL,
      VECTOR(ceed, 3, 5), v);
  expect_sums(v, 1, 8, (double[]){3, 3, 3, 3, 5, 5, 5, 5});
  MUST(CeedBasisDestroy(&basis.handle));
}

static Apply spread(const Basis *basis, CeedInt num_elem, const CeedInt *counts) {
  return (Apply){basis, num_elem, CEED_EVAL_INTERP, CEED_TRANSPOSE, .num_points = counts};
}

// Basis functions sum to 1, so an element's nodes receive the sum of its points' values.
static void test_padding(Ceed ceed) {
  Basis basis;
  MUST(basis_create(ceed, (Shape){TENSOR, HEX, 2, 2, 1, LAGRANGE}, &basis));
  CeedInt counts[] = {1, 3};
  Apply apply = spread(&basis, 2, counts);

  test_case("padding of 1e30 stays out of the sums");
  CeedVector v = vector_of(ceed, 16, NAN);
  run(ceed, &apply, vector_random(ceed, 18), VECTOR(ceed, 1, 1e30, 1e30, 1, 1, 1), v);
  expect_sums(v, 8, 2, (double[]){1, 3});

  test_case("counts swapped in place, with the same total and maximum, are noticed");
  counts[0] = 3;
  counts[1] = 1;
  v = vector_of(ceed, 16, NAN);
  run(ceed, &apply, vector_random(ceed, 18), VECTOR(ceed, 1, 1, 1, 1, NAN, NAN), v);
  expect_sums(v, 8, 2, (double[]){3, 1});

  // On a GPU the first apply may still be reading its counts when the second is issued.
  test_case("applies issued back to back each use their own counts, and add into 7s");
  CeedVector x = vector_random(ceed, 18), u = vector_of(ceed, 6, 1);
  v = vector_of(ceed, 16, 7);
  apply.add = true;
  for (counts[1] = 0; counts[1] <= 3; counts[1]++) expect_success(ceed, apply_run(&apply, x, u, v));
  expect_sums(v, 8, 2, (double[]){8 * 7 + 4 * 3, 8 * 7 + 0 + 1 + 2 + 3});

  MUST(CeedVectorDestroy(&x));
  MUST(CeedVectorDestroy(&u));
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test_line(Ceed ceed) {
  Basis basis;
  MUST(basis_create(ceed, (Shape){TENSOR, LINE, 2, 2, 2, LAGRANGE}, &basis));

  test_case("a point at the middle of a line shares each component between the ends");
  const Apply apply = spread(&basis, 1, (CeedInt[]){1});
  CeedVector v = vector_of(ceed, 4, NAN);
  run(ceed, &apply, VECTOR(ceed, 0), VECTOR(ceed, 1, 2), v);
  expect_sums(v, 1, 4, (double[]){0.5, 0.5, 1, 1});

  // One point, so that 0.12's point-major layout and the later one agree.
  test_case("libCEED's own call evaluates one element");
  const uint64_t launches = plugin_launches();
  CeedVector x = VECTOR(ceed, 0.5), u = VECTOR(ceed, 1, 5, 10, 6);
  v = vector_of(ceed, 2, NAN);
  expect_success(ceed, CeedBasisApplyAtPoints(basis.handle, 1,
#if HOST_AFTER_0_12
                                              (CeedInt[]){1},
#endif
                                              CEED_NOTRANSPOSE, CEED_EVAL_INTERP, x, u, v));
  expect_sums(v, 1, 2, (double[]){4, 7});
  expect(plugin_launches() == launches + 1, "ferroceed did not answer");

  MUST(CeedVectorDestroy(&x));
  MUST(CeedVectorDestroy(&u));
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test(Ceed ceed) {
  test_weights(ceed);
  test_constant_basis(ceed);
  test_padding(ceed);
  test_line(ceed);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
