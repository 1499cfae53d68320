// The checks of the other programs can fail: a result that is slightly off lies outside its bounds.
#include "model/check.h"
#include "model/predict.h"

#include <stdlib.h>

static void spoil_each_entry(Problem *problem) {
  const Tracked *out = problem->out;
  int fused;

  MUST(problem_run(problem, APPLY_ADD, &fused));
  predict_apply_add(problem);
  expect_fused(fused, 1);
  CeedScalar *found = tracked_read(out);
  expect(!tracked_mistake(out, found), "the result is wrong to begin with");

  // A third of the digits of a typical entry.
  double typical = 0;
  for (CeedSize i = 0; i < out->length; i++) typical += fabs(found[i]) / out->length;
  for (CeedSize i = 0; i < out->length; i++) {
    const CeedScalar right = found[i];
    const CeedScalar wrong[] = {right + cbrt(EPSILON) * typical, NAN};
    for (size_t k = 0; k < COUNT(wrong); k++) {
      found[i] = wrong[k];
      expect(tracked_mistake(out, found), "%g passes for %g in entry %td", wrong[k], right, i);
    }
    found[i] = right;
  }

  // No element has this entry, so it may not change at all.
  found[0] *= 1 + EPSILON;
  expect(tracked_mistake(out, found), "an entry of no element may change");
  free(found);
}

static void test(Ceed ceed) {
  const Spec *const specs[] = {&small_tensor, &small_dense, &small_at_points};
  for (size_t i = 0; i < COUNT(specs); i++)
    run_case(ceed, CORE, specs[i]->name, specs[i], spoil_each_entry);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
