// On a CPU resource, Palace gives each thread a Ceed, and all of them add into one array at once.
#include "model/check.h"
#include "model/predict.h"
#include "testbed/plugin.h"

#include <pthread.h>

enum { NUM_THREADS = 3, ROUNDS = 100 };

static void *apply_often(void *problem) {
  for (int i = 0, fused; i < ROUNDS; i++) MUST(problem_run(problem, APPLY_ADD, &fused));
  return NULL;
}

static void add_into_one_array(Problem *first) {
  Problem *problems[NUM_THREADS] = {first};
  pthread_t threads[NUM_THREADS];

  if (!needs(resource_fuses(test_resource()), "libCEED's own sums are atomic only with OpenMP"))
    return;
  share_array(first, first->in, first->out, 0);
  for (int t = 1; t < NUM_THREADS; t++) {
    Ceed ceed = ceed_open(test_resource());
    problems[t] = problem_create(ceed, &first->parts[0].spec, 1);
    MUST(CeedVectorSetArray(problems[t]->out->handle, CEED_MEM_HOST, CEED_USE_POINTER,
                            first->out->array));
    MUST(CeedDestroy(&ceed));
  }

  const uint64_t before = plugin_fused_applies();
  for (int t = 0; t < NUM_THREADS; t++)
    MUST(pthread_create(&threads[t], NULL, apply_often, problems[t]));
  for (int t = 0; t < NUM_THREADS; t++) MUST(pthread_join(threads[t], NULL));
  expect_fused(plugin_fused_applies() - before, NUM_THREADS * ROUNDS);

  Total totals[first->out->length];
  for (CeedSize i = 0; i < first->out->length; i++) {
    totals[i] = (Total){0};
    total_add(&totals[i], first->out->expected[i]);
  }
  for (int t = 0; t < NUM_THREADS; t++) {
    predict_apply(problems[t]);
    for (CeedSize i = 0; i < first->out->length * ROUNDS; i++)
      total_add(&totals[i / ROUNDS], problems[t]->out->expected[i / ROUNDS]);
    if (t) problem_destroy(problems[t]);
  }
  for (CeedSize i = 0; i < first->out->length; i++) first->out->expected[i] = total_of(totals[i]);
  expect_predicted(first);
}

static void test(Ceed ceed) {
  run_case(ceed, CORE, "threads add into one array", &small_tensor, add_into_one_array);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
