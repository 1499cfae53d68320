// Operators on dense bases: H1, H(div) and H(curl), with the shapes that Palace gives them.
#include "model/check.h"

#include <stdlib.h>
#include <string.h>

// The element counts fill several blocks and leave the last one partly empty.
// clang-format off
static const Spec rows[] = {
    {"diffusion on tetrahedra", 277, {{H1, TET, 10, 14, 1, RANDOM}},
     {DERIV(0, ACTIVE), NONE(6, Q_DATA)}, {DERIV(0, ACTIVE)}, .rank = CORE},
    {"elasticity on linear tetrahedra", 601, {{H1, TET, 4, 1, 3, RANDOM}},
     {DERIV(0, INTERLACED | SHUFFLED), NONE(10, Q_DATA)}, {DERIV(0, INTERLACED | SHUFFLED)},
     .function = MIX_READ_ONLY},
    {"the geometry of prisms, with a basis of one node", 163,
     {{H1, PRISM, 18, 21, 3, RANDOM}, {H1, LINE, 1, 21, 1, RANDOM}},
     {INTERP(1, PASSIVE | BACKEND_STRIDES), WEIGHT(0), DERIV(0, ACTIVE)}, {NONE(11, BACKEND_STRIDES)},
     .rank = EXTRA},
    {"a tensor basis beside a dense one", 89,
     {{TENSOR, HEX, 2, 3, 3, LAGRANGE}, {H1, PYRAMID, 14, 27, 1, RANDOM}},
     {DERIV(0, PASSIVE), INTERP(1, ACTIVE), WEIGHT(0)}, {DERIV(1, ACTIVE), INTERP(0, PASSIVE)},
     .rank = CORE},

    {"Maxwell on tetrahedra", 269, {{HCURL, TET, 20, 14, 1, RANDOM}},
     {NONE(11, Q_DATA), INTERP(0, CURL_PAIRS), DERIV(0, CURL_PAIRS)},
     {INTERP(0, CURL_PAIRS), DERIV(0, CURL_PAIRS)}, .rank = CORE},
    {"curl-curl of degree 4, with any tridiagonal", 137, {{HCURL, TET, 84, 46, 1, RANDOM}},
     {NONE(11, Q_DATA), DERIV(0, CURL_ANY)}, {DERIV(0, CURL_ANY)}, .rank = EXTRA},
    {"H(curl) triangles with two components", 293, {{HCURL, TRIANGLE, 8, 7, 2, RANDOM}},
     {INTERP(0, ORIENTED), DERIV(0, ORIENTED), WEIGHT(0)}, {DERIV(0, ORIENTED), INTERP(0, ORIENTED)},
     .rank = EXTRA},
    {"H(div) tetrahedra", 271, {{HDIV, TET, 15, 14, 1, RANDOM}},
     {NONE(11, Q_DATA), WEIGHT(0), INTERP(0, ORIENTED), DERIV(0, ORIENTED)},
     {INTERP(0, ORIENTED), DERIV(0, ORIENTED)}, .rank = EXTRA},
    {"H(curl) hexahedra of degree 3", 71, {{HCURL, HEX, 144, 64, 1, RANDOM}},
     {NONE(11, Q_DATA), INTERP(0, ORIENTED), DERIV(0, ORIENTED)},
     {INTERP(0, ORIENTED), DERIV(0, ORIENTED)}, .rank = EXTRA},
    {"the same with 1D factors", 37, {{HCURL, HEX, 144, 64, 1, PRODUCTS}},
     {NONE(11, Q_DATA), INTERP(0, ORIENTED), DERIV(0, ORIENTED)},
     {INTERP(0, ORIENTED), DERIV(0, ORIENTED)}, .rank = CORE},
    {"from tensor H1 to dense H(curl)", 79,
     {{TENSOR, HEX, 3, 3, 1, LAGRANGE}, {HCURL, HEX, 54, 27, 1, RANDOM}},
     {NONE(11, Q_DATA), DERIV(0, ACTIVE)}, {INTERP(1, ORIENTED)}, .rank = EXTRA},
    {"an error estimate, with no active input", 139,
     {{HCURL, TET, 20, 14, 1, RANDOM}, {HDIV, TET, 15, 14, 1, RANDOM}, {H1, LINE, 1, 14, 1, RANDOM}},
     {NONE(11, Q_DATA), INTERP(0, PASSIVE | CURL_PAIRS), INTERP(1, PASSIVE | ORIENTED)},
     {INTERP(2, BACKEND_STRIDES)}, .rank = EXTRA},

    // Any matrix may pose as H1 on a line.
    {"a discrete gradient", 281, {{H1, LINE, 10, 20, 1, RANDOM}},
     {INTERP(0, ACTIVE)}, {NONE(1, CURL_PAIRS)}, .function = IDENTITY},
    {"a transposed prolongation", 157, {{H1, LINE, 20, 45, 1, RANDOM}},
     {NONE(1, CURL_ANY)}, {INTERP(0, CURL_ANY)}, .function = IDENTITY},
};

// One fused apply takes the emulator seconds.
static const Spec largest = {
    "H(curl) hexahedra of degree 6", 19, {{HCURL, HEX, 882, 343, 1, RANDOM}},
    {NONE(11, Q_DATA), DERIV(0, ORIENTED)}, {DERIV(0, ORIENTED)}, .rank = EXTRA};
// On each side of the size from which separate passes are faster, with few enough nodes for 64 KB.
static const Spec below_the_limit = {
    "350 nodes at 1400 points are fused", 3, {{H1, LINE, 350, 1400, 1, RANDOM}},
    {INTERP(0, ACTIVE)}, {INTERP(0, ACTIVE)}, .rank = EXTRA};
static const Spec above_the_limit = {
    "350 nodes at 1401 points take separate passes", 3, {{H1, LINE, 350, 1401, 1, RANDOM}},
    {INTERP(0, ACTIVE)}, {INTERP(0, ACTIVE)}, .rank = CORE};
// Its outputs share a restriction only with as many points as nodes.
static const Spec wrong_in_passes = {
    "561 nodes are fused where passes would lose a term", 3, {{H1, LINE, 561, 561, 1, RANDOM}},
    {INTERP(0, ACTIVE)}, {INTERP(0, ACTIVE), NONE(1, ACTIVE)}, .rank = EXTRA,
    .stock_mistake = "libCEED's CPU operator crashes on a restriction with a basis and without"};
// clang-format on

// Separate passes are faster, but gen's would not use our bases, nor magma's keep an order.
static void check_too_large(Problem *problem) {
  const char *setting = getenv("FERROCEED_OPERATORS");
  const bool must_fuse =
      resource_is_gen(test_resource()) || (setting && !strcmp(setting, "ordered"));
  check_call_declining(problem, APPLY, !must_fuse);
}

static bool needs_large_blocks(void) {
  const bool is_amd = strstr(test_resource(), "/hip/") || strstr(test_resource(), "model=gfx");
  return needs(!is_amd, "its elements do not fit the 64 KB of AMD's GPUs");
}

static void check_largest(Problem *problem) {
  if (needs_large_blocks()) check_too_large(problem);
}

static void check_wrong_in_passes(Problem *problem) {
  if (needs_large_blocks()) check_one_call(problem);
}

static void test(Ceed ceed) {
  check_rows(ceed, rows, COUNT(rows));
  run_case(ceed, EXTRA, largest.name, &largest, check_largest);
  run_case(ceed, EXTRA, below_the_limit.name, &below_the_limit, check_one_call);
  run_case(ceed, CORE, above_the_limit.name, &above_the_limit, check_too_large);
  run_case(ceed, EXTRA, wrong_in_passes.name, &wrong_in_passes, check_wrong_in_passes);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
