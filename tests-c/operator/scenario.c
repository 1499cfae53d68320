// For the scripts that read ferroceed's log: applies one operator three times, and says how.
// Usage: scenario WHAT RESOURCE [FACTOR], where WHAT is
//   plain, overlapping  a small operator, and the same with vectors that overlap
//   oriented            an overlapping one that stock gen gets wrong
//   truncated           one at points whose assembly stock gen gets wrong
//   FILE:NAME           a QFunction that multiplies two components by FACTOR
#include "model/check.h"
#include "model/predict.h"
#include "testbed/device.h"
#include "testbed/plugin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
static const Spec truncated = {"", 3, {{TENSOR, HEX, 3, 2, 1, LAGRANGE}},
                               {INTERP(0, ACTIVE)}, {INTERP(0, ACTIVE)}, .cloud = EVEN};
// clang-format on

static const char *verdict(Problem *problem) {
  const char *said = "right";
  for (int i = 0, fused; i < 3; i++) {
    if (problem_run(problem, APPLY_ADD, &fused)) return "an error";
    predict_apply_add(problem);
    CeedScalar *found = tracked_read(problem->out);
    if (tracked_mistake(problem->out, found)) said = "wrong";
    tracked_expect(problem->out, found);
    free(found);
  }
  return said;
}

int main(int argc, char **argv) {
  if (argc < 3) die("usage: %s WHAT RESOURCE [FACTOR]", argv[0]);
  const bool is_oriented = !strcmp(argv[1], "oriented");
  Spec spec = argc > 3 ? spec_of_source(argv[1], atof(argv[3])) : small_tensor;
  if (is_oriented) spec.in[0].traits = spec.out[0].traits = ORIENTED;
  if (!strcmp(argv[1], "truncated")) spec = truncated;
  if (spec_refusal(&spec, argv[2])) return puts(spec_refusal(&spec, argv[2])), 77;

  Ceed ceed = ceed_open(argv[2]);
  device_select(ceed);
  Problem *problem = problem_create(ceed, &spec, 1);
  if (is_oriented || !strcmp(argv[1], "overlapping"))
    if (!share_array(problem, problem->in, problem->out, 1)) return 77;
  const char *said = verdict(problem);
  printf("%s, fused %d, compiled %s\n", said, (int)plugin_fused_applies(),
         plugin_compiles() ? "something" : "nothing");
  return 0;
}
