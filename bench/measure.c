#include "measure.h"

#include "roofline.h"
#include "support/device.h"
#include "support/plugin.h"
#include "timer.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLED_ELEMENTS = 9 };

typedef struct {
  const Options *options;
  Ceed ceed;
  Buffers buffers;
  Roofline roofline;
} Bench;

typedef struct {
  const char *status; // ok, wrong, refused, crashed or skipped
  const char *answered_by, *detail;
  CeedInt num_elem;
  double seconds, alone_seconds, kernel_seconds, roofline_seconds; // 0 where not measured
} Result;

void print_header(void) {
  puts(ROW_COLUMNS ",status,answered_by,num_elem,time_us,alone_us,kernel_us,roofline_us,"
                   "copy_gb_s,gemm_tflop_s");
  fflush(stdout);
}

static void print_result(const Row *row, Result result, Roofline roofline) {
  const double figures[] = {result.seconds * 1e6,
                            result.alone_seconds * 1e6,
                            result.kernel_seconds * 1e6,
                            result.roofline_seconds * 1e6,
                            roofline.bytes_per_second / 1e9,
                            roofline.flops_per_second / 1e12};
  printf("%s,%s,%s,%d", row->key, result.status, result.answered_by, result.num_elem);
  for (size_t i = 0; i < COUNT(figures); i++)
    if (figures[i] > 0 && isfinite(figures[i])) printf(",%.6g", figures[i]);
    else printf(",");
  printf("\n");
  fflush(stdout);
}

void print_crashed(const Row *row) {
  fprintf(stderr, "\n%s crashed\n", row->key);
  print_result(row, (Result){.status = "crashed", .answered_by = ""}, (Roofline){0});
}

static Result refusal(Ceed ceed, const char *reason) {
  if (!reason) CeedGetErrorMessage(ceed, &reason);
  return (Result){.status = "refused", .answered_by = "", .detail = reason};
}

static void run_batch(const void *batch) {
  if (batch_run(batch)) die("an apply that had worked failed when repeated");
}

static void time_batch(const Bench *bench, const Batch *batch, Result *result) {
  const Task task = {run_batch, batch};
  const Roofline *roofline = &bench->roofline;
  const Cost cost = workload_cost(&batch->apply);

  result->roofline_seconds = roofline_seconds(roofline, cost.bytes, cost.flops);
  result->seconds = time_back_to_back(task);
  if (!batch->apply.num_points) return;

  // The host's pass over the counts is a large share, and overlaps the kernel only in a series.
  result->alone_seconds = time_alone(task);
  if (device_is_gpu()) {
    // The whole time bounds the host's share; the copies last half as long again.
    const int copies = 1 + ceil(1.5 * result->alone_seconds / roofline->copy_seconds);
    result->kernel_seconds = time_behind(task, (Task){roofline_copy, roofline}, copies);
  }
}

static Result measure_apply(const Bench *bench, Apply apply) {
  if (!apply_exists(&apply)) return refusal(bench->ceed, "libCEED 0.12 has no batched AtPoints");

  Batch batch = batch_open(bench->ceed, apply, bench->buffers);
  const uint64_t launches = plugin_launches();
  Result result = {.num_elem = apply.num_elem};
  if (batch_run(&batch)) {
    result = refusal(bench->ceed, NULL);
  } else {
    result.answered_by = plugin_launches() > launches ? "ferroceed" : "stock";
    result.detail = batch_verify(&batch, SAMPLED_ELEMENTS);
    result.status = result.detail ? "wrong" : "ok";
    if (!result.detail && !bench->options->check_only) time_batch(bench, &batch, &result);
  }
  batch_close(&batch);
  return result;
}

// `basis` carries over to the next row, which is usually another mode of it.
static Result measure_row(const Bench *bench, const Row *row, Basis *basis) {
  const bool is_h1 = row->shape.space == TENSOR || row->shape.space == H1;
  if (!is_h1 && !HOST_AFTER_0_12 && device_is_gpu())
    return (Result){.status = "skipped",
                    .answered_by = "",
                    .detail = "libCEED 0.12 has no H(div) or H(curl) on a GPU"};
  if (!shape_equal(row->shape, basis->shape)) CeedBasisDestroy(&basis->handle);
  if (!basis->handle && basis_create(bench->ceed, row->shape, basis)) {
    // Stock cannot destroy a basis that it has only half made.
    basis->handle = NULL;
    return refusal(bench->ceed, NULL);
  }
  Apply apply = workload_create(row, bench->options, basis);
  const Result result = measure_apply(bench, apply);
  workload_free(&apply);
  return result;
}

static void prepare(Bench *bench, Rows table) {
  const Options *options = bench->options;
  device_select(bench->ceed);

  size_t length = options->check_only ? 0 : roofline_buffer_length(options->traffic);
  for (size_t i = 0; i < table.count; i++)
    length = fmax(length, workload_buffer_length(&table.rows[i], options));
  if (!buffers_create(&bench->buffers, length, length, length)) die("the buffers do not fit");
  if (!options->check_only) bench->roofline = roofline_measure(bench->buffers, options->traffic);
}

int measure_rows(const Options *options, Rows table, size_t first, volatile size_t *current) {
  Bench bench = {.options = options};
  Basis basis = {0};

  setenv("CEED_ERROR_HANDLER", "store", 1);
  const int error = CeedInit(options->resource, &bench.ceed);
  if (error) {
    const char *message = "";
    if (bench.ceed) CeedGetErrorMessage(bench.ceed, &message);
    fprintf(stderr, "%s is not available: %s\n", options->resource, message);
    return error == CEED_ERROR_UNSUPPORTED ? EXIT_NO_RESOURCE : EXIT_FAILURE;
  }
  prepare(&bench, table);

  for (size_t i = first; i < table.count; i++) {
    const Row *row = &table.rows[i];
    *current = i;
    const Result result = measure_row(&bench, row, &basis);
    print_result(row, result, bench.roofline);
    if (result.detail) fprintf(stderr, "\n%s %s: %.160s\n", row->key, result.status, result.detail);
    else fputc('.', stderr);
  }
  *current = table.count;
  fputc('\n', stderr);

  CeedBasisDestroy(&basis.handle);
  buffers_destroy(&bench.buffers);
  CeedDestroy(&bench.ceed);
  return EXIT_SUCCESS;
}
