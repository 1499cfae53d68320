// Tensor bases at their quadrature points, in every mode.
#include "support/check_apply.h"
#include "support/harness.h"

// The element counts fill several blocks and leave the last one partly empty.
static const ShapeRow rows[] = {
    {{TENSOR, HEX, 3, 4, 3, RANDOM}, 37, CORE},
    {{TENSOR, QUAD, 3, 4, 1, LAGRANGE}, 65, CORE},
    {{TENSOR, LINE, 3, 4, 2, RANDOM}, 1031, CORE},
    {{TENSOR, HEX, 2, 2, 1, LAGRANGE}, 211, EXTRA},
    {{TENSOR, HEX, 4, 5, 5, LAGRANGE}, 7, EXTRA},
    {{TENSOR, HEX, 9, 10, 1, LAGRANGE}, 3, EXTRA},
    {{TENSOR, QUAD, 9, 10, 22, RANDOM}, 3, EXTRA},
    {{TENSOR, HEX, 4, 4, 2, COLLOCATED}, 19, EXTRA},
    {{TENSOR, QUAD, 5, 5, 1, COLLOCATED}, 67, EXTRA},
    // More nodes than points
    {{TENSOR, HEX, 5, 3, 3, LAGRANGE}, 13, EXTRA},
    {{TENSOR, QUAD, 6, 2, 2, RANDOM}, 71, EXTRA},
    // One node or one point
    {{TENSOR, HEX, 1, 3, 2, RANDOM}, 43, EXTRA},
    {{TENSOR, QUAD, 3, 1, 1, RANDOM}, 307, EXTRA},
    {{TENSOR, LINE, 1, 1, 1, RANDOM}, 2053, EXTRA},
    // Beyond the limits on threads, shared memory and kernel parameters
    {{TENSOR, HEX, 15, 16, 1, LAGRANGE}, 2, EXTRA},
    {{TENSOR, HEX, 17, 20, 1, RANDOM}, 2, EXTRA},
    {{TENSOR, HEX, 30, 33, 1, RANDOM}, 2, CORE},
    {{TENSOR, QUAD, 2, 33, 2, LAGRANGE}, 9, EXTRA},
    {{TENSOR, LINE, 2, 33, 1, LAGRANGE}, 131, EXTRA},
    {{TENSOR, LINE, 150, 140, 2, RANDOM}, 5, EXTRA},
};

static void test(Ceed ceed) { check_shapes(ceed, rows, COUNT(rows)); }

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
