// A fork or a cancellation while another thread is within ferroceed.
// Usage: CXX=gated-c++.sh FERROCEED_CACHE_DIR=off interruptions
#include "support/harness.h"
#include "testbed/plugin.h"
#include "work.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static Work work = {.resource = EMULATOR};
static char folder[] = "/tmp/ferroceed-XXXXXX", gate[64];

static void *work_and_pause(void *argument) {
  work_run(argument);
  pthread_testcancel();
  return NULL;
}

// Returns once the thread's compiler is running.
static pthread_t start_compiling(Work *its_work) {
  MUST(!mkdtemp(folder));
  snprintf(gate, sizeof gate, "%s/gate", folder);
  MUST(mkfifo(gate, 0600) || setenv("GATE", gate, 1));
  pthread_t thread;
  MUST(pthread_create(&thread, NULL, work_and_pause, its_work));
  const int pipe = open(gate, O_RDONLY);
  while (read(pipe, &(char){0}, 1) > 0) continue;
  MUST(close(pipe));
  return thread;
}

// Gives the thread's result.
static void *finish_compiling(pthread_t thread) {
  void *result;
  const int pipe = open(gate, O_WRONLY);
  MUST(write(pipe, "\n", 1) != 1 || close(pipe));
  MUST(pthread_join(thread, &result));
  MUST(unsetenv("GATE") || unlink(gate) || chdir(folder) || rmdir("taken") || chdir("/") ||
       rmdir(folder));
  return result;
}

static bool expect_child_works(void) {
  int status;
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    const uint64_t launches = plugin_launches();
    work_run(&work);
    _exit(!work.is_right || plugin_launches() == launches);
  }
  MUST(waitpid(child, &status, 0) != child);
  return expect(status == 0, "the child ended with status %d", status);
}

static void fork_while_compiling(void) {
  Work other = work;
  const pthread_t thread = start_compiling(&other);
  expect_child_works();
  finish_compiling(thread);
  expect_done(&other);
}

static void cancel_while_compiling(void) {
  Work other = work;
  const pthread_t thread = start_compiling(&other);
  MUST(pthread_cancel(thread));
  expect(finish_compiling(thread) == PTHREAD_CANCELED, "the cancellation was lost");
  expect_done(&other);
  work_run(&work);
  expect_done(&work);
}

static atomic_bool is_over;

// These take the locks that all threads share, and take little else.
static void *keep_busy(void *unused) {
  while (!is_over) {
    Ceed ceed = ceed_open(EMULATOR);
    CeedBasis basis;
    MUST(CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 2, 2, CEED_GAUSS, &basis));
    MUST(CeedBasisDestroy(&basis) || CeedDestroy(&ceed));
  }
  return unused;
}

static void fork_at_any_moment(void) {
  pthread_t thread;
  work_run(&work);
  MUST(pthread_create(&thread, NULL, keep_busy, NULL));
  for (int round = 0; round < 50 && expect_child_works(); round++) continue;
  is_over = true;
  MUST(pthread_join(thread, NULL));
}

int main(void) {
  work.depth = BASIS;
  test_in_time("a child uses the basis kernel that its parent is compiling", fork_while_compiling);
  test_in_time("a thread is cancelled while it compiles for a basis", cancel_while_compiling);
  work.depth = OPERATOR;
  test_in_time("a child uses the fused kernel that its parent is compiling", fork_while_compiling);
  test_in_time("a thread is cancelled while it compiles for an operator", cancel_while_compiling);
  test_in_time("children are forked while a thread makes Ceeds and bases", fork_at_any_moment);
  return test_exit_status();
}
