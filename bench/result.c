#include "result.h"

#include "testbed/device.h"

#include <math.h>
#include <stdio.h>

Result result_refused(Ceed ceed) {
  Result result = {.status = "refused"};
  // If the error has ruined the context, the process ends here and not on an innocent row.
  device_wait();
  CeedGetErrorMessage(ceed, &result.detail);
  return result;
}

Result result_skipped(const char *reason) {
  return (Result){.status = "skipped", .detail = reason};
}

void print_header(void) {
  puts(ROW_COLUMNS ",status,answered_by,num_elem,time_us,alone_us,kernel_us,roofline_us,"
                   "copy_gb_s,gemm_tflop_s,bytes,restrict_us,basis_us,qfunction_us,basis_t_us,"
                   "restrict_t_us,memory_bytes,precision,set,size,place");
  fflush(stdout);
}

static void print_figure(double figure) {
  if (figure > 0 && isfinite(figure)) printf(",%.6g", figure);
  else printf(",");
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
  print_figure(result.cost.bytes);
  for (Phase phase = 0; phase < NUM_PHASES; phase++)
    print_figure(result.phase_seconds[phase] * 1e6);
  putchar(',');
  if (result.has_memory) printf("%.0f", result.memory_bytes);
  printf(",f%zu,%s,%s,%zu\n", 8 * sizeof(CeedScalar), row->set, row->size, place);
  if (fflush(stdout)) die("cannot write the results");
}
