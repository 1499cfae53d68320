// Times a tensor basis from its creation to its first results, and the host's share of later
// applies. Usage: main [--beside STOCK_RESOURCE] RESOURCE DIM,P,Q... Prints, for each shape: its
// name, seconds, compiles, and seconds a later apply, then stock's.
#include "../clock.h"
#include "testbed/batch.h"
#include "testbed/device.h"
#include "testbed/plugin.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// A burst is short enough never to fill the driver's queue, which would make the host wait.
enum { MODES = 4, NUM_ELEM = 8, LENGTH = 1 << 16, BURSTS = 100, BURST = 100 };

#define MUST(call) ((call) ? die("%s failed", #call) : (void)0)

typedef struct {
  Basis basis;
  Batch batches[MODES];
  double first_seconds, later_seconds;
} Subject;

static Shape parse_shape(const char *text) {
  int dim, P, Q;
  if (sscanf(text, "%d,%d,%d", &dim, &P, &Q) != 3 || dim < 1 || dim > 3 || P < 2 || Q < 1 ||
      NUM_ELEM * dim * pow(fmax(P, Q), dim) > LENGTH)
    die("'%s' is not DIM,P,Q of a small basis", text);
  return (Shape){TENSOR, (CeedElemTopology[]){LINE, QUAD, HEX}[dim - 1], P, Q, 1, LAGRANGE};
}

static void start(Subject *subject, Ceed ceed, const Buffers *buffers, Shape shape) {
  subject->basis = basis_describe(shape);
  for (int i = 0; i < MODES; i++) {
    const Apply apply = {.basis = &subject->basis,
                         .num_elem = NUM_ELEM,
                         .eval_mode = i / 2 ? CEED_EVAL_GRAD : CEED_EVAL_INTERP,
                         .t_mode = i % 2 ? CEED_TRANSPOSE : CEED_NOTRANSPOSE};
    subject->batches[i] = batch_open(ceed, apply, buffers[i]);
  }
  device_wait();

  const double before = host_clock();
  MUST(basis_create(ceed, shape, &subject->basis));
  for (int i = 0; i < MODES; i++) MUST(batch_run(&subject->batches[i]));
  device_wait();
  subject->first_seconds = host_clock() - before;
  subject->later_seconds = INFINITY;

  for (int i = 0; i < MODES; i++) {
    const char *wrong = batch_verify(&subject->batches[i], NUM_ELEM);
    if (wrong) die("%s: %s", shape_name(shape), wrong);
  }
}

static void run_burst(Subject *subject) {
  const double before = host_clock();
  for (int i = 0; i < BURST; i++) MUST(batch_run(&subject->batches[i % MODES]));
  subject->later_seconds = fmin(subject->later_seconds, (host_clock() - before) / BURST);
  device_wait();
}

static void finish(Subject *subject) {
  for (int i = 0; i < MODES; i++) batch_close(&subject->batches[i]);
  MUST(CeedBasisDestroy(&subject->basis.handle));
}

// Stock takes turns with us in one process, since two processes differ by more than two backends.
static void measure(Ceed ceed, Ceed stock_ceed, const Buffers *buffers, const char *text) {
  Subject subject, stock = {.later_seconds = 0};
  const uint64_t compiles = plugin_compiles();
  start(&subject, ceed, buffers, parse_shape(text));

  const uint64_t launches = plugin_launches();
  if (stock_ceed) start(&stock, stock_ceed, buffers, parse_shape(text));
  if (plugin_launches() != launches) die("ferroceed served the stock resource");
  for (int burst = 0; burst < BURSTS; burst++) {
    run_burst(&subject);
    if (stock_ceed) run_burst(&stock);
  }

  printf("%s %g %d %g %g\n", text, subject.first_seconds, (int)(plugin_compiles() - compiles),
         subject.later_seconds, stock.later_seconds);
  finish(&subject);
  if (stock_ceed) finish(&stock);
}

int main(int argc, char **argv) {
  const int first = argc > 1 && !strcmp(argv[1], "--beside") ? 3 : 1;
  if (argc < first + 2) die("usage: %s [--beside STOCK_RESOURCE] RESOURCE DIM,P,Q...", argv[0]);
  Ceed ceed, stock = NULL;
  MUST(CeedInit(argv[first], &ceed));
  if (first > 1) MUST(CeedInit(argv[2], &stock));
  device_select(ceed);
  Buffers buffers[MODES];
  for (int i = 0; i < MODES; i++)
    if (!buffers_create(&buffers[i], 1, LENGTH, LENGTH)) die("out of memory");

  for (int i = first + 1; i < argc; i++) measure(ceed, stock, buffers, argv[i]);
  for (int i = 0; i < MODES; i++) buffers_destroy(&buffers[i]);
  if (stock) MUST(CeedDestroy(&stock));
  return CeedDestroy(&ceed);
}
