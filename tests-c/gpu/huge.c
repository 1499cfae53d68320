// Vectors of more than 2^31 entries, where a 32-bit offset would wrap.
#include "support/check_batch.h"
#include "support/harness.h"
#include "testbed/device.h"
#include "testbed/plugin.h"

#include <stdlib.h>

enum { SAMPLES = 200 };

typedef struct {
  Shape shape;
  CeedInt num_elem, points_per_elem;
} Row;

static const Row rows[] = {
    {{TENSOR, HEX, 2, 10, 3, LAGRANGE}, 238610, 0},
    {{H1, TET, 10, 46, 3, RANDOM}, 5187199, 0},
    {{H1, TET, 56, 343, 3, RANDOM}, 695677, 0},
    {{TENSOR, HEX, 2, 2, 9, LAGRANGE}, 621401, 128},
};

static void check(Ceed ceed, Apply apply) {
  test_case("%s, %d elements, gradient%s, %s", shape_name(apply.basis->shape), apply.num_elem,
            apply.num_points ? " at points" : "", CeedTransposeModes[apply.t_mode]);
  const Layout layout = apply_layout(&apply);
  const CeedSize u_length = field_length(layout.u), v_length = field_length(layout.v);
  expect(u_length > INT32_MAX || v_length > INT32_MAX, "the case is too small");

  Buffers buffers;
  if (!buffers_create(&buffers, field_length(layout.x), u_length, v_length)) {
    test_skip("the GPU has too little free memory");
    return;
  }
  Batch batch = batch_open(ceed, apply, buffers);
  const uint64_t launches = plugin_launches();
  if (expect_success(ceed, batch_run(&batch))) {
    expect_batch_right(&batch, SAMPLES);
    expect(plugin_launches() == launches + 1, "ferroceed did not answer");
  }
  batch_close(&batch);
  buffers_destroy(&buffers);
}

static void test(Ceed ceed) {
  device_select(ceed);
  for (const Row *row = rows; row < rows + COUNT(rows); row++) {
    CeedInt *counts = row->points_per_elem ? NEW(CeedInt, row->num_elem) : NULL;
    for (CeedInt e = 0; counts && e < row->num_elem; e++) counts[e] = row->points_per_elem;
    Basis basis;
    MUST(basis_create(ceed, row->shape, &basis));

    for (CeedTransposeMode t_mode = CEED_NOTRANSPOSE; t_mode <= CEED_TRANSPOSE; t_mode++)
      check(ceed, (Apply){&basis, row->num_elem, CEED_EVAL_GRAD, t_mode, .num_points = counts});
    MUST(CeedBasisDestroy(&basis.handle));
    free(counts);
  }
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
