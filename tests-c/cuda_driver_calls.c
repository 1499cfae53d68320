// What ferroceed asks of the CUDA driver, as a stand-in with two devices counts it.
#include "stand_ins/cuda/state.h"
#include "support/harness.h"
#include "support/stand_in.h"
#include "support/vectors.h"
#include "testbed/apply.h"
#include "testbed/plugin.h"
#include "testbed/verify.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static Driver *driver;
static const char *resource;

// Rust's allocator comes to these two for anything new.
static long allocations;
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t);
void *malloc(size_t bytes) { return allocations++, __libc_malloc(bytes); }
void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }

static const CeedInt counts[] = {3, 0, 5};

// Between them, these keep arrays, working space and counts on the device.
static const struct {
  Shape shape;
  const CeedInt *num_points;
} kinds[] = {{{TENSOR, HEX, 3, 4, 1, LAGRANGE}, NULL},
             {{TENSOR, QUAD, 40, 50, 1, RANDOM}, NULL},
             {{H1, TET, 35, 46, 1, RANDOM}, NULL},
             {{TENSOR, QUAD, 2, 2, 1, LAGRANGE}, counts}};

typedef struct {
  Ceed ceed;
  Basis basis;
  Apply apply;
  CeedVector x, u, v;
} Job;

static CeedVector zeros(Ceed ceed, Field field) {
  return vector_from(ceed, NULL, field_length(field));
}

// Returns the error from creating the basis.
static int job_open(Job *job, const char *suffix, size_t kind) {
  char request[64];
  snprintf(request, sizeof request, "%s%s", resource, suffix);
  *job = (Job){.ceed = ceed_open(request)};
  const int error = basis_create(job->ceed, kinds[kind].shape, &job->basis);
  job->apply = (Apply){&job->basis, 3, CEED_EVAL_GRAD, .num_points = kinds[kind].num_points};
  const Layout layout = apply_layout(&job->apply);
  job->x = zeros(job->ceed, layout.x);
  job->u = zeros(job->ceed, layout.u);
  job->v = zeros(job->ceed, layout.v);
  return error;
}

static int job_run(const Job *job) { return apply_run(&job->apply, job->x, job->u, job->v); }

static void job_close(Job *job) {
  MUST(CeedBasisDestroy(&job->basis.handle));
  MUST(CeedVectorDestroy(&job->x));
  MUST(CeedVectorDestroy(&job->u));
  MUST(CeedVectorDestroy(&job->v));
  MUST(CeedDestroy(&job->ceed));
}

static void expect_balanced(void) {
  expect(driver->live == 0, "%ld things are left on the device", driver->live);
  expect(driver->misplaced == 0, "%ld were used in another context", driver->misplaced);
}

static void expect_runs_in(const Job *job, const Context *context) {
  const Context *current = driver->current;
  driver->last_launch = NULL;
  expect_success(job->ceed, job_run(job));
  expect(driver->last_launch == context, "the kernel ran elsewhere, or not at all");
  expect(driver->current == current, "the apply changed the current context");
}

static void two_devices(void) {
  Context own = {1};
  for (size_t kind = 0; kind < COUNT(kinds); kind++) {
    Job named, first, unnamed, in_own;
    driver->current = &driver->primary[0];
    MUST(job_open(&first, "", kind));
    MUST(job_open(&named, ":device_id=1", kind));
    driver->current = &driver->primary[1];
    MUST(job_open(&unnamed, "", kind));
    driver->current = &own;
    MUST(job_open(&in_own, ":device_id=1", kind));

    Context *currents[] = {NULL, &driver->primary[0], &driver->primary[1], &own};
    for (size_t i = 0; i < COUNT(currents); i++) {
      driver->current = currents[i];
      expect_runs_in(&first, &driver->primary[0]);
      expect_runs_in(&named, &driver->primary[1]);
      expect_runs_in(&unnamed, &driver->primary[1]);
      expect_runs_in(&in_own, &own);
    }
    job_close(&first), job_close(&named), job_close(&unnamed), job_close(&in_own);
  }
  expect_balanced();
}

static void later_applies(void) {
  for (size_t kind = 0; kind < COUNT(kinds); kind++) {
    Job job;
    MUST(job_open(&job, "", kind));
    allocations = 0;
    MUST(job_run(&job));
    expect(allocations > 0, "allocations are not being counted");

    const Driver before = *driver;
    allocations = 0;
    for (int i = 0; i < 10; i++) MUST(job_run(&job));
    expect(allocations == 0, "%ld allocations on the host", allocations);
    expect(driver->acquired == before.acquired, "an allocation on the device");
    expect(driver->waits == before.waits && driver->copies == before.copies, "a wait or a copy");
    expect(driver->launches == before.launches + 10, "not one launch an apply");
    job_close(&job);
  }
}

// Fails each allocation in turn.
static void out_of_memory(void) {
  for (size_t kind = 0; kind < COUNT(kinds); kind++)
    for (long allowed = 0, error = 1; error; allowed++) {
      Job job;
      driver->acquisitions_left = allowed;
      const int create_error = job_open(&job, "", kind);
      error = create_error ? create_error : job_run(&job);
      expect(error || (allowed > 0 && driver->acquisitions_left >= 0), "a failure went unreported");
      if (error) expect_our_error(job.ceed, error, "out of memory");

      driver->acquisitions_left = -1;
      expect_success(job.ceed, CeedVectorSetValue(job.u, 1) || CeedVectorSetValue(job.v, 1));
      if (!create_error) expect_runs_in(&job, &driver->primary[0]);
      job_close(&job);
      expect_balanced();
    }
}

static void cycles(void) {
  size_t settled = 0;
  for (int cycle = 0; cycle < 10100; cycle++) {
    if (cycle == 100) settled = mallinfo2().uordblks;
    Job job;
    // The large tensor basis only slows this.
    MUST(job_open(&job, "", cycle % 2 ? 0 : 3));
    MUST(job_run(&job));
    job_close(&job);
  }
  // The allocator counts the blocks that it keeps at hand, but a leak takes at least 32 bytes a
  // time.
  const long growth = (long)(mallinfo2().uordblks - settled);
  expect(growth < 5000 * 32, "the heap grew by %ld bytes", growth);
  expect_balanced();
}

// The stand-ins compute on the CPU, whose layout is the GPU's for one element.
static void expect_fallback(void) {
  if (host_has_cuda()) {
    test_skip("libCEED's real CUDA backends cannot run on the stand-in driver");
    return;
  }
  Job job;
  MUST(job_open(&job, "", 0));
  job.apply.num_elem = 1;
  CeedScalar *u;
  MUST(CeedVectorGetArray(job.u, CEED_MEM_HOST, &u));
  for (CeedInt i = 0; i < job.basis.num_nodes; i++) u[i] = random_below(100);
  MUST(CeedVectorRestoreArray(job.u, &u));
  for (int i = 0; i < 2; i++) expect_success(job.ceed, job_run(&job));

  const Arrays arrays = {NULL, vector_copy_out(job.u), vector_copy_out(job.v), NULL,
                         fetch_from_host};
  const char *wrong = verify(&job.apply, arrays, 1);
  expect(!wrong, "%s", wrong ? wrong : "");
  expect(driver->launches == 0, "a kernel of ours ran");
  expect(stand_in_shared_starts == !strcmp(resource, "/gpu/cuda/shared"),
         "stock shared started %d times", stand_in_shared_starts);
  job_close(&job);
  expect_balanced();
}

static void failed_compile(void) {
  setenv("NVRTC_FAILS", "1", 1);
  expect_fallback();
}

static void failed_load(void) {
  driver->rejects_modules = true;
  expect_fallback();
}

// Writing past this limit raises a signal. The emulator cannot show it, since it writes files
// itself.
static void file_size_limit(void) {
  char folder[] = "/tmp/ferroceed-XXXXXX";
  struct rlimit limit;
  MUST(!mkdtemp(folder) || getrlimit(RLIMIT_FSIZE, &limit));
  setenv("FERROCEED_CACHE_DIR", folder, 1);
  Job job;
  MUST(job_open(&job, "", 0));
  MUST(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, limit.rlim_max}));
  const int error = job_run(&job);
  MUST(setrlimit(RLIMIT_FSIZE, &limit));
  expect_success(job.ceed, error);
  expect(rmdir(folder) == 0, "a file was left in the cache");
}

// As the CUDA runtime does for ref.
static void select_device(int device) {
  if (device < 0) device = driver->current ? driver->current->device : 0;
  if (!driver->current || driver->current->device != device)
    driver->current = &driver->primary[device];
}

static void run(const char *what, void (*test)(void)) {
  char name[128];
  snprintf(name, sizeof name, "%s %s", resource, what);
  test_in_child(name, test);
}

int main(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  driver = library ? dlsym(library, "stand_in_driver") : NULL;
  if (!driver) die("the stand-in driver is not on LD_LIBRARY_PATH");
  stand_in_select_device = select_device;
  register_stand_in_ref();
  if (!host_has_cuda()) register_stand_in_shared();

  const char *resources[] = {"/gpu/cuda/shared", "/gpu/cuda/magma/det"};
  for (size_t i = 0; i < COUNT(resources); i++) {
    resource = resources[i];
    run("stays in the context that it started in, on either device", two_devices);
    run("neither allocates nor waits in a later apply", later_applies);
    run("recovers from running out of device memory", out_of_memory);
    run("grows nothing in 10,000 cycles of Ceed and basis", cycles);
    run("falls back to stock when a kernel does not compile", failed_compile);
    run("falls back to stock when a kernel does not load", failed_load);
  }
  run("survives ulimit -f", file_size_limit);
  return test_exit_status();
}
