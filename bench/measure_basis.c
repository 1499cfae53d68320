#include "measure.h"
#include "measure_roofline.h"
#include "memory.h"
#include "testbed/device.h"
#include "testbed/plugin.h"
#include "timer.h"
#include "workers.h"
#include "workload.h"

#include <math.h>
#include <string.h>

enum { SAMPLED_ELEMENTS = 9 };

typedef struct {
  const Bench *bench;
  Span rows;
  Basis basis;
  Buffers buffers;
  Lengths lengths;
  double memory_bytes; // taken by the basis so far; NaN if that is not being measured
} Group;

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

static Lengths merge(Lengths a, Lengths b) {
  return (Lengths){larger(a.x, b.x), larger(a.u, b.u), larger(a.v, b.v)};
}

static void release(Group *group) {
  buffers_destroy(&group->buffers);
  group->lengths = (Lengths){0};
}

// False if there is no room.
static bool reserve(Group *group, Lengths needed) {
  const Lengths held = group->lengths;
  if (needed.x <= held.x && needed.u <= held.u && needed.v <= held.v) return true;
  release(group);
  if (!buffers_create(&group->buffers, needed.x, needed.u, needed.v)) return false;
  group->lengths = needed;
  return true;
}

static const Row *row_to_run(const Group *group, size_t index) {
  const Row *row = &group->bench->table.rows[index];
  return workers_have_reported(index) || reason_to_skip(row) ? NULL : row;
}

static Lengths lengths_to_time(const Row *row, const Options *options) {
  const size_t copied = row->points_per_elem ? copy_length(options->traffic) : 0;
  return merge(workload_lengths(row, workload_elements(row, options)),
               (Lengths){0, copied, copied});
}

static void create_basis(Group *group) {
  const Bench *bench = group->bench;
  if (!basis_create(bench->ceed, bench->table.rows[group->rows.first].shape, &group->basis)) return;

  // Stock cannot destroy a basis that it has only half made.
  group->basis.handle = NULL;
  const Result refusal = result_refused(bench->ceed);
  for (size_t i = group->rows.first; i < group->rows.end; i++) worker_report(i, refusal);
}

// A few will do, but stock magma compiles its small dense kernels anew for larger batches.
static CeedInt elements_to_rehearse(const Row *row, const Options *options) {
  const bool is_small_dense =
      row->shape.space != TENSOR && row->shape.P <= 40 && row->shape.Q <= 40;
  const bool is_magma = strstr(options->resource, "/magma");
  return CeedIntMin(workload_elements(row, options), is_magma && is_small_dense ? 1024000 : 3);
}

// Applies each row once, so that its kernel is compiled before the turn.
static void rehearse(Group *group) {
  for (size_t i = group->rows.first; i < group->rows.end; i++) {
    const Row *row = row_to_run(group, i);
    if (!row) continue;
    worker_answer_for((Span){i, i + 1});
    const CeedInt num_elem = elements_to_rehearse(row, group->bench->options);
    if (!reserve(group, merge(group->lengths, workload_lengths(row, num_elem)))) continue;

    Apply apply = workload_create(row, group->bench->options, &group->basis, num_elem);
    Batch batch = batch_open(group->bench->ceed, apply, group->buffers);
    // A refusal will come again, and be reported then.
    batch_run(&batch);
    device_wait();
    batch_close(&batch);
    workload_free(&apply);
  }
  release(group);
}

// Memory is counted for the whole device, so this starts afresh with the other workers idle.
static void start_counting_memory(Group *group) {
  worker_wait_for_others();
  if (!group->basis.handle || isnan(memory_used())) return;
  CeedBasisDestroy(&group->basis.handle);
  const double before = memory_used();
  create_basis(group);
  group->memory_bytes = memory_used() - before;
}

static void run_batch(const void *batch) {
  if (batch_run(batch)) die("an apply that had worked failed when repeated");
}

static void time_batch(const Batch *batch, double traffic, Result *result) {
  const Task task = {run_batch, batch};
  result->seconds = time_back_to_back(task);
  if (!batch->apply.num_points) return;

  // The host's pass over the counts is a large share, and overlaps the kernel only in a series.
  result->alone_seconds = time_alone(task);
  if (device_is_gpu()) {
    const Copy copy = {batch->buffers, copy_length(traffic)};
    const double copy_seconds = traffic / workers_roofline()->bytes_per_second;
    // The whole time bounds the host's share; the copies last half as long again.
    const int copies = 1 + ceil(1.5 * result->alone_seconds / copy_seconds);
    result->kernel_seconds = time_behind(task, (Task){copy_run, &copy}, copies);
  }
}

static Result check_and_time(const Bench *bench, const Batch *batch) {
  const uint64_t launches = plugin_launches();
  if (batch_run(batch)) return result_refused(bench->ceed);

  // The device rests while the host checks.
  start_rest();
  Result result = judge(batch_verify(batch, SAMPLED_ELEMENTS), launches);
  result.num_elem = batch->apply.num_elem;
  result.cost = workload_cost(&batch->apply);
  if (!result.detail && !bench->options->check_only)
    time_batch(batch, bench->options->traffic, &result);
  return result;
}

static Result measure_row(Group *group, const Row *row) {
  const Options *options = group->bench->options;
  if (reason_to_skip(row)) return result_skipped(reason_to_skip(row));
  if (!reserve(group, lengths_to_time(row, options)))
    return result_skipped("its vectors do not fit the device");

  Apply apply = workload_create(row, options, &group->basis, workload_elements(row, options));
  Batch batch = batch_open(group->bench->ceed, apply, group->buffers);
  const bool counts_memory = !isnan(group->memory_bytes);
  const double before = counts_memory ? memory_used() : 0;
  Result result = check_and_time(group->bench, &batch);
  if (counts_memory) group->memory_bytes += memory_used() - before;
  result.has_memory = counts_memory;
  result.memory_bytes = group->memory_bytes;

  batch_close(&batch);
  workload_free(&apply);
  return result;
}

// One set of buffers for all the rows saves filling it again. If it does not fit, each gets its
// own.
static void reserve_for_all(Group *group) {
  Lengths needed = {0};
  for (size_t i = group->rows.first; i < group->rows.end; i++) {
    const Row *row = row_to_run(group, i);
    if (row) needed = merge(needed, lengths_to_time(row, group->bench->options));
  }
  reserve(group, needed);
}

void measure_basis(const Bench *bench, Span rows) {
  Group group = {.bench = bench, .rows = rows, .memory_bytes = NAN};
  bool any_to_run = false;
  for (size_t i = rows.first; i < rows.end; i++) any_to_run |= row_to_run(&group, i) != NULL;
  if (any_to_run) create_basis(&group);
  if (bench->options->workers) rehearse(&group);

  take_turn(bench, rows);
  if (bench->table.rows[rows.first].size[0]) start_counting_memory(&group);
  reserve_for_all(&group);
  for (size_t i = rows.first; i < rows.end; i++) {
    if (workers_have_reported(i)) continue;
    worker_answer_for((Span){i, i + 1});
    worker_report(i, measure_row(&group, &bench->table.rows[i]));
  }
  release(&group);
  CeedBasisDestroy(&group.basis.handle);
  worker_end_turn();
}
