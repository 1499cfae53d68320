#include "measure.h"
#include "operator.h"
#include "testbed/plugin.h"
#include "timer.h"
#include "workers.h"

#include <ceed/backend.h>
#include <stdio.h>
#include <string.h>

// One step of an unfused operator, with the vectors between the steps.
typedef struct {
  const Operator *op;
  Phase phase;
  CeedVector elements, q_u, q_v;
} Step;

static int apply_step(const Step *step) {
  const Operator *op = step->op;
  const CeedInt num_elem = op->mesh.num_elem;
  const CeedBasis basis = op->basis.handle;
  CeedVector inputs[] = {step->q_u, op->q_data}, outputs[] = {step->q_v};

  switch (step->phase) {
  case RESTRICT:
    return CeedElemRestrictionApply(op->nodes, CEED_NOTRANSPOSE, op->u, step->elements,
                                    CEED_REQUEST_IMMEDIATE);
  case BASIS:
    return CeedBasisApply(basis, num_elem, CEED_NOTRANSPOSE, op->eval_mode, step->elements,
                          step->q_u);
  case QFUNCTION:
    return CeedQFunctionApply(op->qfunction, num_elem * op->basis.num_qpts, inputs, outputs);
  case BASIS_T:
    return CeedBasisApply(basis, num_elem, CEED_TRANSPOSE, op->eval_mode, step->q_v,
                          step->elements);
  default:
    // The transpose adds, so an operator clears its output first.
    CeedCall(CeedVectorSetValue(op->v, 0));
    return CeedElemRestrictionApply(op->nodes, CEED_TRANSPOSE, step->elements, op->v,
                                    CEED_REQUEST_IMMEDIATE);
  }
}

static void run_step(const void *step) {
  if (apply_step(step)) die("a phase that had worked failed when repeated");
}

static int apply_whole(const Operator *op) {
  return CeedOperatorApply(op->handle, op->u, op->v, CEED_REQUEST_IMMEDIATE);
}

static void run_whole(const void *op) {
  if (apply_whole(op)) die("an apply that had worked failed when repeated");
}

static void time_phases(Ceed ceed, const Operator *op, double *seconds) {
  const CeedSize q_length = (CeedSize)op->mesh.num_elem * op->basis.num_qpts *
                            op->basis.shape.num_comp * basis_q_comp(&op->basis, op->eval_mode);
  Step step = {.op = op};
  bool failed = CeedElemRestrictionCreateVector(op->nodes, NULL, &step.elements) ||
                CeedVectorCreate(ceed, q_length, &step.q_u) ||
                CeedVectorCreate(ceed, q_length, &step.q_v);

  // A first pass allocates and fills the vectors.
  for (step.phase = 0; !failed && step.phase < NUM_PHASES; step.phase++) failed = apply_step(&step);
  if (failed) fprintf(stderr, "\nThe phases are not timed: %.160s\n", result_refused(ceed).detail);
  start_rest();
  for (step.phase = 0; !failed && step.phase < NUM_PHASES; step.phase++)
    seconds[step.phase] = time_back_to_back((Task){run_step, &step});

  CeedVectorDestroy(&step.elements);
  CeedVectorDestroy(&step.q_u);
  CeedVectorDestroy(&step.q_v);
}

// At full size and before the turn, since the kernels are compiled for the size of the mesh.
static Result create_and_check(const Bench *bench, const Row *row, Operator *op) {
  if (reason_to_skip(row)) return result_skipped(reason_to_skip(row));
  if (!operator_allocate(row, bench->options, op))
    return result_skipped("it is too large for the device, or for libCEED's indices");

  const uint64_t launches = plugin_launches();
  if (operator_create(bench->ceed, row, op) || apply_whole(op)) return result_refused(bench->ceed);
  Result result = judge(operator_verify(op), launches);
  result.num_elem = op->mesh.num_elem;
  result.cost = operator_cost(op);
  return result;
}

void measure_operator(const Bench *bench, size_t index) {
  Operator op = {0};
  Result result = create_and_check(bench, &bench->table.rows[index], &op);

  take_turn(bench, (Span){index, index + 1});
  if (!result.detail && !bench->options->check_only) {
    worker_wait_for_others();
    start_rest();
    result.seconds = time_back_to_back((Task){run_whole, &op});
    // gen fuses the phases into one kernel.
    if (!strstr(bench->options->resource, "/gen"))
      time_phases(bench->ceed, &op, result.phase_seconds);
  }
  worker_report(index, result);
  operator_destroy(&op);
  worker_end_turn();
}
