// Large bases take little of the host's memory, and any large allocation may fail.
#include "support/harness.h"
#include "support/interpolation.h"
#include "support/vectors.h"
#include "testbed/apply.h"
#include "testbed/plugin.h"
#include "work.h"

#include <dlfcn.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// When this is 0, ferroceed's next large allocation fails. It is negative after that.
static long allowed = -1;

static bool refuses(size_t bytes, void *caller) {
  Dl_info info;
  return allowed >= 0 && bytes >= 400 << 10 && dladdr(caller, &info) &&
         strstr(info.dli_fname, "libferroceed") && allowed-- == 0;
}

#define UNLESS_REFUSED(bytes, call) (refuses(bytes, __builtin_return_address(0)) ? NULL : call)
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *malloc(size_t bytes) { return UNLESS_REFUSED(bytes, __libc_malloc(bytes)); }
void *calloc(size_t count, size_t size) {
  return UNLESS_REFUSED(count * size, __libc_calloc(count, size));
}
void *realloc(void *old, size_t bytes) { return UNLESS_REFUSED(bytes, __libc_realloc(old, bytes)); }

static const struct {
  Shape shape;
  CeedEvalMode mode;
  enum { PLAIN, AT_POINTS, FUSED } way;
} jobs[] = {
    {{H1, LINE, 300, 300, 1, RANDOM}, CEED_EVAL_INTERP, PLAIN},
    {{H1, LINE, 1, 60000, 1, RANDOM}, CEED_EVAL_WEIGHT, PLAIN},
    {{TENSOR, LINE, 250, 250, 1, RANDOM}, CEED_EVAL_GRAD, PLAIN},
    {{TENSOR, HEX, 2, 40, 1, LAGRANGE}, CEED_EVAL_INTERP, PLAIN},
    {{TENSOR, HEX, 2, 40, 1, LAGRANGE}, CEED_EVAL_WEIGHT, PLAIN},
    {{TENSOR, LINE, 2, 250, 1, LAGRANGE}, CEED_EVAL_INTERP, AT_POINTS},
    {{H1, LINE, 200, 300, 1, RANDOM}, CEED_EVAL_INTERP, FUSED},
};
static size_t job;

// Gives the error, or else the sum of the output in `sum`.
static int run_job(Ceed ceed, double *sum) {
  Basis basis;
  random_restart("every run has the same data");
  int error = basis_create(ceed, jobs[job].shape, &basis);
  if (!error) {
    const CeedInt one = 1, *counts = jobs[job].way == AT_POINTS ? &one : NULL;
    const Apply apply = {&basis, 1, jobs[job].mode, .num_points = counts};
    const Layout layout = apply_layout(&apply);
    CeedVector x = vector_random(ceed, 1), u = vector_random(ceed, basis.num_nodes);
    CeedVector v = vector_random(ceed, field_length(layout.v));
    CeedOperator op = jobs[job].way == FUSED ? interpolation_create(ceed, basis.handle) : NULL;
    error = op ? CeedOperatorApply(op, u, v, CEED_REQUEST_IMMEDIATE) : apply_run(&apply, x, u, v);
    CeedScalar norm;
    MUST(CeedVectorNorm(v, CEED_NORM_1, &norm));
    *sum = norm;
    MUST(CeedOperatorDestroy(&op) || CeedVectorDestroy(&x) || CeedVectorDestroy(&u) ||
         CeedVectorDestroy(&v));
  }
  MUST(CeedBasisDestroy(&basis.handle));
  return error;
}

static void fail_each_allocation(void) {
  double right, sum;
  Ceed ceed = ceed_open(EMULATOR);
  MUST(run_job(ceed, &right) || CeedDestroy(&ceed));
  expect(plugin_fused_applies() == (jobs[job].way == FUSED), "the wrong path ran");

  for (long count = 0, has_failed = true; has_failed; count++) {
    ceed = ceed_open(EMULATOR);
    allowed = count;
    const int error = run_job(ceed, &sum);
    has_failed = allowed < 0, allowed = -1;
    expect(has_failed || count > 0, "no allocation was large enough to fail");
    // An operator is left to stock.
    if (has_failed && jobs[job].way != FUSED) {
      expect_our_error(ceed, error, "out of memory");
      expect_success(ceed, run_job(ceed, &sum));
    } else {
      expect_success(ceed, error);
    }
    expect(fabs(sum - right) <= 1000 * EPSILON * right, "the sum is %.17g, not %.17g", sum, right);
    MUST(CeedDestroy(&ceed));
  }
}

static void apply_both_ways(Ceed ceed, CeedBasis basis, CeedInt nodes, CeedInt points) {
  CeedVector u = vector_random(ceed, nodes), v = vector_from(ceed, NULL, points);
  MUST(CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v));
  MUST(CeedBasisApply(basis, 1, CEED_TRANSPOSE, CEED_EVAL_INTERP, v, u));
  MUST(CeedVectorDestroy(&u) || CeedVectorDestroy(&v));
}

// As `ulimit -v` does, but beyond the libraries, which are huge in a libCEED for GPUs.
static void limit_growth(rlim_t bytes) {
  unsigned long pages;
  FILE *sizes = fopen("/proc/self/statm", "r");
  MUST(!sizes || fscanf(sizes, "%lu", &pages) != 1 || fclose(sizes));
  bytes += pages * sysconf(_SC_PAGESIZE);
  MUST(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}));
}

// In kilobytes. One array serves for both matrices, and stays.
static long dense_peak(const char *resource) {
  int ends[2], status;
  long peak = 0;
  MUST(pipe(ends));
  const pid_t child = fork();
  if (child == 0) {
    enum { N = 2000 };
    struct rusage usage;
    CeedBasis basis;
    limit_growth(380000 << 10);
    Ceed ceed = ceed_open(resource);
    const CeedScalar *entries = random_scalars(N * N);
    MUST(CeedBasisCreateH1(ceed, LINE, 1, N, N, entries, entries, entries, entries, &basis));
    apply_both_ways(ceed, basis, N, N);
    MUST(getrusage(RUSAGE_SELF, &usage));
    _exit(write(ends[1], &usage.ru_maxrss, sizeof peak) != sizeof peak);
  }
  MUST(close(ends[1]) || waitpid(child, &status, 0) != child);
  expect(read(ends[0], &peak, sizeof peak) == sizeof peak, "%s ended with status %d", resource,
         status);
  return peak;
}

static void dense_within_twice_stock(void) {
  const long stock = dense_peak("/cpu/self/ref/serial"), ours = dense_peak(EMULATOR);
  printf("peaks in kB: %ld ours, %ld stock\n", ours, stock);
  expect(ours <= 2 * stock, "ours peaks at %ld kB, and stock at %ld", ours, stock);
}

static void shared_scratch(void) {
  Ceed ceed = ceed_open(EMULATOR);
  long held[4];
  for (size_t i = 0; i < COUNT(held); i++) {
    CeedBasis basis;
    MUST(CeedBasisCreateTensorH1Lagrange(ceed, 3, 1, 2, 64, CEED_GAUSS, &basis));
    apply_both_ways(ceed, basis, 2 * 2 * 2, 64 * 64 * 64);
    held[i] = mallinfo2().uordblks + mallinfo2().hblkhd;
  }
  expect(plugin_launches() == 2 * COUNT(held), "ferroceed did not answer");
  expect(held[3] - held[0] < 1 << 20, "three more bases took %ld bytes", held[3] - held[0]);
}

int main(void) {
  test_in_child("a dense basis peaks within twice stock's", dense_within_twice_stock);
  test_in_child("live bases share their scratch", shared_scratch);
  setenv("FERROCEED_SELF_CHECK", "1", 1);
  for (job = 0; job < COUNT(jobs); job++) {
    char name[128];
    snprintf(name, sizeof name, "%s, job %zu, survives each large allocation's failure",
             shape_name(jobs[job].shape), job);
    test_in_child(name, fail_each_allocation);
  }
  return test_exit_status();
}
