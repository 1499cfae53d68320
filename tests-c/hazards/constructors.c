// libCEED used in a library's constructor, or by a thread that the constructor waits for.
// Usage: constructors CALLING_BACK, with the stand-in CUDA driver
#include "support/harness.h"
#include "support/stand_in.h"
#include "work.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void (*in_loader)(void);
static const char *library;
static Work work;

static void *open_calling(void (*constructor)(void)) {
  in_loader = constructor;
  void *handle = dlopen(library, RTLD_NOW);
  if (!handle) die("%s", dlerror());
  in_loader = NULL;
  return handle;
}

static void do_work(void) { work_run(&work); }

static void wait_for_thread(void *(*body)(void *), void *argument) {
  pthread_t thread;
  MUST(pthread_create(&thread, NULL, body, argument) || pthread_join(thread, NULL));
}

static void wait_for_work(void) { wait_for_thread(work_run, &work); }

static void directly(void) { open_calling(do_work), expect_done(&work); }

static void in_a_thread(void) { open_calling(wait_for_work), expect_done(&work); }

static void while_disabled(void) { setenv("FERROCEED_DISABLE", "1", 1), in_a_thread(); }

static void loading_in_a_thread(void) {
  open_calling(wait_for_work);
  expect(!work.is_right && strstr(work.error, "constructor waits"), "it said: %s", work.error);
  do_work();
  expect_done(&work);
}

static Ceed ceed;
static CeedBasis basis;
static CeedVector weights;

static void *destroy(void *status) {
  *(int *)status = CeedVectorDestroy(&weights) || CeedBasisDestroy(&basis) || CeedDestroy(&ceed);
  return NULL;
}

static int status = 1;
static void wait_for_destruction(void) { wait_for_thread(destroy, &status); }

static void finishing_in_a_thread(void) {
  ceed = ceed_open(EMULATOR);
  MUST(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 2, CEED_GAUSS, &basis));
  MUST(CeedVectorCreate(ceed, 2, &weights));
  MUST(CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_WEIGHT, CEED_VECTOR_NONE, weights));
  void *handle = open_calling(NULL);
  in_loader = wait_for_destruction;
  MUST(dlclose(handle));
  expect(status == 0, "the Ceed was not destroyed");
}

// The thread starts at another moment in each process.
static void racing(void) {
  for (int round = 0; round < 100; round++) {
    const pid_t child = fork();
    if (child == 0) {
      Work other = work;
      pthread_t thread;
      die_if_hung();
      MUST(pthread_create(&thread, NULL, work_run, &other));
      if (round % 2) usleep(2 * round);
      open_calling(do_work);
      MUST(pthread_join(thread, NULL));
      _exit(!work.is_right || !other.is_right);
    }
    MUST(waitpid(child, &status, 0) != child);
    if (!expect(status == 0, "round %d ended with status %d", round, status)) return;
  }
}

static void on_cuda(void) {
  setenv("FERROCEED_OPERATORS", "off", 1);
  register_stand_in_ref();
  directly();
}

static void run(const char *name, Work wanted, void (*test)(void)) {
  work = wanted;
  test_in_time(name, test);
}

int main(int argc, char **argv) {
  if (argc != 2) die("usage: %s CALLING_BACK", argv[0]);
  library = argv[1];
  const Work stock = {.resource = "/cpu/self"}, ours = {.resource = EMULATOR};
  const Work applying = {EMULATOR, .depth = BASIS};
  run("a constructor applies a basis", applying, directly);
  run("a constructor applies an operator", (Work){EMULATOR, .depth = OPERATOR}, directly);
  run("a constructor compiles with NVRTC", (Work){"/gpu/cuda/shared", BASIS, .skips_values = true},
      on_cuda);
  run("a constructor waits for a thread that starts a stock Ceed", stock, in_a_thread);
  run("the same, with FERROCEED_DISABLE", stock, while_disabled);
  run("a constructor waits for a thread that starts our Ceed", ours, in_a_thread);
  run("such a thread is told why the emulator cannot load a kernel", applying, loading_in_a_thread);
  run("a destructor waits for a thread that destroys a used Ceed", ours, finishing_in_a_thread);
  run("a thread and a constructor race to the first CeedInit", ours, racing);
  return test_exit_status();
}
