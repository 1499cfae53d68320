// Operators whose blocks add up some of their own terms. merged.sh checks that each does.
#include "model/check.h"

// clang-format off
static const Spec patches[] = {
    {"linear tetrahedra", 1001, {{H1, TET, 4, 1, 1, RANDOM}},
     {DERIV(0, CLUSTERED), NONE(6, Q_DATA)}, {DERIV(0, CLUSTERED)}, .rank = EXTRA},
    {"interlaced components", 277, {{H1, TET, 10, 4, 3, RANDOM}},
     {DERIV(0, CLUSTERED | INTERLACED | SHUFFLED), NONE(10, Q_DATA)},
     {DERIV(0, CLUSTERED | INTERLACED | SHUFFLED)}, .rank = CORE},
    {"an odd size, components apart, and warps across the points", 149, {{H1, TET, 19, 11, 2, RANDOM}},
     {DERIV(0, CLUSTERED), INTERP(0, CLUSTERED)}, {DERIV(0, CLUSTERED), INTERP(0, CLUSTERED)}, .rank = EXTRA},
    {"orientations that mix nodes", 211, {{HCURL, TET, 6, 4, 3, RANDOM}},
     {INTERP(0, CLUSTERED | CURL_ANY)}, {INTERP(0, CLUSTERED | CURL_ANY)}, .rank = EXTRA},
    {"two outputs, of which one has patches", 131, {{H1, TET, 10, 4, 1, RANDOM}},
     {INTERP(0, ACTIVE)}, {INTERP(0, CLUSTERED), DERIV(0, Q_DATA)}, .rank = EXTRA},
};
static const Spec with_ordered_sums[] = {
    {"linear hexahedra", 211, {{TENSOR, HEX, 2, 3, 1, LAGRANGE}},
     {DERIV(0, CLUSTERED), NONE(6, Q_DATA)}, {DERIV(0, CLUSTERED)}, .rank = CORE},
    {"blocks of an odd number of terms, with signs", 101, {{TENSOR, HEX, 3, 5, 1, LAGRANGE}},
     {INTERP(0, CLUSTERED | ORIENTED)}, {INTERP(0, CLUSTERED | ORIENTED)}, .rank = EXTRA},
};
static const Spec with_atomic_sums[] = {
    {"seams", 101, {{TENSOR, HEX, 3, 4, 1, LAGRANGE}},
     {INTERP(0, IN_ROWS), NONE(1, Q_DATA)}, {INTERP(0, IN_ROWS)}, .rank = CORE},
    {"seams of linear hexahedra, with components apart", 211, {{TENSOR, HEX, 2, 3, 2, LAGRANGE}},
     {INTERP(0, IN_ROWS)}, {INTERP(0, IN_ROWS)}, .rank = EXTRA},
    {"seams in several batches", 37, {{TENSOR, HEX, 6, 3, 3, RANDOM}},
     {INTERP(0, IN_ROWS | INTERLACED)}, {INTERP(0, IN_ROWS | INTERLACED)}, .rank = EXTRA},
};
// clang-format on

static void test(Ceed ceed) {
  check_rows(ceed, patches, COUNT(patches));
  if (promises_same_bits(ceed)) check_rows(ceed, with_ordered_sums, COUNT(with_ordered_sums));
  else check_rows(ceed, with_atomic_sums, COUNT(with_atomic_sums));
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
