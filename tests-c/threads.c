// Threads with a Ceed each, all starting at once, and a Ceed that moves between threads.
// Usage: FERROCEED_CACHE_DIR=off threads RESOURCE
#include "support/check_apply.h"
#include "support/harness.h"
#include "support/vectors.h"
#include "testbed/plugin.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { NUM_THREADS = 8, ROUNDS = 5, MODES = 4, NUM_ELEM = 50, NODES = 9, POINTS = 16 };

static const char *resource;
static pthread_barrier_t start;

typedef struct {
  pthread_t thread;
  CeedScalar constant;
  int first_mode;
  long wrong;
} Worker;

// Interp and grad each have a transpose, whose values add up to those of its input, or to zero.
static long count_wrong(Ceed ceed, CeedBasis basis, int mode, CeedScalar constant) {
  const bool is_transpose = mode % 2, is_grad = mode / 2;
  const int at_points = (is_grad ? 2 : 1) * POINTS, outputs = is_transpose ? NODES : at_points;
  CeedScalar input[NUM_ELEM * 2 * POINTS];
  fill(input, COUNT(input), constant);
  CeedVector u = vector_from(ceed, input, NUM_ELEM * (is_transpose ? at_points : NODES));
  CeedVector v = vector_from(ceed, NULL, NUM_ELEM * outputs);
  MUST(CeedBasisApply(basis, NUM_ELEM, is_transpose ? CEED_TRANSPOSE : CEED_NOTRANSPOSE,
                      is_grad ? CEED_EVAL_GRAD : CEED_EVAL_INTERP, u, v));

  CeedScalar *values = vector_copy_out(v);
  const int terms = is_transpose ? NODES : 1;
  long wrong = 0;
  for (int i = 0; i < NUM_ELEM * outputs; i += terms) {
    double sum = 0;
    for (int j = 0; j < terms; j++) sum += values[i + j];
    wrong += !(fabs(sum / constant / (is_transpose ? at_points : 1) - !is_grad) <= 32 * EPSILON);
  }
  free(values);
  MUST(CeedVectorDestroy(&u));
  MUST(CeedVectorDestroy(&v));
  return wrong;
}

// The checks in support/ are for one thread. A constant of its own shows whose data a thread got.
// Threads start on different modes, so that each may compile what another is waiting for.
static void *apply_to_constants(void *argument) {
  Worker *worker = argument;
  pthread_barrier_wait(&start);
  for (int round = 0; round < ROUNDS; round++) {
    Ceed ceed = ceed_open(resource);
    CeedBasis basis;
    MUST(CeedBasisCreateTensorH1Lagrange(ceed, 2, 1, 3, 4, CEED_GAUSS, &basis));
    for (int i = 0; i < MODES; i++)
      worker->wrong +=
          count_wrong(ceed, basis, (worker->first_mode + i) % MODES, ++worker->constant);
    MUST(CeedBasisDestroy(&basis));
    MUST(CeedDestroy(&ceed));
  }
  return NULL;
}

static void *serve(void *ceed) {
  check_served(ceed);
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 2) die("usage: %s RESOURCE", argv[0]);
  resource = argv[1];

  test_case("%d threads make their first Ceeds together on %s", NUM_THREADS, resource);
  Worker workers[NUM_THREADS];
  MUST(pthread_barrier_init(&start, NULL, NUM_THREADS));
  for (int i = 0; i < NUM_THREADS; i++) {
    workers[i] = (Worker){.constant = 100 * i, .first_mode = i};
    MUST(pthread_create(&workers[i].thread, NULL, apply_to_constants, &workers[i]));
  }
  for (int i = 0; i < NUM_THREADS; i++) {
    MUST(pthread_join(workers[i].thread, NULL));
    expect(workers[i].wrong == 0, "thread %d got %ld wrong values", i, workers[i].wrong);
  }
  expect(plugin_compiles() == MODES, "four kernels took %d compiles", (int)plugin_compiles());
  expect(plugin_launches() == NUM_THREADS * ROUNDS * MODES, "%d launches", (int)plugin_launches());

  test_case("a Ceed of %s works in a thread that did not make it", resource);
  Ceed ceed = ceed_open(resource);
  pthread_t other;
  MUST(pthread_create(&other, NULL, serve, ceed));
  MUST(pthread_join(other, NULL));
  MUST(CeedDestroy(&ceed));
  return test_exit_status();
}
