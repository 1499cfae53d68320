// What a program may change between two applies of one operator.
#include "model/check.h"
#include "model/host.h"

static Tracked *q_data_of(Problem *problem) { return problem->parts[0].in[1].vector; }

static bool needs_fusion(void) {
  return needs(resource_fuses(test_resource()), "libCEED's own operator keeps the old values");
}

// Vectors

static void set_new_values(Problem *problem) {
  check_call(problem, APPLY);
  tracked_set_random(problem->in);
  check_call(problem, APPLY);
  tracked_set_random(q_data_of(problem));
  check_call(problem, APPLY_ADD);
}

static void scale_passive_input(Problem *problem) {
  Tracked *q_data = q_data_of(problem);
  check_call(problem, APPLY);
  MUST(CeedVectorScale(q_data->handle, -2));
  for (CeedSize i = 0; i < q_data->length; i++) q_data->expected[i].value *= -2;
  check_call(problem, APPLY);
}

static void write_through_pointer(Problem *problem) {
  if (needs_fusion() && share_array(problem, problem->in, q_data_of(problem), 0))
    set_new_values(problem);
}

// As Palace and MFEM do. Vectors that only touch do not overlap, whichever comes first, and one of
// them is not aligned.
static void borrow_new_arrays(Problem *problem) {
  Tracked *const order[] = {problem->in, problem->out, q_data_of(problem), problem->out,
                            problem->in};
  for (size_t i = 1; i < COUNT(order); i++) {
    if (!share_array(problem, order[i - 1], order[i], 0)) return;
    tracked_set_random(order[i - 1]);
    check_call(problem, APPLY_ADD);
  }
}

// Longer than needed, as Palace's work vectors are.
static void pass_other_vectors(Problem *problem) {
  check_call(problem, APPLY);
  problem->in = problem_new_vector(problem, problem->in->length + 5);
  problem->out = problem_new_vector(problem, problem->out->length + 9);
  check_every_call(problem);
}

// libCEED's own operators reread a passive vector only when its state has changed.
static void watch_state(Problem *problem) {
  uint64_t before, after;
  MUST(CeedVectorGetState(problem->out->handle, &before));
  check_call(problem, APPLY_ADD);
  MUST(CeedVectorGetState(problem->out->handle, &after));
  expect(after > before, "the output's state did not advance");
}

// Fields

static void replace_fields(Problem *problem) {
  Part *part = &problem->parts[0];
  if (!needs_fusion()) return;

  check_call(problem, APPLY);
  problem_set_field(problem, part, true, 1, (FieldSpec)NONE(3, Q_DATA));
  check_call(problem, APPLY);
  problem_set_field(problem, part, false, 0, (FieldSpec)DERIV(0, OTHER_MESH));
  check_call(problem, APPLY);
  problem_set_field(problem, part, true, 0, (FieldSpec)DERIV(1, ACTIVE));
  check_call(problem, APPLY);
  problem_set_field(problem, part, false, 0, (FieldSpec)DERIV(0, PASSIVE));
  check_call(problem, APPLY_ADD);
}

// Contexts. Every check_call also shows that the host sees the count which the QFunction writes.

static void change_context(Problem *problem) {
  Function *function = problem->parts[0].function;
  CeedContextFieldLabel label;

  check_call(problem, APPLY);
  function_set_scale(function, -1.5);
  check_call(problem, APPLY);

  function->scale = 2.25;
  MUST(CeedOperatorGetContextFieldLabel(problem->op, "scale", &label));
  MUST(CeedOperatorSetContextDouble(problem->op, label, &function->scale));
  check_call(problem, APPLY);

  function_new_context(problem->ceed, function, 0.375);
  check_call(problem, APPLY);
}

// A program may keep reading a context that the QFunction may not write.
static void hold_context(Problem *problem) {
  Function *function = problem->parts[0].function;
  void *data;

  check_call(problem, APPLY);
  function_set_scale(function, -1.5);
  MUST(CeedQFunctionContextGetDataRead(function->context, CEED_MEM_HOST, &data));
  check_call(problem, APPLY);
  MUST(CeedQFunctionContextRestoreDataRead(function->context, &data));
}

static void test(Ceed ceed) {
  Spec two_bases = small_tensor, read_only = small_tensor;
  two_bases.bases[1] = (Shape){TENSOR, QUAD, 3, 4, 1, RANDOM};
  read_only.function = MIX_READ_ONLY;

  run_case(ceed, EXTRA, "new values in the inputs", &small_dense, set_new_values);
  run_case(ceed, EXTRA, "a scaled passive input", &small_tensor, scale_passive_input);
  run_case(ceed, EXTRA, "inputs written through a kept pointer", &small_tensor,
           write_through_pointer);
  run_case(ceed, CORE, "new arrays for each apply", &small_tensor, borrow_new_arrays);
  run_case(ceed, EXTRA, "other active vectors", &small_tensor, pass_other_vectors);
  run_case(ceed, EXTRA, "an output's state advances", &small_tensor, watch_state);
  // Not CORE, because libCEED leaks the old fields.
  run_case(ceed, EXTRA, "a field's vector, restriction or basis is replaced", &two_bases,
           replace_fields);
  run_case(ceed, CORE, "a context changes by data, by label and whole", &small_tensor,
           change_context);
  run_case(ceed, EXTRA, "a read-only context changes, and is held", &read_only, hold_context);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
