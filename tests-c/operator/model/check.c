#include "check.h"

#include "predict.h"
#include "testbed/device.h"
#include "testbed/plugin.h"

#include <stdlib.h>
#include <string.h>

bool needs(bool condition, const char *reason) {
  if (!condition) test_skip(reason);
  return condition;
}

void run_composite_case(Ceed ceed, Rank rank, const char *name, const Spec *parts, int count,
                        Body *body) {
  if (!test_selects(rank == CORE)) return;
  test_case("%s", name);
  for (int i = 0; i < count; i++) {
    const char *refusal = spec_refusal(&parts[i], test_resource());
    if (!needs(!refusal, refusal)) return;
  }
  device_select(ceed);
  random_restart(name);
  Problem *problem = problem_create(ceed, parts, count);
  body(problem);
  problem_destroy(problem);
}

void run_case(Ceed ceed, Rank rank, const char *name, const Spec *spec, Body *body) {
  run_composite_case(ceed, rank, name, spec, 1, body);
}

void skip_case(const char *name, const char *reason) {
  if (!test_selects(false)) return;
  test_case("%s", name);
  test_skip(reason);
}

int problem_run(Problem *problem, Call call, int *fused) {
  const uint64_t before = plugin_fused_applies();
  const int error = (call == APPLY ? CeedOperatorApply : CeedOperatorApplyAdd)(
      problem->op, problem->in ? problem->in->handle : CEED_VECTOR_NONE,
      problem->out ? problem->out->handle : CEED_VECTOR_NONE, CEED_REQUEST_IMMEDIATE);
  *fused = plugin_fused_applies() - before;
  return error;
}

bool expect_predicted(Problem *problem) {
  bool is_right = true, is_vague = false;

  for (int v = 0; v < problem->num_vectors; v++) {
    Tracked *vector = &problem->vectors[v];
    CeedScalar *found = tracked_read(vector);
    const char *mistake = tracked_mistake(vector, found);
    const char *role = vector == problem->out  ? "the active output"
                       : vector == problem->in ? "the active input"
                                               : "passive";
    is_right &= expect(!mistake, "in vector %d (%s), %s", v, role, mistake);
    is_vague |= tracked_is_vague(vector);
    tracked_expect(vector, found);
    free(found);
  }
  return needs(!is_vague, "this precision cannot tell a right result from a wrong one") && is_right;
}

bool expect_fused(int fused, int expected) {
  if (!resource_fuses(test_resource())) expected = 0;
  return expect(fused == expected, "%d applies ran fused, expected %d", fused, expected);
}

static int count_calls(const Problem *problem) {
  int calls = 0;
  for (int i = 0; i < problem->num_functions; i++)
    if (function_counts_calls(&problem->functions[i]))
      calls += function_calls(&problem->functions[i]);
  return calls;
}

bool check_call_declining(Problem *problem, Call call, int declined) {
  const int calls_before = count_calls(problem);
  int fused, with_elements = 0, points = 0;

  if (!expect_success(problem->ceed, problem_run(problem, call, &fused))) {
    problem->is_stuck = true;
    return false;
  }
  (call == APPLY ? predict_apply : predict_apply_add)(problem);
  for (const Part *part = problem->parts; part < &problem->parts[problem->num_parts]; part++) {
    with_elements += part->spec.num_elem > 0;
    for (CeedInt e = 0; function_counts_calls(part->function) && e < part->spec.num_elem; e++)
      points += part_count_points(part, e);
  }
  if (!expect_predicted(problem) || !expect_fused(fused, with_elements - declined)) return false;

  // Stock's GPU operators call it on padding.
  if (fused < with_elements && resource_is_gpu(test_resource())) return true;
  const int calls = count_calls(problem) - calls_before;
  return expect(calls == points, "the QFunction saw %d points, not %d", calls, points);
}

bool check_call(Problem *problem, Call call) { return check_call_declining(problem, call, 0); }

void check_one_call(Problem *problem) { check_call(problem, APPLY); }

bool promises_same_bits(Ceed ceed) {
  const char *setting = getenv("FERROCEED_OPERATORS");
  bool is_deterministic;
  MUST(CeedIsDeterministic(ceed, &is_deterministic));
  return (is_deterministic && !strstr(test_resource(), "sums=atomic")) ||
         (setting && !strcmp(setting, "ordered"));
}

static void expect_same_bits(Problem *problem, CeedScalar *const *first) {
  int fused;
  if (!expect_success(problem->ceed, problem_run(problem, APPLY, &fused))) return;
  for (int v = 0; v < problem->num_vectors; v++) {
    CeedScalar *again = tracked_read(&problem->vectors[v]);
    expect(!memcmp(first[v], again, problem->vectors[v].length * sizeof *again),
           "a second Apply gave vector %d other bits", v);
    tracked_expect(&problem->vectors[v], again);
    free(again);
  }
}

void check_every_call(Problem *problem) {
  CeedScalar *first[MAX_OBJECTS];

  for (const Part *part = problem->parts; part < &problem->parts[problem->num_parts]; part++)
    for (int f = 0; f < part->num_outputs; f++) tracked_fill(problem_output(problem, part, f), NAN);
  if (!check_call(problem, APPLY)) return;
  for (int v = 0; v < problem->num_vectors; v++) first[v] = tracked_read(&problem->vectors[v]);

  // Values of their own, so that entries which belong to no element are not all 0.
  for (const Part *part = problem->parts; part < &problem->parts[problem->num_parts]; part++)
    for (int f = 0; f < part->num_outputs; f++)
      tracked_set_random(problem_output(problem, part, f));
  if (check_call(problem, APPLY_ADD) && promises_same_bits(problem->ceed))
    expect_same_bits(problem, first);
  for (int v = 0; v < problem->num_vectors; v++) free(first[v]);
}

void check_rows(Ceed ceed, const Spec *rows, size_t count) {
  for (const Spec *row = rows; row < rows + count; row++)
    run_case(ceed, row->rank, row->name, row, check_every_call);
}

bool share_array(Problem *problem, Tracked *first, Tracked *second, CeedSize overlap) {
#ifndef GPU
  if (!needs(!device_is_gpu(), "no GPU toolkit was found")) return false;
#endif
  CeedScalar *array = device_allocate(first->length + second->length);
  if (!array || problem->num_arrays == MAX_OBJECTS) die("no room for an array");
  problem->arrays[problem->num_arrays++] = array;
  tracked_borrow(first, array);
  tracked_borrow(second, &array[first->length - overlap]);
  for (CeedSize i = 0; i < overlap; i++)
    first->expected[first->length - overlap + i] = second->expected[i];
  return true;
}
