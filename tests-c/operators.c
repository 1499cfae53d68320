// Operators from libCEED's gallery: fused, or with FERROCEED_OPERATORS=off, libCEED's own driving
// our bases.
#include "support/check_operator.h"
#include "support/harness.h"

static const OperatorSpec specs[] = {
    {"MassApply", "u", "v", 1, {TENSOR, LINE, 4, 3, 1, LAGRANGE}, 0},
    {"Vector3Poisson2DApply", "du", "dv", 3, {TENSOR, QUAD, 3, 5, 3, RANDOM}, 0},
    {"Poisson3DApply", "du", "dv", 6, {H1, TET, 10, 14, 1, RANDOM}, 0},
    {"MassApply", "u", "v", 1, {TENSOR, QUAD, 3, 3, 1, LAGRANGE}, 7},
};

static void check(Ceed ceed, OperatorSpec spec) {
  test_case("%s with %s%s", spec.qfunction, shape_name(spec.shape),
            spec.max_points ? " at points" : "");
  if (spec.max_points && !HOST_AFTER_0_12) test_skip("libCEED 0.12 has no operators at points");
  else expect_ours(check_operator(ceed, ceed, spec));
}

static void test(Ceed ceed) {
  check(ceed, hex_diffusion);
  for (size_t i = 0; i < COUNT(specs); i++) check(ceed, specs[i]);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
