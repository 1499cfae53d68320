// An Apply on a mesh that is several times the cache, where the fused kernel clears its own output.
#include "model/check.h"
#include "testbed/device.h"
#include "testbed/plugin.h"

#include <math.h>
#include <stdlib.h>

// A zero that comes late wipes out a term, so a race shows as a wrong number in some apply.
enum { GPU_REPEATS = 12, GPU_SCALE = 90 };

#define READ_ONLY .function = MIX_READ_ONLY

// The element counts are for the emulator, whose cache is small. Their QFunctions count no calls,
// which would hold the blocks in step.
// clang-format off
static const Spec clearing[] = {
    {"a tensor operator", 1601, {{TENSOR, HEX, 4, 4, 1, LAGRANGE}},
     {INTERP(0, IN_ROWS), NONE(4, Q_DATA)}, {INTERP(0, IN_ROWS)}, .rank = CORE, READ_ONLY},
    {"components apart, and a second output", 1203, {{TENSOR, HEX, 3, 3, 3, LAGRANGE}},
     {INTERP(0, ACTIVE), NONE(2, Q_DATA)}, {NONE(2, Q_DATA), INTERP(0, ACTIVE)}, READ_ONLY},
    {"interlaced components, in blocks of one warp", 1301, {{TENSOR, HEX, 3, 3, 3, LAGRANGE}},
     {DERIV(0, INTERLACED), NONE(10, Q_DATA)}, {DERIV(0, INTERLACED)}, READ_ONLY},
    {"a dense operator", 2903, {{H1, TET, 20, 14, 1, RANDOM}},
     {INTERP(0, ORIENTED), NONE(11, Q_DATA)}, {INTERP(0, ORIENTED)}, .rank = CORE, READ_ONLY},
    {"patches", 9001, {{H1, TET, 10, 4, 4, RANDOM}},
     {INTERP(0, CLUSTERED | NO_REPEATS), NONE(12, Q_DATA)}, {INTERP(0, CLUSTERED | NO_REPEATS)},
     .rank = CORE, READ_ONLY},
    {"orientations that mix nodes", 2903, {{HCURL, TET, 20, 14, 1, RANDOM}},
     {INTERP(0, CURL_PAIRS), NONE(11, Q_DATA)}, {INTERP(0, CURL_PAIRS)}, READ_ONLY},
};
// In a GPU's mesh, so many stray terms would reach all of the vector at once. It is then cleared first.
static const Spec with_strays = {"patches with stray terms", 9001, {{H1, TET, 10, 4, 4, RANDOM}},
    {INTERP(0, CLUSTERED), NONE(12, Q_DATA)}, {INTERP(0, CLUSTERED)}, .rank = CORE, READ_ONLY};
static const Spec in_no_order = {"nodes in no order are cleared first", 1601, {{TENSOR, HEX, 4, 4, 1, LAGRANGE}},
    {INTERP(0, SHUFFLED), NONE(4, Q_DATA)}, {INTERP(0, SHUFFLED)}, READ_ONLY};
// clang-format on

static bool on_gpu(void) { return resource_is_gpu(test_resource()); }

static bool can_clear_in_kernel(void) {
  int major = on_gpu() ? 0 : 9;
#ifdef WITH_CUDA
  if (on_gpu()) GPU_CALL(DeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
#endif
  return major == 9;
}

// Gives the result, and how many launches it took.
static CeedScalar *run_from(Problem *problem, CeedScalar start, Call call, int *launches) {
  int fused;
  MUST(CeedVectorSetValue(problem->out->handle, start));
  const uint64_t before = plugin_launches();
  MUST(problem_run(problem, call, &fused));
  *launches = plugin_launches() - before;
  expect_fused(fused, 1);
  CeedScalar *found = tracked_read(problem->out);
  tracked_expect(problem->out, found);
  return found;
}

// A GPU's mesh is too large to predict, so an Apply must give what ApplyAdd adds to zeros.
static int check_applies(Problem *problem) {
  const CeedSize length = problem->out->length;
  int launches;
  if (!on_gpu()) check_every_call(problem);
  CeedScalar *added = run_from(problem, 0, APPLY_ADD, &launches);
  double mean = 0;
  for (CeedSize i = 0; i < length; i++) mean += fabs(added[i]) / length;

  for (int repeat = 0; repeat < (on_gpu() ? GPU_REPEATS : 1); repeat++) {
    CeedScalar *found = run_from(problem, NAN, APPLY, &launches);
    CeedSize wrong = 0;
    for (CeedSize i = 0; i < length; i++)
      wrong += !(fabs(found[i] - added[i]) < sqrt(CEED_EPSILON) * (fabs(added[i]) + mean));
    expect(!wrong, "in apply %d, %td of %td entries are wrong", repeat, wrong, length);
    free(found);
  }
  free(added);
  return launches;
}

static void check_clears_itself(Problem *problem) {
  if (!needs(can_clear_in_kernel(), "only sm_90 clears within the kernel")) return;
  const int launches = check_applies(problem);
  expect(launches == 1, "an Apply took %d launches", launches);
}

static void check_is_cleared_first(Problem *problem) {
  const int launches = check_applies(problem);
  expect(launches == 2, "an Apply took %d launches", launches);
}

// The kernel's schedule ends where the restriction does.
static void check_other_outputs(Problem *problem) {
  check_clears_itself(problem);
  problem->out = problem_new_vector(problem, problem->out->length);
  check_clears_itself(problem);
  problem->out = problem_new_vector(problem, problem->out->length + 9);
  check_is_cleared_first(problem);
}

static void run_scaled(Ceed ceed, Spec spec, Body *body) {
  spec.num_elem *= on_gpu() ? GPU_SCALE : 1;
  run_case(ceed, spec.rank, spec.name, &spec, body);
}

static void test(Ceed ceed) {
  for (size_t i = 0; i < COUNT(clearing); i++) run_scaled(ceed, clearing[i], check_clears_itself);
  if (!on_gpu()) run_scaled(ceed, with_strays, check_clears_itself);
  Spec changing = clearing[0];
  changing.name = "another output, and then a longer one", changing.rank = EXTRA;
  run_scaled(ceed, changing, check_other_outputs);
  run_scaled(ceed, in_no_order, check_is_cleared_first);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
