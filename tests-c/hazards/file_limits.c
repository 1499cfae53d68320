// Writes of ours that fail raise no signal. Usage: FERROCEED_CACHE_DIR=off file_limits
#include "support/harness.h"
#include "work.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static Work work = {.resource = EMULATOR};

// The limit is lifted before the harness prints.
static void work_within(rlim_t bytes) {
  struct rlimit before;
  MUST(getrlimit(RLIMIT_FSIZE, &before) ||
       setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, before.rlim_max}));
  work_run(&work);
  MUST(setrlimit(RLIMIT_FSIZE, &before));

  sigset_t blocked;
  MUST(sigprocmask(SIG_BLOCK, NULL, &blocked));
  expect(!sigismember(&blocked, SIGXFSZ) && !sigismember(&blocked, SIGPIPE),
         "a signal stays blocked");
}

// The first fails on the sources, and the second on code that is already in memory.
static void emulator_files(void) {
  for (int i = 0; i < 2; i++) {
    work_within(1024);
    expect(!work.is_right && strstr(work.error, "ulimit -f"), "it said: %s", work.error);
    work_run(&work);
    expect_done(&work);
  }
}

static void warn_into(int file) {
  MUST(dup2(file, STDERR_FILENO) < 0 || setenv("FERROCEED_OPERATORS", "wrong", 1));
  work_within(8);
  expect_done(&work);
}

static void full_log(void) {
  FILE *log = tmpfile();
  warn_into(fileno(log));
  expect(lseek(fileno(log), 0, SEEK_END) == 8, "nothing was logged");
}

static void closed_log(void) {
  int ends[2];
  signal(SIGPIPE, SIG_DFL);
  MUST(pipe(ends) || close(ends[0]));
  warn_into(ends[1]);
}

int main(void) {
  test_in_time("a warning passes ulimit -f", full_log);
  test_in_time("a warning goes to a closed pipe", closed_log);
  work.depth = BASIS;
  test_in_time("a basis names ulimit -f, and works without it", emulator_files);
  work.depth = OPERATOR;
  test_in_time("so does an operator", emulator_files);
  return test_exit_status();
}
