// Times a tensor basis from its creation to its first results, and the host's share of later
// applies. Usage: main RESOURCE DIM,P,Q... Prints, for each: shape, seconds, compiles, seconds a
// later apply.
#include "support/batch.h"
#include "support/device.h"
#include "support/harness.h"
#include "support/plugin.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

// A burst is short enough never to fill the driver's queue, which would make the host wait.
enum { MODES = 4, NUM_ELEM = 8, LENGTH = 1 << 16, BURSTS = 25, BURST = 100 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static double host_seconds_per_apply(const Batch *batches) {
  double best = INFINITY;
  for (int burst = 0; burst < BURSTS; burst++) {
    const double start = now();
    for (int i = 0; i < BURST; i++) MUST(batch_run(&batches[i % MODES]));
    best = fmin(best, (now() - start) / BURST);
    device_wait();
  }
  return best;
}

static void measure(Ceed ceed, const Buffers *buffers, const char *text) {
  int dim, P, Q;
  if (sscanf(text, "%d,%d,%d", &dim, &P, &Q) != 3 || dim < 1 || dim > 3 || P < 2 || Q < 1 ||
      NUM_ELEM * dim * pow(fmax(P, Q), dim) > LENGTH)
    die("'%s' is not DIM,P,Q of a small basis", text);
  const Shape shape = {TENSOR, (CeedElemTopology[]){LINE, QUAD, HEX}[dim - 1], P, Q, 1, LAGRANGE};
  Basis basis = basis_describe(shape);
  Batch batches[MODES];
  for (int i = 0; i < MODES; i++) {
    const Apply apply = {.basis = &basis,
                         .num_elem = NUM_ELEM,
                         .eval_mode = i / 2 ? CEED_EVAL_GRAD : CEED_EVAL_INTERP,
                         .t_mode = i % 2 ? CEED_TRANSPOSE : CEED_NOTRANSPOSE};
    batches[i] = batch_open(ceed, apply, buffers[i]);
  }
  device_wait();

  const uint64_t compiles = plugin_compiles();
  const double start = now();
  MUST(basis_create(ceed, shape, &basis));
  for (int i = 0; i < MODES; i++) MUST(batch_run(&batches[i]));
  device_wait();
  const double seconds = now() - start;

  for (int i = 0; i < MODES; i++) {
    const char *wrong = batch_verify(&batches[i], NUM_ELEM);
    if (wrong) die("%s: %s", shape_name(shape), wrong);
  }
  printf("%s %g %d %g\n", text, seconds, (int)(plugin_compiles() - compiles),
         host_seconds_per_apply(batches));
  for (int i = 0; i < MODES; i++) batch_close(&batches[i]);
  MUST(CeedBasisDestroy(&basis.handle));
}

int main(int argc, char **argv) {
  if (argc < 3) die("usage: %s RESOURCE DIM,P,Q...", argv[0]);
  Ceed ceed;
  MUST(CeedInit(argv[1], &ceed));
  device_select(ceed);
  Buffers buffers[MODES];
  for (int i = 0; i < MODES; i++)
    if (!buffers_create(&buffers[i], 1, LENGTH, LENGTH)) die("out of memory");

  for (int i = 2; i < argc; i++) measure(ceed, buffers, argv[i]);
  for (int i = 0; i < MODES; i++) buffers_destroy(&buffers[i]);
  return CeedDestroy(&ceed);
}
