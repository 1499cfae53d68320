// A basis past the limits is refused when it is created, and one at a limit is not.
#include "support/check_apply.h"
#include "support/harness.h"
#include "testbed/plugin.h"

typedef struct {
  bool is_tensor;
  CeedInt dim, num_comp, P, Q;
  const char *refusal;
} Row;

static const Row rows[] = {
    {true, 1, 1, 1024, 2, NULL},
    {true, 1, 1, 1025, 2, "over the limit of 1024"},
    {true, 2, 1, 2, 1025, "over the limit of 1024"},
    {true, 3, 1, 256, 2, NULL},
    {true, 3, 1, 2, 257, "over the limit of 16777216 values"},
    {true, 25, 1, 1, 1, "25 dimensions"},
    {true, 2, 1 << 20, 2, 2, NULL},
    {true, 2, (1 << 20) + 1, 2, 2, "components are over the limit of 1048576"},
    {false, 1, 1, 1 << 13, 1 << 12, NULL},
    {false, 1, 1, (1 << 13) + 1, 1 << 12, "over the limit of 33554432 entries"},
};

static void test(Ceed ceed) {
  for (const Row *row = rows; row < rows + COUNT(rows); row++) {
    test_case("%s, %dD, %d components, P=%d Q=%d", row->is_tensor ? "tensor" : "dense", row->dim,
              row->num_comp, row->P, row->Q);
    const uint64_t compiles = plugin_compiles();
    CeedBasis basis = NULL;
    const int error = row->is_tensor
                          ? CeedBasisCreateTensorH1(ceed, row->dim, row->num_comp, row->P, row->Q,
                                                    NULL, NULL, NULL, NULL, &basis)
                          : CeedBasisCreateH1(ceed, LINE, row->num_comp, row->P, row->Q, NULL, NULL,
                                              NULL, NULL, &basis);
    if (row->refusal) expect_our_error(ceed, error, row->refusal);
    else expect_success(ceed, error);
    expect(plugin_compiles() == compiles, "a kernel was compiled");
    expect_success(ceed, CeedBasisDestroy(&basis));
  }
  test_case("still works after its refusals");
  check_served(ceed);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
