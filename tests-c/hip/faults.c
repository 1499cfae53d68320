// What a user sees when the GPU, its compiler or its runtime goes wrong. The stand-in makes the
// faults.
#include "support/harness.h"
#include "testbed/batch.h"
#include "testbed/device.h"
#include "testbed/plugin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *resource;
static int (*count_held)(void);

static const Shape tetrahedron = {H1, TET, 20, 24, 1, RANDOM};
static const Shape hexahedron = {TENSOR, HEX, 3, 4, 1, LAGRANGE};

typedef struct {
  bool is_right;
  int launches;
  char messages[4096];
} Outcome;

static Outcome apply_with_fault(const char *fault, Shape shape, CeedInt num_elem) {
  Outcome outcome = {0};
  Ceed ceed = ceed_open(resource);
  Buffers buffers;
  Basis basis;
  device_select(ceed);
  if (!buffers_create(&buffers, 1, 1 << 15, 1 << 15)) die("out of memory");
  MUST(basis_create(ceed, shape, &basis));
  Batch batch = batch_open(
      ceed, (Apply){.basis = &basis, .num_elem = num_elem, .eval_mode = CEED_EVAL_GRAD}, buffers);

  FILE *messages = tmpfile();
  const int terminal = dup(STDERR_FILENO);
  dup2(fileno(messages), STDERR_FILENO);
  setenv("HIP_STAND_IN_FAULT", fault, 1);
  expect_success(ceed, batch_run(&batch));
  unsetenv("HIP_STAND_IN_FAULT");
  dup2(terminal, STDERR_FILENO);
  if (pread(fileno(messages), outcome.messages, sizeof outcome.messages - 1, 0) < 0) die("no log");

  expect(hipGetLastError() == hipSuccess, "an error of ours was left for the host to find");
  outcome.is_right = !batch_verify(&batch, num_elem);
  outcome.launches = plugin_launches();
  batch_close(&batch);
  buffers_destroy(&buffers);
  MUST(CeedBasisDestroy(&basis.handle));
  MUST(CeedDestroy(&ceed));
  expect(count_held() == 0, "%d allocations, modules or events are left", count_held());
  return outcome;
}

static void expect_outcome(const Outcome *outcome, int launches, const char *message) {
  expect(outcome->is_right, "the result is wrong");
  expect(outcome->launches == launches, "ferroceed counts %d launches", outcome->launches);
  expect(*message ? !!strstr(outcome->messages, message) : !*outcome->messages,
         "expected \"%s\", got \"%s\"", message, outcome->messages);
}

// One element, since that is all that the stand-in's stock bases lay out as a GPU does.
static void expect_stock_takes_over(const char *fault, const char *cause) {
  const Outcome outcome = apply_with_fault(fault, hexahedron, 1);
  expect_outcome(&outcome, 0, "takes over a basis");
  expect_outcome(&outcome, 0, cause);
}

static void no_fault(void) {
  const Outcome outcome = apply_with_fault("", tetrahedron, 70);
  expect_outcome(&outcome, 1, "");
}

static void other_mfma_layout(void) {
  const Outcome outcome = apply_with_fault("mfma_layout", tetrahedron, 70);
  expect_outcome(&outcome, 1, "trying the slower, portable kernel");
}

static void check_switched_off(void) {
  setenv("FERROCEED_SELF_CHECK", "0", 1);
  const Outcome outcome = apply_with_fault("mfma_layout", tetrahedron, 70);
  expect(!outcome.is_right && !*outcome.messages, "something caught the fault");
}

static void check_switched_on(void) {
  resource = "/cpu/self/ferroceed";
  setenv("FERROCEED_SELF_CHECK", "1", 1);
  setenv("FERROCEED_LOG", "info", 1);
  const Outcome outcome = apply_with_fault("", hexahedron, 5);
  expect_outcome(&outcome, 1, "passed its self-check");
  // The log's table at exit would only be noise.
  if (!freopen("/dev/null", "w", stderr)) die("no /dev/null");
}

static void every_kernel_wrong(void) {
  expect_stock_takes_over("lost_block", "TensorGeneral_set failed its self-check");
}

static void failed_compile(void) {
  setenv("FERROCEED_CACHE_DIR", "off", 1);
  expect_stock_takes_over("compile", "error: #error a fault");
}

static void failed_load(void) { expect_stock_takes_over("bad_code", "hipModuleLoadData"); }

static void no_memory(void) {
  Ceed ceed = ceed_open(resource);
  Basis basis;
  MUST(basis_create(ceed, tetrahedron, &basis));
  CeedVector weights;
  MUST(CeedVectorCreate(ceed, tetrahedron.Q, &weights));
  setenv("HIP_STAND_IN_FAULT", "no_memory", 1);
  expect_our_error(ceed,
                   CeedBasisApply(basis.handle, 1, CEED_NOTRANSPOSE, CEED_EVAL_WEIGHT,
                                  CEED_VECTOR_NONE, weights),
                   "out of memory");
}

int main(int argc, char **argv) {
  if (argc < 2) die("usage: %s RESOURCE", argv[0]);
  resource = argv[1];
  count_held = dlsym(RTLD_DEFAULT, "stand_in_count_held");
  if (!count_held) {
    test_case("faults");
    test_skip("only the stand-in runtime makes them");
    return test_exit_status();
  }
  unsetenv("FERROCEED_SELF_CHECK");
  setenv("FERROCEED_LOG", "warn", 1);
  test_in_child("a sound kernel passes in silence, and its check is not counted", no_fault);
  test_in_child("another MFMA layout leads to the portable kernel", other_mfma_layout);
  test_in_child("FERROCEED_SELF_CHECK=0 lets that fault through", check_switched_off);
  test_in_child("FERROCEED_SELF_CHECK=1 checks the emulator too", check_switched_on);
  test_in_child("with the portable kernel wrong too, stock takes over", every_kernel_wrong);
  test_in_child("after a failed compile, stock takes over and the log is shown", failed_compile);
  test_in_child("after a failed load, stock takes over", failed_load);
  test_in_child("a lack of memory is named", no_memory);
  return test_exit_status();
}
