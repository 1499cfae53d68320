// Operators that must be left to stock, and errors. None of those that leave a vector locked is
// CORE, since its objects leak.
#include "model/check.h"
#include "model/predict.h"
#include "support/vectors.h"

#include <stdlib.h>

static bool on_gen(void) { return resource_is_gen(test_resource()); }
static bool on_gpu(void) { return resource_is_gpu(test_resource()); }

// Gives stock's error code. Its result may be anything.
static int expect_declined(Problem *problem) {
  const char *message;
  int fused;
  const int error = problem_run(problem, APPLY_ADD, &fused);
  expect_fused(fused, 0);
  MUST(CeedResetErrorMessage(problem->ceed, &message));
  problem->is_stuck = error;
  return error;
}

// Overlaps. Stock gen's own kernel races on them, or it fails to borrow a vector twice.

static void check_overlap(Problem *problem) {
  if (on_gen()) expect_declined(problem);
  else check_call_declining(problem, APPLY_ADD, 1);
}

static void apply_in_place(Problem *problem) {
  Tracked *in = problem->in;
  check_call(problem, APPLY);
  tracked_set_random(problem->out);
  problem->in = problem->out;
  check_overlap(problem);
  problem->in = in;
  if (!on_gen()) check_call(problem, APPLY);
}

static void overlap_by_half(Problem *problem) {
  Tracked *in = problem->in, *out = problem->out;
  const CeedSize overlap = in->length / 2;
  int fused;

  if (!share_array(problem, in, out, overlap)) return;
  expect_success(problem->ceed, problem_run(problem, APPLY_ADD, &fused));
  expect_fused(fused, 0);
  predict_apply_add(problem);
  for (CeedSize i = 0; i < overlap; i++) in->expected[in->length - overlap + i] = out->expected[i];
  if (!on_gen()) expect_predicted(problem);
}

// No element uses the first entry of a vector, so every stock operator is right.
static void overlap_by_one_entry(Problem *problem) {
  if (!share_array(problem, problem->in, problem->out, 1)) return;
  check_call_declining(problem, APPLY_ADD, 1);
  share_array(problem, problem->in, problem->out, 0);
  check_call(problem, APPLY_ADD);
}

// Vectors that are short or missing

// Stock gen checks no length, so the whole array stays behind the vector.
static void pass_short(Problem *problem, Tracked *vector, Tracked *other) {
  check_call(problem, APPLY);
  if (!share_array(problem, other, vector, 0)) return;
  MUST(CeedVectorDestroy(&vector->handle));
  vector->handle = vector_from(problem->ceed, NULL, vector->length - 1);
  MUST(CeedVectorSetArray(vector->handle, on_gpu() ? CEED_MEM_DEVICE : CEED_MEM_HOST,
                          CEED_USE_POINTER, vector->array));

  if (vector != problem->in && vector != problem->out) {
    const Binding field = problem->parts[0].in[1];
    MUST(CeedOperatorSetField(problem->op, function_field_name(problem->parts[0].function, true, 1),
                              field.restriction->handle, CEED_BASIS_NONE, vector->handle));
  }
  const int error = expect_declined(problem);
  expect(error || on_gen() || vector == problem->parts[0].in[1].vector, "stock's error was lost");
}

static void pass_short_input(Problem *problem) { pass_short(problem, problem->in, problem->out); }

static void pass_short_output(Problem *problem) { pass_short(problem, problem->out, problem->in); }

static void pass_short_passive(Problem *problem) {
  pass_short(problem, problem->parts[0].in[1].vector, problem->in);
}

static void pass_none(Problem *problem, Tracked **vector) {
  if (!needs(!on_gen(), "stock gen aborts without an active vector")) return;
  *vector = NULL;
  expect(expect_declined(problem), "stock's error was lost");
}

static void pass_no_input(Problem *problem) { pass_none(problem, &problem->in); }

static void pass_no_output(Problem *problem) { pass_none(problem, &problem->out); }

// QFunctions

// Only host code may rely on the vector length.
static void check_vector_length(Problem *problem) {
  check_call_declining(problem, APPLY, !on_gpu());
}

static void check_without_source(Problem *problem) {
  if (on_gpu()) expect_declined(problem);
  else check_call(problem, APPLY);
}

static void return_failure(Problem *problem) {
  Function *function = problem->parts[0].function;
  int fused;

  if (!needs(resource_fuses(test_resource()), "libCEED's own operator stays locked")) return;
  function_set_status(function, 1);
  // GPU code ignores the value.
  if (on_gpu()) check_call(problem, APPLY);
  else expect_our_error(problem->ceed, problem_run(problem, APPLY, &fused), "QFunction");
  function_set_status(function, 0);
  check_call(problem, APPLY);
}

static void test_sources(Ceed ceed) {
  static const char no_source[] = "a QFunction with no source", no_file[] = "a missing source file";
  Spec spec = small_tensor;

  spec.source = "";
  if (on_gen() && !HOST_AFTER_0_12) skip_case(no_source, "libCEED 0.12's gen refuses to create it");
  else run_case(ceed, EXTRA, no_source, &spec, check_without_source);

  spec.source = "no/such/file.h:Mix";
  if (on_gpu()) skip_case(no_file, "only the emulator can do without the file");
  else run_case(ceed, EXTRA, no_file, &spec, check_without_source);
}

static void test(Ceed ceed) {
  Spec in_pairs = small_tensor, updating = small_tensor;
  in_pairs.vector_length = 2;
  updating.in[1].traits = VECTOR_A | BACKEND_STRIDES;
  updating.out[1] = updating.in[1];

  run_case(ceed, EXTRA, "one vector as input and output", &small_tensor, apply_in_place);
  run_case(ceed, EXTRA, "a passive input that is an output too", &updating, check_overlap);
  run_case(ceed, EXTRA, "arrays that overlap by half", &small_tensor, overlap_by_half);
  run_case(ceed, CORE, "arrays that overlap by one entry", &small_tensor, overlap_by_one_entry);
  run_case(ceed, EXTRA, "a short input", &small_tensor, pass_short_input);
  run_case(ceed, EXTRA, "a short output", &small_tensor, pass_short_output);
  run_case(ceed, EXTRA, "a short passive input", &small_tensor, pass_short_passive);
  run_case(ceed, EXTRA, "no active input", &small_tensor, pass_no_input);
  run_case(ceed, EXTRA, "no active output", &small_tensor, pass_no_output);
  run_case(ceed, EXTRA, "a vector length of 2", &in_pairs, check_vector_length);
  run_case(ceed, CORE, "a QFunction that returns 1", &small_tensor, return_failure);
  test_sources(ceed);
}

int main(int argc, char **argv) {
  // It reaches the Ceed that gen falls back to, which CeedSetErrorHandler does not.
  setenv("CEED_ERROR_HANDLER", "store", 1);
  return test_each_resource(argc, argv, test);
}
