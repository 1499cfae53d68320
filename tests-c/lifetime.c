// A basis keeps working after the caller has let go of everything it was made from.
#include "support/check_apply.h"
#include "support/harness.h"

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

static void test(Ceed ceed) {
  check_outlives_ceed(ceed, (Shape){TENSOR, QUAD, 2, 3, 2, RANDOM}, NULL);
  check_outlives_ceed(ceed, (Shape){TENSOR, QUAD, 2, 3, 2, RANDOM}, (CeedInt[]){2, 0, 5});
  check_outlives_ceed(ceed, (Shape){H1, TET, 10, 14, 1, RANDOM}, NULL);
}

int main(int argc, char **argv) {
  // Scribbles on freed memory: AddressSanitizer does not see reads made by libCEED or ferroceed.
  mallopt(M_PERTURB, 0xa5);
  return test_each_resource(argc, argv, test);
}
