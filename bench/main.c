// Times bases and operators against the roofline. `make bench` runs it with and without ferroceed.
#include "measure.h"
#include "memory.h"
#include "testbed/device.h"
#include "workers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// A context with its kernels, and the roofline's buffers, with some to spare.
static const double context_bytes = 0.8e9, spare_bytes = 4e9;

// As many as can each rehearse a basis.
static double most_workers(const Options *options) {
  return fmax(1, floor(memory_total() / (context_bytes + 2 * options->traffic)));
}

static double room_for_operators(const Options *options) {
  if (options->memory) return options->memory;
  const double contexts = fmin(options->workers, most_workers(options)) * context_bytes;
  return fmax(1, memory_total() - contexts - spare_bytes);
}

static int work(const Options *options, Rows table, int worker) {
  Bench bench = {.options = options, .table = table};

  setenv("CEED_ERROR_HANDLER", "store", 1);
  const int error = CeedInit(options->resource, &bench.ceed);
  if (error) {
    const char *message = "";
    if (bench.ceed) CeedGetErrorMessage(bench.ceed, &message);
    if (worker == 0) fprintf(stderr, "%s is not available: %s\n", options->resource, message);
    return error == CEED_ERROR_UNSUPPORTED ? EXIT_NO_RESOURCE : EXIT_FAILURE;
  }
  device_select(bench.ceed);
  const bool has_room = worker < most_workers(options);
  bench.room = room_for_operators(options);
  // This makes the context now, while the others wait for it.
  if (has_room) device_wait();

  for (Span group; has_room && worker_next_group(&group);)
    if (table.rows[group.first].kind->is_operator) measure_operator(&bench, group.first);
    else measure_basis(&bench, group);
  CeedDestroy(&bench.ceed);
  return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  const Options options = options_parse(argc, argv);
  const Rows table = rows_read(&options);
  if (options.operators_only && !table.count) return EXIT_NO_RESOURCE;

  if (table.count) fprintf(stderr, "Running on %s\n", options.resource);
  print_header();
  return workers_run(&options, table, work);
}
