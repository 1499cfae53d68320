// Operators outlive what they were made from, and addresses are used again. Requests too.
#include "model/check.h"
#include "model/predict.h"
#include "testbed/plugin.h"

static void let_go_first(Problem *problem) {
  problem_let_go(problem);
  check_every_call(problem);
}

static void let_go_between(Problem *problem) {
  check_call(problem, APPLY);
  let_go_first(problem);
}

static void test_without_ceed(void) {
  if (!test_selects(true)) return;
  test_case("only a composite is left, not even its Ceed");
  Ceed ceed = ceed_open(test_resource());
  Problem *problem = problem_create(ceed, (Spec[]){small_tensor, small_dense}, 2);
  MUST(CeedDestroy(&ceed));
  let_go_first(problem);
  problem_destroy(problem);
}

// The allocator hands each problem the addresses of the one before, which had other contents.
static void test_reuse(Ceed ceed) {
  if (!test_selects(true)) return;
  test_case("new operators in the place of old ones compile nothing");
  uint64_t compiles = 0;

  for (int i = 0; i < 4; i++) {
    Problem *problem = problem_create(ceed, i == 1 ? &small_dense : &small_tensor, 1);
    check_call(problem, APPLY);
    problem_destroy(problem);
    if (i == 1) compiles = plugin_compiles();
  }
  expect(plugin_compiles() == compiles, "a kernel was compiled again");
}

static void destroy_unused(Problem *problem) {
  CeedOperator bare;
  MUST(CeedOperatorCreate(problem->ceed, problem->parts[0].function->handle, NULL, NULL, &bare));
  expect_success(problem->ceed, CeedOperatorDestroy(&bare));
  problem_next_step(problem, QUADRATURE);
  check_call(problem, APPLY);
  problem_next_step(problem, QUADRATURE);
  check_call(problem, APPLY);
}

static void apply_with(Problem *problem, CeedRequest *request) {
  const uint64_t before = plugin_fused_applies();
  expect_success(problem->ceed, CeedOperatorApply(problem->op, problem->in->handle,
                                                  problem->out->handle, request));
  predict_apply(problem);
  expect_predicted(problem);
  expect_fused(plugin_fused_applies() - before, 1);
}

static void pass_requests(Problem *problem) {
  CeedRequest request = (CeedRequest)problem;
  apply_with(problem, CEED_REQUEST_ORDERED);
  apply_with(problem, &request);
  if (expect(!request, "the request was not cleared"))
    expect_success(problem->ceed, CeedRequestWait(&request));
}

static void test(Ceed ceed) {
  run_case(ceed, CORE, "only the operator is left, before its first apply", &small_tensor,
           let_go_first);
  run_case(ceed, EXTRA, "only the operator is left, between applies", &small_dense, let_go_between);
  run_case(ceed, EXTRA, "only an operator at points is left", &small_at_points, let_go_first);
  run_case(ceed, CORE, "operators that are never applied, or share a mesh", &small_tensor,
           destroy_unused);
  run_case(ceed, EXTRA, "requests", &small_tensor, pass_requests);
  test_without_ceed();
  test_reuse(ceed);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
