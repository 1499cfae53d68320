#include "result.h"

#include "testbed/device.h"

#include <math.h>
#include <stdio.h>

Result result_refused(Ceed ceed) {
  Result result = {.status = "refused", .detail = "libCEED did not start"};
  // If the error has ruined the context, the process ends here and not on an innocent row.
  device_wait();
  if (ceed) CeedGetErrorMessage(ceed, &result.detail);
  return result;
}

Result result_skipped(const char *reason) {
  return (Result){.status = "skipped", .detail = reason};
}

void print_header(void) {
  puts(ROW_COLUMNS ",status,answered_by,num_elem,time_us,alone_us,kernel_us,roofline_us,"
                   "copy_gb_s,gemm_tflop_s,bytes,flops,num_points,fused,compiles,repeats,create_ms,"
                   "first_ms,step_restrictions_ms,step_create_ms,step_apply_ms,step_destroy_ms,"
                   "memory_bytes,precision,set,size,numbering,family,place");
  fflush(stdout);
}

static void print_figure(double figure) {
  if (figure > 0 && isfinite(figure)) printf(",%.6g", figure);
  else printf(",");
}

static void print_count(bool is_known, double count) {
  if (is_known) printf(",%.0f", count);
  else printf(",");
}

static void print_whole(Whole whole) {
  print_count(whole.num_points, whole.num_points);
  print_count(whole.first_seconds, whole.fused);
  print_count(whole.first_seconds, whole.compiles);
  printf(",%s", whole.repeats ? whole.repeats : "");
  print_figure(whole.create_seconds * 1e3);
  print_figure(whole.first_seconds * 1e3);
  for (int part = 0; part < STEP_PARTS; part++) print_figure(whole.step_seconds[part] * 1e3);
}

void print_result(const Row *row, size_t place, Result result, Roofline roofline) {
  printf("%s,%s,%s,%d", row->key, result.status, result.answered_by ? result.answered_by : "",
         result.num_elem);
  print_figure(result.seconds * 1e6);
  print_figure(result.alone_seconds * 1e6);
  print_figure(result.kernel_seconds * 1e6);
  print_figure(roofline_seconds(roofline, result.cost) * 1e6);
  print_figure(roofline.bytes_per_second / 1e9);
  print_figure(roofline.flops_per_second / 1e12);
  print_count(result.cost.bytes > 0, result.cost.bytes);
  print_count(result.cost.flops > 0, result.cost.flops);
  print_whole(result.whole);
  print_count(result.has_memory, result.memory_bytes);
  printf(",f%zu,%s,%s,%s,%s,%zu\n", 8 * sizeof(CeedScalar), row->set, row->size,
         row->kind->is_operator ? numbering_names[row->numbering] : "", row->family, place);
  if (fflush(stdout)) die("cannot write the results");
}
