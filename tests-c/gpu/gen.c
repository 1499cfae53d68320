// gen reads basis data directly. It must get stock's, and never misread ours. Unless
// FERROCEED_OPERATORS is off, its operators are fused instead, whoever made their bases.
#include "support/check_operator.h"
#include "support/harness.h"

static void check_lent(Ceed gen, Ceed ceed, OperatorSpec spec) {
  test_case("lends gen's operator %s", shape_name(spec.shape));
  const Path path = check_operator(gen, ceed, spec);
  if (fusion_is_on()) expect_ours(path);
}

static void check(Ceed gen, Ceed ceed, OperatorSpec spec) {
  test_case(fusion_is_on() ? "fuses gen's operator with %s" : "leaves gen alone with %s",
            shape_name(spec.shape));
  const Path path = check_operator(gen, gen, spec);
  if (fusion_is_on()) expect_ours(path);
  else expect(path.launches == 0, "gen launched a kernel of ours");
  check_lent(gen, ceed, spec);
}

static void test(Ceed ceed) {
  Ceed gen = ceed_open(GPU_PREFIX "/gen");
  check(gen, ceed, hex_diffusion);
  // With fewer points than nodes, gen does without the collocated gradient. After 0.12 it gets this
  // operator wrong with stock's own bases, with or without ferroceed.
  (HOST_AFTER_0_12 && !fusion_is_on() ? check_lent : check)(
      gen, ceed,
      (OperatorSpec){"Poisson3DApply", "du", "dv", 6, {TENSOR, HEX, 3, 2, 1, LAGRANGE}, 0});
  // In libCEED 0.12, gen refuses dense bases whoever made them.
  if (HOST_AFTER_0_12 || fusion_is_on())
    check(gen, ceed, (OperatorSpec){"MassApply", "u", "v", 1, {H1, TRIANGLE, 6, 4, 1, RANDOM}, 0});
  MUST(CeedDestroy(&gen));
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
