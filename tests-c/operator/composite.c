// Composites, whose parts share their active vectors and run in order, and operators within
// operators.
#include "model/check.h"
#include "model/host.h"
#include "support/vectors.h"
#include "testbed/plugin.h"

#include <stdlib.h>

// clang-format off
static const Spec with_boundary[] = {
    {"volume", 97, {{HCURL, TET, 20, 14, 1, RANDOM}},
     {NONE(11, Q_DATA), INTERP(0, CURL_PAIRS), DERIV(0, CURL_PAIRS)},
     {INTERP(0, CURL_PAIRS), DERIV(0, CURL_PAIRS)}, .function = MIX},
    {"boundary", 43, {{HCURL, TRIANGLE, 8, 6, 1, RANDOM}},
     {NONE(8, Q_DATA), INTERP(0, CURL_PAIRS)}, {INTERP(0, CURL_PAIRS), NONE(2, Q_DATA)},
     .function = MIX},
};
// clang-format on

#define RUN(rank, name, parts, body) run_composite_case(ceed, rank, name, parts, COUNT(parts), body)

// As in MFEM and Palace, one QFunction and its context meet several shapes.
static void test_mixed_mesh(Ceed ceed) {
  Spec parts[] = {small_tensor, small_tensor, small_dense, small_dense};
  parts[0].num_elem = parts[3].num_elem = 0;
  parts[1].function = parts[2].function = AS_BEFORE;
  parts[3].out[1] = (FieldSpec)INTERP(0, PASSIVE);
  RUN(CORE, "a mixed mesh with one QFunction, and empty parts", parts, check_every_call);
}

// The first part is the long one, so a second that ran beside it would start too soon.
static void test_order(Ceed ceed) {
  Spec parts[] = {small_tensor, small_tensor};
  parts[0].num_elem = 293;
  parts[0].out[0].traits = parts[1].in[0].traits = VECTOR_A | SHUFFLED;
  RUN(EXTRA, "a part that reads what the one before wrote", parts, check_every_call);
}

static void test_most_parts(Ceed ceed) {
  Spec parts[MAX_PARTS];
  for (int i = 0; i < MAX_PARTS; i++) {
    parts[i] = small_tensor;
    parts[i].num_elem = 3;
  }
  RUN(EXTRA, "16 small parts", parts, check_every_call);
}

static void start_again(Problem *problem) {
  MUST(CeedOperatorDestroy(&problem->op));
  problem->op = composite_create(problem->ceed);
}

static void add_parts_between_applies(Problem *problem) {
  const int count = problem->num_parts;
  start_again(problem);
  for (problem->num_parts = 0; problem->num_parts < count;) {
    composite_add(problem->op, problem->parts[problem->num_parts++].op);
    check_call(problem, APPLY);
  }
}

static void apply_no_parts(Problem *problem) {
  int fused;
  start_again(problem);
  expect_success(problem->ceed, problem_run(problem, APPLY, &fused));
  for (CeedSize i = 0; i < problem->out->length; i++) problem->out->expected[i] = exactly(0);
  expect_predicted(problem);
  expect_fused(fused, 0);
}

// No element writes to the one entry that the two vectors share, so stock's result is defined.
static void decline_middle_part(Problem *problem) {
  if (!share_array(problem, problem->parts[1].in[1].vector, problem->out, 1)) return;
  for (int i = 0; i < 2; i++) check_call_declining(problem, APPLY_ADD, 1);
}

// As in multiscale methods, where each point solves a small problem. It gives twice its input.
static int apply_inner(void *data, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt q = 0; q < Q; q++) {
    check_call(*(Problem **)data, APPLY);
    out[0][q] = 2 * in[0][q];
  }
  return CEED_ERROR_SUCCESS;
}

// Two elements share the middle node, so the outer operator has an element vector in use too.
static void apply_from_qfunction(Problem *inner) {
  static const CeedInt offsets[] = {0, 1, 1, 2};
  static const CeedScalar values[] = {1, 2, 3}, expected[] = {2, 8, 6};
  const Ceed ceed = inner->ceed;
  CeedElemRestriction restriction;
  CeedQFunctionContext context;
  CeedQFunction function;
  CeedOperator outer;

  if (!needs(!resource_is_gpu(test_resource()), "only host code can call libCEED")) return;
  CeedVector in = vector_from(ceed, values, 3), out = vector_from(ceed, NULL, 3);
  MUST(CeedElemRestrictionCreate(ceed, 2, 2, 1, 1, 3, CEED_MEM_HOST, CEED_COPY_VALUES, offsets,
                                 &restriction));
  MUST(CeedQFunctionContextCreate(ceed, &context));
  MUST(CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_USE_POINTER, sizeof inner, &inner));
  MUST(CeedQFunctionCreateInterior(ceed, 1, apply_inner, "", &function));
  MUST(CeedQFunctionSetContext(function, context));
  MUST(CeedQFunctionAddInput(function, "in", 1, CEED_EVAL_NONE));
  MUST(CeedQFunctionAddOutput(function, "out", 1, CEED_EVAL_NONE));
  MUST(CeedOperatorCreate(ceed, function, NULL, NULL, &outer));
  MUST(CeedOperatorSetField(outer, "in", restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));
  MUST(CeedOperatorSetField(outer, "out", restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE));

  const uint64_t before = plugin_fused_applies();
  expect_success(ceed, CeedOperatorApply(outer, in, out, CEED_REQUEST_IMMEDIATE));
  expect_fused(plugin_fused_applies() - before, 1 + COUNT(offsets));
  CeedScalar *found = vector_copy_out(out);
  for (size_t i = 0; i < COUNT(expected); i++)
    expect(found[i] == expected[i], "entry %zu is %g, not %g", i, found[i], expected[i]);

  free(found);
  MUST(CeedOperatorDestroy(&outer));
  MUST(CeedQFunctionDestroy(&function));
  MUST(CeedQFunctionContextDestroy(&context));
  MUST(CeedElemRestrictionDestroy(&restriction));
  MUST(CeedVectorDestroy(&in));
  MUST(CeedVectorDestroy(&out));
}

static void test(Ceed ceed) {
  const Spec three[] = {small_tensor, small_tensor, small_dense};
  const Spec with_points[] = {small_at_points, small_tensor};

  test_mixed_mesh(ceed);
  test_order(ceed);
  test_most_parts(ceed);
  RUN(EXTRA, "a volume and its boundary", with_boundary, check_every_call);
  RUN(EXTRA, "points beside quadrature", with_points, check_every_call);
  RUN(EXTRA, "parts that are added between applies", three, add_parts_between_applies);
  RUN(CORE, "a declined part between fused ones", three, decline_middle_part);
  run_case(ceed, EXTRA, "no parts", &small_tensor, apply_no_parts);
  run_case(ceed, EXTRA, "a QFunction that applies another operator", &small_tensor,
           apply_from_qfunction);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
