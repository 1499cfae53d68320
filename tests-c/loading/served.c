// However this program was linked, ferroceed answers, and gen's answers stay right.
// With GEN_IS_FUSED set, ferroceed came early enough to fuse gen's operators.
#include "support/check_apply.h"
#include "support/check_operator.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

static void test(Ceed ceed) {
  test_case("is served by ferroceed");
  check_served(ceed);
  if (strcmp(test_resource(), GPU_PREFIX "/shared")) return;

  // Small, because gen compiles for seconds.
  const OperatorSpec spec = {"Poisson3DApply", "du", "dv", 6, {TENSOR, HEX, 2, 3, 1, LAGRANGE}, 0};
  Ceed gen = ceed_open(GPU_PREFIX "/gen");
  test_case("leaves gen's answers right");
  const Path path = check_operator(gen, gen, spec);
  if (getenv("GEN_IS_FUSED")) expect_ours(path);
  test_case("lends gen a basis");
  check_operator(gen, ceed, spec);
  MUST(CeedDestroy(&gen));
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
