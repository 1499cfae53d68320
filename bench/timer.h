// Median times in seconds: by events on the GPU, else by the host's clock.
#pragma once

typedef struct {
  void (*run)(const void *context);
  const void *context;
} Task;

// Waits for the device. The rest before the next figure counts from here, or from the last figure.
void start_rest(void);

// Per run, with runs issued back to back, as a solver does. Short tasks are repeated many times,
// and long ones get fewer samples.
double time_back_to_back(Task task);

// The same, with every sample however long the task.
double time_in_full(Task task);

// One run on an idle device, so that the host's share and the device's add up.
double time_alone(Task task);

// One run queued behind `count` runs of `blocker`, which hide the host's share.
double time_behind(Task task, Task blocker, int count);
