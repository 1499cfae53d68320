// Operators at points.
#include "model/check.h"
#include "testbed/plugin.h"

// clang-format off
static const Spec rows[] = {
    {"material points", 61, {{TENSOR, HEX, 3, 3, 3, LAGRANGE}},
     {DERIV(0, INTERLACED), NONE(10, POINT_DATA)}, {DERIV(0, INTERLACED), NONE(9, POINT_DATA)},
     .cloud = UNEVEN, .rank = CORE},
    {"mass with 8 points a cell, in order", 149, {{TENSOR, HEX, 2, 2, 1, LAGRANGE}},
     {INTERP(0, ACTIVE), NONE(1, POINT_DATA)}, {INTERP(0, ACTIVE)}, .cloud = EVEN,
     .function = MIX_READ_ONLY},
    {"a free surface of degree 3", 127, {{TENSOR, HEX, 4, 5, 1, LAGRANGE}},
     {NONE(2, POINT_DATA), INTERP(0, ACTIVE), DERIV(0, ACTIVE), WEIGHT(0)},
     {INTERP(0, ACTIVE), DERIV(0, ACTIVE)}, .cloud = FREE_SURFACE},
    {"two bases at points, one with more nodes than modes", 173,
     {{TENSOR, QUAD, 3, 4, 2, RANDOM}, {TENSOR, QUAD, 5, 3, 1, RANDOM}},
     {DERIV(0, ACTIVE), INTERP(1, PASSIVE | BACKEND_STRIDES), NONE(1, ON_POINTS)},
     {NONE(2, ON_POINTS), DERIV(1, VECTOR_A), INTERP(0, VECTOR_A | ORIENTED)}, .cloud = UNEVEN},
    {"from the mesh to its points", 331, {{TENSOR, LINE, 4, 4, 2, LAGRANGE}},
     {INTERP(0, ACTIVE)}, {NONE(2, ON_POINTS)}, .cloud = UNEVEN, .function = IDENTITY},
    {"from points to their mesh", 211, {{TENSOR, QUAD, 2, 2, 5, LAGRANGE}},
     {NONE(5, ON_POINTS)}, {INTERP(0, INTERLACED)}, .cloud = FREE_SURFACE, .function = IDENTITY,
     .rank = CORE, .stock_mistake = "libCEED's CPU operator fails on an identity from points to a basis"},
    {"matrices too large to be arguments", 41, {{TENSOR, LINE, 14, 14, 1, LAGRANGE}, {TENSOR, LINE, 9, 7, 1, RANDOM}},
     {INTERP(0, ACTIVE), DERIV(1, PASSIVE)}, {DERIV(0, ACTIVE)}, .cloud = UNEVEN},
    {"points with no basis", 257, .in = {NONE(2, ON_POINTS), NONE(3, POINT_DATA)},
     .out = {NONE(1, POINT_DATA), NONE(4, ON_POINTS)}, .cloud = UNEVEN},
};

static const Spec crowded = {
    "a million points in one cell", 4, {{TENSOR, LINE, 2, 2, 1, LAGRANGE}},
    {INTERP(0, ACTIVE)}, {INTERP(0, ACTIVE)}, .cloud = CROWDED};
// clang-format on

static void move_points(Problem *problem) {
  check_call(problem, APPLY);
  tracked_set_random(problem->parts[0].coordinates.vector);
  check_call(problem, APPLY);
  problem_set_points(problem, &problem->parts[0]);
  check_call(problem, APPLY);
}

static void change_counts(Problem *problem) {
  static const Cloud clouds[] = {EVEN, FREE_SURFACE, NO_POINTS, UNEVEN};
  check_call(problem, APPLY);

  const uint64_t compiles = plugin_compiles();
  for (size_t i = 0; i < COUNT(clouds); i++) {
    problem_next_step(problem, clouds[i]);
    check_every_call(problem);
  }
  expect(plugin_compiles() == compiles, "new counts compiled a kernel");
}

static void test(Ceed ceed) {
  check_rows(ceed, rows, COUNT(rows));
  run_case(ceed, EXTRA, crowded.name, &crowded, check_one_call);
  run_case(ceed, CORE, "points that move between applies", &small_at_points, move_points);
  run_case(ceed, EXTRA, "new counts, or no points, compile nothing", &small_at_points,
           change_counts);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
