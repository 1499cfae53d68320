#include "harness.h"

#include "testbed/plugin.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
  bool core_only;
  Shard shard;
  unsigned rows_seen, cases, failures;
  const char *resource;
  Ceed ceed;
} run = {.shard = {0, 1}};

static struct {
  char name[256];
  bool expected, concluded;
} current;

static void conclude(const char *verdict, const char *detail) {
  if (current.concluded) return;
  current.concluded = true;
  run.cases++;
  run.failures += !strcmp(verdict, "FAIL");
  printf("%s: %s%s%s%s%s\n", verdict, run.resource ? run.resource : "", run.resource ? " " : "",
         current.name, detail ? ": " : "", detail ? detail : "");
  fflush(stdout);
}

static void end_case(void) {
  if (current.name[0]) {
    if (current.expected) conclude("PASS", NULL);
    else conclude("FAIL", "the case checked nothing");
  }
  memset(&current, 0, sizeof current);
}

void test_case(const char *format, ...) {
  end_case();
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(current.name, sizeof current.name, format, arguments);
  va_end(arguments);
}

void test_skip(const char *reason) { conclude("SKIP", reason); }

bool expect(bool condition, const char *format, ...) {
  current.expected = true;
  if (condition) return true;

  char detail[1400];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(detail, sizeof detail, format, arguments);
  va_end(arguments);
  conclude("FAIL", detail);
  return false;
}

static const char *stored_message(Ceed ceed) {
  const char *message = "";
  if (ceed) CeedGetErrorMessage(ceed, &message);
  return message;
}

bool expect_success(Ceed ceed, int error) {
  return expect(!error, "error %d, %s", error, stored_message(ceed));
}

bool expect_error(Ceed ceed, int error, const char *text) {
  const char *message = stored_message(ceed);
  const bool held = expect(error && strstr(message, text),
                           "expected an error with \"%s\", got %d, %s", text, error, message);
  if (ceed) CeedResetErrorMessage(ceed, &message);
  return held;
}

bool expect_our_error(Ceed ceed, int error, const char *text) {
  const char *message = stored_message(ceed);
  const bool ours = expect(!error || strstr(message, "ferroceed: "), "not ours, %s", message);
  return expect_error(ceed, error, text) && ours;
}

void expect_init_error(const char *resource, const char *text) {
  Ceed ceed = NULL;
  setenv("CEED_ERROR_HANDLER", "store", 1);
  const int error = CeedInit(resource, &ceed);
  unsetenv("CEED_ERROR_HANDLER");
  expect_error(ceed, error, text);
  MUST(CeedDestroy(&ceed));
}

void must_succeed(int error, const char *call, const char *file, int line) {
  if (error)
    die("%s:%d: in \"%s\", %s returned %d, %s", file, line, current.name, call, error,
        stored_message(run.ceed));
}

Ceed ceed_open(const char *resource) {
  Ceed ceed;
  MUST(CeedInit(resource, &ceed));
  MUST(CeedSetErrorHandler(ceed, CeedErrorStore));
  return ceed;
}

bool test_selects(bool is_core) {
  if (run.core_only && !is_core) return false;
  return run.rows_seen++ % run.shard.count == run.shard.index;
}

const char *test_resource(void) { return run.resource; }

bool resource_is_gpu(const char *resource) { return !strncmp(resource, "/gpu/", 5); }

bool resource_is_gen(const char *resource) { return strstr(resource, "/gen"); }

bool fusion_is_on(void) {
  const char *setting = getenv("FERROCEED_OPERATORS");
  return !setting || strcmp(setting, "off");
}

bool resource_fuses(const char *resource) { return fusion_is_on() && !strstr(resource, "/ref"); }

int test_exit_status(void) {
  end_case();
  if (!run.cases) die("no case ran");
  return run.failures > 0;
}

// A crash would otherwise leave no trace of which case it was in.
static void name_the_case(int signal_number) {
  dprintf(STDERR_FILENO, "signal %d in %s %s\n", signal_number, run.resource, current.name);
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

int test_each_resource(int argc, char **argv, void (*test)(Ceed ceed)) {
  if (!plugin_symbol("FerroceedGetLaunchCount")) die("libferroceed.so is not preloaded");
  signal(SIGABRT, name_the_case);
#ifndef __SANITIZE_ADDRESS__
  signal(SIGSEGV, name_the_case);
#endif

  for (int i = 1; i < argc; i++) {
    if (!strcmp(argv[i], "--core")) {
      run.core_only = true;
    } else if (!strcmp(argv[i], "--shard") && i + 1 < argc) {
      run.shard = shard_parse(argv[++i]);
    } else {
      run.resource = argv[i];
      run.rows_seen = 0;
      run.ceed = ceed_open(run.resource);
      test(run.ceed);
      end_case();
      MUST(CeedDestroy(&run.ceed));
    }
  }
  return test_exit_status();
}

void test_in_child(const char *name, void (*test)(void)) {
  int status;
  const pid_t child = fork();

  if (child == 0) {
    run.failures = 0;
    test_case("%s", name);
    test();
    exit(test_exit_status());
  }
  if (child < 0 || waitpid(child, &status, 0) < 0) die("cannot run a child process");
  run.cases++;
  run.failures += status != 0;
  if (!WIFEXITED(status) || WEXITSTATUS(status) > 1) printf("FAIL: %s: the process died\n", name);
  fflush(stdout);
}
