// H1, H(div) and H(curl) bases given by full matrices, in every mode.
#include "support/check_apply.h"
#include "support/harness.h"

// Each size class has an H1 row, which is all that libCEED 0.12 can run on a GPU.
static const ShapeRow rows[] = {
    {{H1, LINE, 1, 1, 1, RANDOM}, 1031, EXTRA},
    {{H1, TRIANGLE, 6, 6, 2, RANDOM}, 263, CORE},
    {{H1, TET, 10, 4, 1, RANDOM}, 129, EXTRA},
    {{HDIV, QUAD, 12, 9, 1, RANDOM}, 151, EXTRA},
    {{HCURL, TRIANGLE, 3, 1, 2, RANDOM}, 277, EXTRA},
    // Matrices that fit in registers
    {{H1, PYRAMID, 14, 27, 3, RANDOM}, 91, CORE},
    {{HCURL, TET, 20, 14, 1, RANDOM}, 301, CORE},
    {{HDIV, PRISM, 25, 18, 2, RANDOM}, 77, EXTRA},
    {{HCURL, HEX, 54, 27, 1, RANDOM}, 139, EXTRA},
    // Matrices that need tiles
    {{H1, TET, 84, 123, 1, RANDOM}, 133, CORE},
    {{HDIV, TET, 189, 123, 1, RANDOM}, 35, EXTRA},
    {{HCURL, HEX, 882, 343, 1, RANDOM}, 3, EXTRA},
    // A multigrid transfer matrix, declared as a basis on a line
    {{H1, LINE, 45, 1100, 1, RANDOM}, 17, EXTRA},
};

static void test(Ceed ceed) { check_shapes(ceed, rows, COUNT(rows)); }

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
