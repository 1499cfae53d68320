#include "measure.h"

#include "measure_roofline.h"
#include "testbed/device.h"
#include "testbed/plugin.h"
#include "workers.h"

const char *reason_to_skip(const Row *row) {
  if (HOST_AFTER_0_12) return NULL;
  if ((row->shape.space == HDIV || row->shape.space == HCURL) && device_is_gpu())
    return "libCEED 0.12 has no H(div) or H(curl) on a GPU";
  if (row->points_per_elem && row->kind->is_operator)
    return "libCEED 0.12 has no operators at points";
  if (row->points_per_elem)
    return plugin_symbol("FerroceedBasisApplyAtPoints") ? NULL
                                                        : "libCEED 0.12 has no batched AtPoints";
  return row->add ? "libCEED 0.12 has no ApplyAdd" : NULL;
}

void take_turn(const Bench *bench, Span group) {
  worker_take_turn();
  if (!bench->options->check_only && !workers_roofline()->bytes_per_second) {
    worker_answer_for((Span){0, bench->table.count});
    *workers_roofline() = measure_roofline(bench->options->traffic);
  }
  worker_answer_for(group);
}

Result judge(const char *wrong, uint64_t launches_before) {
  return (Result){.status = wrong ? "wrong" : "ok",
                  .answered_by = plugin_launches() > launches_before ? "ferroceed" : "stock",
                  .detail = wrong};
}
