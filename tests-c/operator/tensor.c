// Operators on tensor bases.
#include "model/check.h"

// The element counts fill several blocks and leave the last one partly empty.
// clang-format off
static const Spec rows[] = {
    {"diffusion on hexahedra", 37, {{TENSOR, HEX, 4, 5, 1, LAGRANGE}},
     {DERIV(0, ACTIVE), NONE(6, Q_DATA)}, {DERIV(0, ACTIVE)}, .rank = CORE},
    {"vector mass on linear hexahedra", 211, {{TENSOR, HEX, 2, 3, 3, LAGRANGE}},
     {INTERP(0, INTERLACED), NONE(1, Q_DATA)}, {INTERP(0, INTERLACED)}, .function = MIX_READ_ONLY},
    {"collocated diffusion", 43, {{TENSOR, HEX, 4, 4, 1, COLLOCATED}},
     {DERIV(0, SHUFFLED), NONE(7, Q_DATA)}, {DERIV(0, SHUFFLED)}, .rank = EXTRA},
    {"collocated values and gradients on one restriction", 83, {{TENSOR, QUAD, 5, 5, 2, COLLOCATED}},
     {INTERP(0, ACTIVE), DERIV(0, ACTIVE)}, {DERIV(0, ACTIVE), INTERP(0, ACTIVE)},
     .stock_mistake = "libCEED's CPU operator loses one of two collocated outputs"},
    {"degree 7", 7, {{TENSOR, HEX, 8, 9, 1, LAGRANGE}},
     {DERIV(0, ACTIVE), NONE(6, Q_DATA)}, {DERIV(0, ACTIVE)}, .rank = EXTRA},
    {"a line", 1031, {{TENSOR, LINE, 4, 6, 2, RANDOM}},
     {INTERP(0, ACTIVE), DERIV(0, ACTIVE), WEIGHT(0)}, {INTERP(0, ACTIVE), DERIV(0, ACTIVE)},
     .rank = EXTRA},
    {"22 components on quadrilaterals", 41, {{TENSOR, QUAD, 3, 4, 22, RANDOM}},
     {INTERP(0, INTERLACED | SHUFFLED)}, {INTERP(0, ACTIVE)}, .rank = EXTRA},

    // More nodes than points, and one of either
    {"more nodes than points", 53, {{TENSOR, HEX, 4, 3, 2, RANDOM}},
     {DERIV(0, ACTIVE), INTERP(0, ACTIVE), NONE(2, Q_DATA)}, {DERIV(0, ACTIVE)}, .rank = CORE},
    {"one point", 307, {{TENSOR, HEX, 3, 1, 1, RANDOM}},
     {DERIV(0, ACTIVE), WEIGHT(0)}, {INTERP(0, ACTIVE), DERIV(0, ACTIVE)}, .rank = EXTRA},
    {"one node", 331, {{TENSOR, QUAD, 1, 3, 2, RANDOM}},
     {INTERP(0, ACTIVE), DERIV(0, ACTIVE)}, {INTERP(0, ACTIVE)}, .rank = EXTRA},

    // As in real programs
    {"the geometry of a surface in space", 131, {{TENSOR, QUAD, 3, 4, 3, LAGRANGE}},
     {DERIV(0, ACTIVE), WEIGHT(0), NONE(2, PASSIVE | POINT_STRIDES)}, {NONE(4, BACKEND_STRIDES)},
     .rank = EXTRA},
    {"matrix-free, with three bases", 47,
     {{TENSOR, HEX, 3, 4, 1, LAGRANGE}, {TENSOR, HEX, 2, 4, 3, LAGRANGE}, {TENSOR, HEX, 5, 4, 1, RANDOM}},
     {DERIV(0, ACTIVE), DERIV(1, PASSIVE), WEIGHT(1), INTERP(2, PASSIVE)}, {DERIV(0, ACTIVE)},
     .rank = EXTRA},
    {"a solid, which stores its gradient", 59, {{TENSOR, HEX, 3, 3, 3, LAGRANGE}},
     {DERIV(0, INTERLACED), NONE(10, Q_DATA)}, {DERIV(0, INTERLACED), NONE(9, Q_DATA)},
     .rank = CORE},
    {"a fluid", 29, {{TENSOR, HEX, 3, 3, 5, LAGRANGE}, {TENSOR, HEX, 2, 3, 3, LAGRANGE}},
     {INTERP(0, INTERLACED), DERIV(0, INTERLACED), INTERP(0, INTERLACED | PASSIVE),
      NONE(10, Q_DATA), INTERP(1, INTERLACED | PASSIVE)},
     {INTERP(0, INTERLACED), DERIV(0, INTERLACED), NONE(14, Q_DATA)}, .rank = EXTRA},
    {"velocity and pressure, both active", 97,
     {{TENSOR, QUAD, 3, 4, 2, LAGRANGE}, {TENSOR, QUAD, 2, 4, 1, LAGRANGE}},
     {DERIV(0, ACTIVE), INTERP(1, ACTIVE)}, {INTERP(1, ACTIVE), DERIV(0, ACTIVE)}, .rank = EXTRA},

    // Bases need share only their number of points.
    {"a cube, a square and a line", 37,
     {{TENSOR, HEX, 2, 4, 1, RANDOM}, {TENSOR, QUAD, 3, 8, 2, LAGRANGE}, {TENSOR, LINE, 5, 64, 1, RANDOM}},
     {DERIV(0, ACTIVE), INTERP(2, PASSIVE), WEIGHT(1)}, {DERIV(1, ACTIVE)}, .rank = EXTRA},
    {"orientations beside a tensor basis", 101, {{TENSOR, QUAD, 3, 3, 2, RANDOM}},
     {INTERP(0, ORIENTED), DERIV(0, CURL_ANY | INTERLACED)},
     {DERIV(0, ORIENTED), INTERP(0, CURL_ANY | INTERLACED)}, .rank = EXTRA},
};

static const Spec large = {
    "degree 12 with three components, by either path", 3, {{TENSOR, HEX, 13, 14, 3, LAGRANGE}},
    {DERIV(0, ACTIVE), NONE(2, Q_DATA)}, {DERIV(0, ACTIVE)}, .rank = EXTRA};
// clang-format on

// Past the tuned plans, an operator is fused only if that pays.
static void check_either_path(Problem *problem) {
  int fused;
  if (expect_success(problem->ceed, problem_run(problem, APPLY, &fused)))
    check_call_declining(problem, APPLY, !fused);
}

static void test(Ceed ceed) {
  check_rows(ceed, rows, COUNT(rows));
  if (resource_is_gen(test_resource())) skip_case(large.name, "it is too large for stock gen");
  else run_case(ceed, EXTRA, large.name, &large, check_either_path);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
