#include "clock.h"
#include "measure.h"
#include "memory.h"
#include "operators/answer.h"
#include "testbed/device.h"
#include "testbed/plugin.h"
#include "timer.h"
#include "workers.h"

#include <math.h>

enum { MOST_STEPS = 3 };

// No further step is started after this, since stock compiles in each.
static const double steps_seconds = 0.3;

typedef struct {
  const Options *options;
  Operator op;
  Answer answer;
} Subject;

static uint64_t fused_applies(void) {
  uint64_t (*counter)(void) = plugin_symbol("FerroceedGetFusedApplyCount");
  return counter ? counter() : 0;
}

static void must_repeat(int error, const Operator *op) {
  if (error) die("what had worked failed when repeated: %s", result_refused(op->ceed).detail);
}

static void run_apply(const void *op) { must_repeat(operator_apply(op), op); }

// The seconds since `since`, which moves on to now. They include all the device's work.
static double lap(double *since) {
  device_wait();
  const double start = *since;
  *since = host_clock();
  return *since - start;
}

static void note_wrong(const char *wrong, Result *result) {
  if (wrong) result->status = "wrong", result->detail = wrong;
}

// Applies twice, or once for a profiler.
static Result apply_and_check(const Subject *subject) {
  const Operator *op = &subject->op;
  const uint64_t launches = plugin_launches(), compiles = plugin_compiles();
  uint64_t fused = fused_applies(), first_hash, second_hash;

  operator_poison(op);
  device_wait();
  double since = host_clock();
  if (operator_apply(op)) return result_refused(op->ceed);
  const double first_seconds = lap(&since);

  Result result = judge(answer_check_all(&subject->answer, op, &first_hash), launches);
  result.whole = (Whole){.first_seconds = first_seconds,
                         .compiles = plugin_compiles() - compiles,
                         .fused = fused_applies() - fused};
  if (result.whole.fused) result.answered_by = "ferroceed";
  if (result.detail || !subject->options->workers) return result;

  fused = fused_applies();
  operator_poison(op);
  if (operator_apply(op)) return result_refused(op->ceed);
  note_wrong(answer_check_all(&subject->answer, op, &second_hash), &result);
  result.whole.fused = fmin(result.whole.fused, fused_applies() - fused);
  result.whole.repeats = first_hash == second_hash ? "yes" : "no";
  return result;
}

// At full size and before the turn, since stock's kernels are compiled for the size of the mesh.
static Result prepare(Problem *problem, Subject *subject) {
  problem_build(problem);
  if (!operator_allocate(problem, &subject->op))
    return result_skipped("its vectors do not fit the device");

  device_wait();
  double since = host_clock();
  if (operator_create(subject->options->resource, &subject->op))
    return result_refused(subject->op.ceed);
  const double create_seconds = lap(&since);

  subject->answer = answer_create(&subject->op);
  Result result = apply_and_check(subject);
  result.num_elem = problem->num_elem;
  result.cost = problem_cost(problem);
  result.whole.num_points = problem->particles.count;
  result.whole.create_seconds = create_seconds;
  return result;
}

// Keeps the fastest step.
static void time_steps(Operator *op, double *best) {
  double least = INFINITY;
  const double deadline = host_clock() + steps_seconds;
  for (int step = 0; step < MOST_STEPS && host_clock() < deadline; step++) {
    double seconds[STEP_PARTS];
    operator_poison(op);
    device_wait();
    const double start = host_clock();
    double since = start;

    // The last step's operator goes first, so that one is left to check and to weigh.
    must_repeat(operator_disconnect(op), op);
    seconds[STEP_DESTROY] = lap(&since);
    must_repeat(operator_restrict_points(op), op);
    seconds[STEP_RESTRICTIONS] = lap(&since);
    must_repeat(operator_connect(op), op);
    seconds[STEP_CREATE] = lap(&since);
    must_repeat(operator_apply(op), op);
    seconds[STEP_APPLY] = lap(&since);

    if (since - start >= least) continue;
    least = since - start;
    for (int part = 0; part < STEP_PARTS; part++) best[part] = seconds[part];
  }
}

// Applies that run back to back may race where one alone does not, so their result is checked too.
static void time_and_check(Subject *subject, Result *result) {
  Operator *op = &subject->op;
  operator_poison(op);
  start_rest();
  result->seconds = time_back_to_back((Task){run_apply, op});
  note_wrong(answer_check(&subject->answer, op), result);
  if (result->detail || !op->problem->row->step) return;

  time_steps(op, result->whole.step_seconds);
  note_wrong(answer_check(&subject->answer, op), result);
}

// Memory is counted for the whole device, and operators are built side by side. So a backend's is
// what comes free when everything is destroyed, with the other workers idle.
static void destroy_and_weigh(Operator *op, Result *result) {
  bool deterministic;
  must_repeat(CeedIsDeterministic(op->ceed, &deterministic), op);
  const double before = memory_used();
  if (operator_destroy(op)) die("an operator could not be destroyed");
  const double freed = before - memory_used();

  result->has_memory = !isnan(freed);
  result->memory_bytes = fmax(0, freed - problem_restriction_bytes(op->problem, deterministic));
}

void measure_operator(const Bench *bench, size_t index) {
  const Row *row = &bench->table.rows[index];
  Problem problem = problem_plan(row, bench->options);
  const char *reason = reason_to_skip(row);
  if (!reason && !problem.num_elem) reason = "it is too large for libCEED's indices";
  if (reason) {
    worker_report(index, result_skipped(reason));
    return;
  }

  worker_start_building(problem_footprint(&problem) / bench->room);
  Subject subject = {.options = bench->options};
  Result result = prepare(&problem, &subject);
  const bool takes_turn = !result.detail;
  if (takes_turn) {
    take_turn(bench, (Span){index, index + 1});
    worker_wait_for_others();
    if (!bench->options->check_only) time_and_check(&subject, &result);
    destroy_and_weigh(&subject.op, &result);
  }
  worker_report(index, result);

  // A backend that has failed may leave its vectors locked, and their memory taken.
  if (!result.answered_by) worker_retire();
  operator_destroy(&subject.op);
  operator_free(&subject.op);
  if (takes_turn) worker_end_turn();
  answer_free(&subject.answer);
  problem_free(&problem);
}
