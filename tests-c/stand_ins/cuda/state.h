// What the stand-in CUDA driver has seen, and how a test makes it fail. It runs no kernel.
#pragma once

#include <stdbool.h>

enum { NUM_DEVICES = 2 };

typedef struct {
  int device;
} Context;

typedef struct {
  Context primary[NUM_DEVICES], *current;
  const Context *last_launch; // the context that it ran in
  long launches, copies, waits;
  long acquired, live;    // device and pinned memory, modules and events
  long misplaced;         // uses of one of those outside its own context
  long acquisitions_left; // when this is 0, the next runs out of memory; negative for no limit
  bool rejects_modules;
  bool is_busy;  // no event has been reached
  bool is_reset; // every context is gone, with its events
} Driver;
