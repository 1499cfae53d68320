// Every kind of restriction and vector that a field may have, and operators with no basis at all.
#include "model/check.h"

// clang-format off
static const Spec rows[] = {
    {"16 fields", 67, {{TENSOR, QUAD, 2, 3, 1, LAGRANGE}, {TENSOR, QUAD, 3, 3, 2, RANDOM}},
     {INTERP(0, ACTIVE), NONE(1, Q_DATA), DERIV(1, ACTIVE), WEIGHT(0), NONE(2, ACTIVE),
      DERIV(0, PASSIVE), INTERP(1, VECTOR_B), NONE(3, VECTOR_B | POINT_STRIDES), WEIGHT(1)},
     {NONE(2, Q_DATA), INTERP(0, ACTIVE), DERIV(1, ACTIVE), DERIV(0, PASSIVE), NONE(1, ACTIVE),
      INTERP(1, VECTOR_A), INTERP(0, VECTOR_A)},
     .stock_mistake = "libCEED's CPU operator crashes on two fields of weights"},
    {"strides beneath a basis", 103, {{TENSOR, QUAD, 3, 4, 2, RANDOM}},
     {INTERP(0, GAPPED_STRIDES), DERIV(0, Q_DATA), INTERP(0, PASSIVE | OVERLAPPING_STRIDES)},
     {DERIV(0, POINT_STRIDES), INTERP(0, Q_DATA), NONE(2, PASSIVE | GAPPED_STRIDES)},
     .rank = EXTRA},
    {"strides that overlap in an output", 523, {{TENSOR, LINE, 3, 4, 2, LAGRANGE}},
     {DERIV(0, OVERLAPPING_STRIDES)}, {DERIV(0, OVERLAPPING_STRIDES)}, .rank = EXTRA},
    {"outputs into one passive vector, and none active", 107, {{TENSOR, QUAD, 3, 3, 1, RANDOM}},
     {INTERP(0, ACTIVE)},
     {INTERP(0, VECTOR_A), DERIV(0, VECTOR_A), INTERP(0, VECTOR_A | OTHER_MESH),
      NONE(1, VECTOR_A | BACKEND_STRIDES), NONE(1, VECTOR_A | BACKEND_STRIDES)}, .rank = CORE,
     .stock_mistake = "libCEED's CPU operator crashes on two outputs with one restriction and no basis"},
    {"one restriction with a basis and without", 113, {{TENSOR, QUAD, 3, 3, 2, RANDOM}},
     {NONE(2, ACTIVE), INTERP(0, ACTIVE)}, {INTERP(0, ACTIVE), NONE(2, ACTIVE)},
     .stock_mistake = "libCEED's CPU operator crashes on a restriction with a basis and without"},
    {"only weights in, and nodes that no elements share", 109, {{TENSOR, HEX, 2, 2, 1, LAGRANGE}},
     {WEIGHT(0)}, {INTERP(0, UNSHARED | SHUFFLED)}, .rank = EXTRA},
    {"no output but the context", 37, {{TENSOR, QUAD, 2, 3, 1, LAGRANGE}},
     {DERIV(0, ACTIVE), WEIGHT(0)}, .rank = EXTRA},
    {"sizes from the context", 61, {{TENSOR, HEX, 2, 3, 2, LAGRANGE}},
     {DERIV(0, ACTIVE), NONE(3, Q_DATA)}, {INTERP(0, ACTIVE), NONE(2, Q_DATA)},
     .function = MIX_OF_ANY_SIZE},

    // No basis
    {"no basis, and thousands of points an element", 5, .num_qpts = 3001,
     .in = {NONE(2, INTERLACED), NONE(3, Q_DATA)}, .out = {NONE(2, ACTIVE), NONE(1, Q_DATA)},
     .rank = CORE},
    {"an identity between two restrictions", 601, .num_qpts = 5,
     .in = {NONE(3, INTERLACED)}, .out = {NONE(3, SHUFFLED)}, .function = IDENTITY},
    {"unsigned and unoriented copies", 199, .num_qpts = 9,
     .in = {NONE(1, CURL_ANY), NONE(2, CURL_ANY | UNSIGNED_COPY), NONE(1, CURL_ANY | UNORIENTED_COPY),
            NONE(1, ORIENTED | UNSIGNED_COPY), NONE(1, ORIENTED | UNORIENTED_COPY),
            NONE(1, CURL_ANY | UNSIGNED_COPY | UNORIENTED_COPY), NONE(1, UNSIGNED_COPY)},
     .out = {NONE(2, ORIENTED), NONE(1, CURL_ANY | UNSIGNED_COPY), NONE(1, CURL_ANY | UNORIENTED_COPY),
             NONE(1, ORIENTED | UNSIGNED_COPY)}},
};
// clang-format on

static void check_with(Ceed ceed, Rank rank, const char *name, Spec spec, CeedInt num_elem) {
  spec.num_elem = num_elem;
  run_case(ceed, rank, name, &spec, check_every_call);
}

static void test(Ceed ceed) {
  check_rows(ceed, rows, COUNT(rows));
  check_with(ceed, CORE, "one tensor element", small_tensor, 1);
  check_with(ceed, EXTRA, "one dense element", small_dense, 1);
  check_with(ceed, CORE, "no elements", small_tensor, 0);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
