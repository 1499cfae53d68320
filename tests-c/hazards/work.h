// A little work for libCEED, which any thread may do: the harness is for one thread.
#pragma once

#include "testbed/common.h"

#define EMULATOR "/cpu/self/ferroceed"

typedef enum { INIT_ONLY, BASIS, OPERATOR } Depth;

typedef struct {
  const char *resource;
  Depth depth;
  bool skips_values; // the stand-in driver computes nothing
  bool is_right;
  char error[512];
} Work;

// Makes a Ceed, applies what `depth` says, and destroys it all. It suits pthread_create.
void *work_run(void *work);

// Within the current case, which the main thread runs.
void expect_done(const Work *work);

// A case in a process of its own, which fails if it hangs.
void test_in_time(const char *name, void (*test)(void));
void die_if_hung(void);
