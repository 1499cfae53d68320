// Threads with a Ceed each, all starting at once, and a Ceed that moves between threads.
// Usage: FERROCEED_CACHE_DIR=off threads RESOURCE
#include "support/check_apply.h"
#include "support/harness.h"
#include "support/plugin.h"
#include "support/vectors.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { NUM_THREADS = 8, ROUNDS = 5, APPLIES = 4, NUM_ELEM = 50, NODES = 9, POINTS = 16 };

static const char *resource;
static pthread_barrier_t start;

typedef struct {
  pthread_t thread;
  CeedScalar constant;
  long wrong;
} Worker;

// The checks in support/ are for one thread. A constant of its own shows whose data a thread got.
static void *interpolate_constants(void *argument) {
  Worker *worker = argument;
  pthread_barrier_wait(&start);
  for (int round = 0; round < ROUNDS; round++) {
    Ceed ceed = ceed_open(resource);
    CeedBasis basis;
    MUST(CeedBasisCreateTensorH1Lagrange(ceed, 2, 1, 3, 4, CEED_GAUSS, &basis));
    for (int i = 0; i < APPLIES; i++) {
      CeedScalar nodes[NUM_ELEM * NODES];
      fill(nodes, COUNT(nodes), ++worker->constant);
      CeedVector u = vector_from(ceed, nodes, COUNT(nodes));
      CeedVector v = vector_from(ceed, NULL, NUM_ELEM * POINTS);
      MUST(CeedBasisApply(basis, NUM_ELEM, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v));
      CeedScalar *values = vector_copy_out(v);
      for (int j = 0; j < NUM_ELEM * POINTS; j++)
        worker->wrong += !(fabs(values[j] / worker->constant - 1) <= 32 * EPSILON);
      free(values);
      MUST(CeedVectorDestroy(&u));
      MUST(CeedVectorDestroy(&v));
    }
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
    workers[i] = (Worker){.constant = 100 * i};
    MUST(pthread_create(&workers[i].thread, NULL, interpolate_constants, &workers[i]));
  }
  for (int i = 0; i < NUM_THREADS; i++) {
    MUST(pthread_join(workers[i].thread, NULL));
    expect(workers[i].wrong == 0, "thread %d got %ld wrong values", i, workers[i].wrong);
  }
  expect(plugin_compiles() == 1, "the kernel compiled %d times", (int)plugin_compiles());
  expect(plugin_launches() == NUM_THREADS * ROUNDS * APPLIES, "%d launches",
         (int)plugin_launches());

  test_case("a Ceed of %s works in a thread that did not make it", resource);
  Ceed ceed = ceed_open(resource);
  pthread_t other;
  MUST(pthread_create(&other, NULL, serve, ceed));
  MUST(pthread_join(other, NULL));
  MUST(CeedDestroy(&ceed));
  return test_exit_status();
}
