// What operators ask of the device, as the HIP stand-in counts it.
#include "model/check.h"
#include "stand_ins/hip/counts.h"

#include <dlfcn.h>
#include <stdlib.h>

static const StandInCounts *counts;

// Its offsets are large beside any table of its points.
static const Spec spec = {"",
                          61,
                          {{TENSOR, HEX, 4, 4, 1, LAGRANGE}},
                          {INTERP(0, ACTIVE), NONE(6, Q_DATA)},
                          {INTERP(0, ACTIVE)},
                          .function = MIX};

static long offset_bytes(const Problem *problem) {
  const RestrictionSpec out = problem->parts[0].out[0].restriction->spec;
  return out.num_elem * out.elem_size * sizeof(CeedInt);
}

static void apply_warm(Problem *problem) {
  check_call(problem, APPLY);
  check_call(problem, APPLY_ADD);

  const StandInCounts before = *counts;
  tracked_set_random(problem->in);
  check_call(problem, APPLY);
  check_call(problem, APPLY_ADD);
  expect(counts->allocations == before.allocations, "a warm apply allocated");
  expect(counts->waits == before.waits, "a warm apply waited for the device");
}

static void measure_memory(Problem *problem) {
  const long offsets = offset_bytes(problem), before = counts->bytes_held;
  long bytes = offsets, allowed = 0;
  bool is_ordered;

  for (int v = 0; v < problem->num_vectors; v++)
    bytes += problem->vectors[v].length * sizeof(CeedScalar);
  // An element vector, and a table with an index for each of its entries and each node.
  MUST(CeedIsDeterministic(problem->ceed, &is_ordered));
  if (is_ordered) allowed = offsets / sizeof(CeedInt) * sizeof(CeedScalar) + 2 * offsets;
  allowed += bytes / 4;

  check_call(problem, APPLY);
  expect(counts->bytes_held - before <= allowed, "it holds %ld bytes, and may hold %ld",
         counts->bytes_held - before, allowed);
}

static void expect_no_new_table(Problem *problem) {
  const long before = counts->bytes_uploaded;
  check_call(problem, APPLY);
  expect(counts->bytes_uploaded - before < offset_bytes(problem) / 2,
         "a second operator on the mesh uploaded %ld bytes", counts->bytes_uploaded - before);
}

static void share_tables(Problem *problem) {
  CeedOperator first = NULL;
  check_call(problem, APPLY);
  MUST(CeedOperatorReferenceCopy(problem->op, &first));
  problem_next_step(problem, QUADRATURE);
  expect_no_new_table(problem);
  MUST(CeedOperatorDestroy(&first));
}

static void keep_tables(Problem *problem) {
  check_call(problem, APPLY);
  problem_next_step(problem, UNEVEN);
  expect_no_new_table(problem);
}

static void apply_spilling(Problem *problem) {
  setenv("HIP_STAND_IN_FAULT", "spills", 1);
  check_call_declining(problem, APPLY, 1);
  unsetenv("HIP_STAND_IN_FAULT");
}

// Kernels, and whatever else the Ceed keeps, are in place after the first round.
static void test_leaks(Ceed ceed) {
  long held = 0;
  test_case("an operator gives its memory back");
  for (int round = 0; round < 4; round++) {
    Problem *problem = problem_create(ceed, &spec, 1);
    check_call(problem, APPLY);
    problem_destroy(problem);
    if (round == 1) held = counts->bytes_held;
  }
  expect(counts->bytes_held <= held, "two more left %ld bytes", counts->bytes_held - held);
}

static void test(Ceed ceed) {
  Spec at_points = spec, spilling = small_tensor;
  spilling.in[1].num_comp++; // a kernel that no other case has loaded
  at_points.cloud = UNEVEN;
  at_points.in[1].traits = POINT_DATA;

  if (!(counts = dlsym(RTLD_DEFAULT, "stand_in_counts"))) {
    test_case("allocations and waits");
    test_skip("only the stand-in runtime counts them");
    return;
  }
  run_case(ceed, CORE, "its own memory is small beside the operator's", &spec, measure_memory);
  run_composite_case(ceed, CORE, "a warm apply neither allocates nor waits",
                     (Spec[]){small_tensor, small_dense}, 2, apply_warm);
  run_case(ceed, CORE, "nor does one at points", &at_points, apply_warm);
  run_case(ceed, CORE, "operators on one mesh share its tables", &spec, share_tables);
  run_case(ceed, CORE, "new counts of points keep the mesh's tables", &at_points, keep_tables);
  run_case(ceed, CORE, "a kernel that spills 64 KiB a thread is declined", &spilling,
           apply_spilling);
  test_leaks(ceed);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
