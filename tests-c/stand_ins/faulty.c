// Does what FAULT says. It serves as a CUDA driver, and as a part of a libCEED.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is_fault(const char *name) { return getenv("FAULT") && !strcmp(getenv("FAULT"), name); }

static void hang(void) {
  FILE *note = fopen(getenv("HUNG_PID_FILE"), "w");
  fprintf(note, "%d\n", getpid());
  fclose(note);
  signal(SIGTERM, SIG_IGN);
  for (;;) pause();
}

__attribute__((constructor)) static void on_load(void) {
  if (is_fault("crash")) raise(SIGSEGV);
  if (is_fault("hang")) hang();
  if (is_fault("quit")) exit(0);
  // More than a pipe holds, and not text.
  for (int i = 0; is_fault("chatter") && i < 1 << 21; i++) putchar(0xff);
}

__attribute__((destructor)) static void on_unload(void) {
  if (is_fault("crash_at_exit")) raise(SIGBUS);
}
