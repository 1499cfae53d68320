// Objects may be destroyed in any order, and a basis works for as long as it lives.
#include "support/check_apply.h"
#include "support/harness.h"
#include "support/vectors.h"

#include <malloc.h>

static void check_outlives_ceed(Ceed ceed, Shape shape, const CeedInt *num_points) {
  test_case("%s%s outlives its Ceed", shape_name(shape), num_points ? " at points" : "");
  Ceed owner = ceed_open(test_resource());
  Basis basis, unused;
  MUST(basis_create(owner, shape, &basis));
  MUST(basis_create(owner, shape, &unused));
  MUST(CeedDestroy(&owner));
  MUST(CeedBasisDestroy(&unused.handle));

  check_apply(ceed, &(Apply){&basis, 3, CEED_EVAL_INTERP, .num_points = num_points});
  expect_success(ceed, CeedBasisDestroy(&basis.handle));
}

// `order` picks one of the 24, by its digits in the factorial base.
static void check_order(Ceed ceed, int order) {
  enum { CEED, VECTOR, FIRST_BASIS, NUM_OBJECTS = 4 };
  Ceed owner = ceed_open(test_resource());
  CeedVector vector = vector_random(owner, 10);
  Basis bases[2];
  MUST(basis_create(owner, (Shape){TENSOR, QUAD, 2, 3, 2, RANDOM}, &bases[0]));
  MUST(basis_create(owner, (Shape){H1, TET, 10, 14, 1, RANDOM}, &bases[1]));

  int objects[NUM_OBJECTS] = {CEED, VECTOR, FIRST_BASIS, FIRST_BASIS + 1};
  for (int left = NUM_OBJECTS; left > 0; order /= left--) {
    const int object = objects[order % left];
    objects[order % left] = objects[left - 1];
    expect_success(ceed, object == CEED ? CeedDestroy(&owner)
                         : object == VECTOR
                             ? CeedVectorDestroy(&vector)
                             : CeedBasisDestroy(&bases[object - FIRST_BASIS].handle));
    for (size_t i = 0; i < COUNT(bases); i++)
      if (bases[i].handle)
        check_apply(ceed,
                    &(Apply){.basis = &bases[i], .num_elem = 1, .eval_mode = CEED_EVAL_INTERP});
  }
}

static void test(Ceed ceed) {
  test_case("a Ceed, a vector and two bases go in every order");
  for (int order = 0; order < 24; order++) check_order(ceed, order);
  check_outlives_ceed(ceed, (Shape){TENSOR, QUAD, 2, 3, 2, RANDOM}, NULL);
  check_outlives_ceed(ceed, (Shape){TENSOR, QUAD, 2, 3, 2, RANDOM}, (CeedInt[]){2, 0, 5});
  check_outlives_ceed(ceed, (Shape){H1, TET, 10, 14, 1, RANDOM}, NULL);
}

int main(int argc, char **argv) {
  // Scribbles on freed memory: AddressSanitizer does not see reads made by libCEED or ferroceed.
  mallopt(M_PERTURB, 0xa5);
  return test_each_resource(argc, argv, test);
}
