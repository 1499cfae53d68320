#include "measure.h"

#include "crew.h"
#include "support/device.h"
#include "support/plugin.h"

const char *reason_to_skip(const Row *row) {
  if (HOST_AFTER_0_12) return NULL;
  if ((row->shape.space == HDIV || row->shape.space == HCURL) && device_is_gpu())
    return "libCEED 0.12 has no H(div) or H(curl) on a GPU";
  if (row->points_per_elem)
    return plugin_symbol("FerroceedBasisApplyAtPoints") ? NULL
                                                        : "libCEED 0.12 has no batched AtPoints";
  return row->add ? "libCEED 0.12 has no ApplyAdd" : NULL;
}

void take_turn(const Bench *bench, Span group) {
  crew_take_turn();
  if (!bench->options->check_only && !crew_roofline()->bytes_per_second) {
    crew_answer_for((Span){0, bench->table.count});
    *crew_roofline() = roofline_measure(bench->options->traffic);
  }
  crew_answer_for(group);
}

Result judge(const char *wrong, uint64_t launches_before) {
  return (Result){.status = wrong ? "wrong" : "ok",
                  .answered_by = plugin_launches() > launches_before ? "ferroceed" : "stock",
                  .detail = wrong};
}
