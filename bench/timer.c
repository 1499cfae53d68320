#include "timer.h"

#include "support/device.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { SAMPLES = 7, MAX_REPEATS = 500 };

// Long enough to make the first launch's latency negligible.
static const double sample_seconds = 1.5e-3;

// Under unbroken load a GPU reaches its power limit, and its clock then dips at random, slowing
// whichever row is being timed. A rest starts every figure, the roofline's too, from the same state.
static void rest(void) {
  if (device_is_gpu()) nanosleep(&(struct timespec){.tv_nsec = 25000000}, NULL);
}

static void repeat(Task task, int count) {
  for (int i = 0; i < count; i++) task.run(task.context);
}

static double host_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

static double time_once(Task task, int count) {
#ifdef GPU
  if (device_is_gpu()) {
    static GPU(Event_t) start, stop;
    float milliseconds;
    if (!start) {
      GPU_CALL(EventCreate(&start));
      GPU_CALL(EventCreate(&stop));
    }
    GPU_CALL(EventRecord(start, 0));
    repeat(task, count);
    GPU_CALL(EventRecord(stop, 0));
    GPU_CALL(EventSynchronize(stop));
    GPU_CALL(EventElapsedTime(&milliseconds, start, stop));
    return 1e-3 * milliseconds;
  }
#endif
  const double start = host_clock();
  repeat(task, count);
  return host_clock() - start;
}

static int compare(const void *a, const void *b) {
  const double left = *(const double *)a, right = *(const double *)b;
  return (left > right) - (left < right);
}

static double median(Task task, int count, Task blocker, int blocker_count) {
  double seconds[SAMPLES];
  for (int i = 0; i < SAMPLES; i++) {
    device_wait();
    repeat(blocker, blocker_count);
    seconds[i] = time_once(task, count) / count;
  }
  qsort(seconds, SAMPLES, sizeof *seconds, compare);
  return seconds[SAMPLES / 2];
}

double time_back_to_back(Task task) {
  rest();
  repeat(task, 1);
  device_wait();
  const double count = ceil(sample_seconds / time_once(task, 1));
  return median(task, fmin(count, MAX_REPEATS), task, 0);
}

double time_alone(Task task) { return median(task, 1, task, 0); }

double time_behind(Task task, Task blocker, int count) {
  rest();
  return median(task, 1, blocker, count);
}
