#include "timer.h"

#include "clock.h"
#include "testbed/device.h"
#include "workers.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 7, FEW_SAMPLES = 3, MANY_SAMPLES = 51, MAX_REPEATS = 500 };

// Long enough to make the first launch's latency negligible.
static const double sample_seconds = 1.5e-3;

// A run as long as this varies little, and needs no warming up.
static const double long_seconds = 5e-3;

// A run as short as this takes the host's time, which varies more than the device's.
static const double short_seconds = 10e-6;

// Under unbroken load a GPU reaches its power limit, and its clock then dips at random, slowing
// whichever row is being timed. A rest starts every figure, the roofline's too, from the same
// state.
static const double rest_seconds = 25e-3;

// The end of the rest, in which the other workers come to a stop.
static const double settle_seconds = 2e-3;

static double rest_start;

void start_rest(void) {
  device_wait();
  rest_start = host_clock();
}

static void begin_figure(bool rested) {
  const double rest = rested && device_is_gpu() ? rest_seconds : 0;
  sleep_for(rest_start + rest - settle_seconds - host_clock());
  worker_pause_others();
  sleep_for(settle_seconds);
}

static double end_figure(double seconds) {
  start_rest();
  worker_resume_others();
  return seconds;
}

static void repeat(Task task, int count) {
  for (int i = 0; i < count; i++) task.run(task.context);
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

static double median(double *seconds, int count) {
  qsort(seconds, count, sizeof *seconds, compare);
  return seconds[count / 2];
}

static double sample(Task task, int count, Task blocker, int blocker_count) {
  double seconds[MANY_SAMPLES];
  int taken = 0;
  while (taken < SAMPLES || (taken < MANY_SAMPLES && count > 1 && seconds[0] < short_seconds)) {
    device_wait();
    repeat(blocker, blocker_count);
    seconds[taken++] = time_once(task, count) / count;
  }
  return median(seconds, taken);
}

static double sample_series(Task task) {
  const double count = ceil(sample_seconds / time_once(task, 1));
  return sample(task, fmin(count, MAX_REPEATS), task, 0);
}

double time_back_to_back(Task task) {
  begin_figure(true);
  double seconds[FEW_SAMPLES] = {time_once(task, 1)};
  // Both must be long, so that one late start does not pass for a long task.
  if (seconds[0] < long_seconds || (seconds[1] = time_once(task, 1)) < long_seconds)
    return end_figure(sample_series(task));
  for (int i = 2; i < FEW_SAMPLES; i++) seconds[i] = time_once(task, 1);
  return end_figure(median(seconds, FEW_SAMPLES));
}

double time_in_full(Task task) {
  begin_figure(true);
  time_once(task, 1);
  return end_figure(sample_series(task));
}

double time_alone(Task task) {
  begin_figure(false);
  return end_figure(sample(task, 1, task, 0));
}

double time_behind(Task task, Task blocker, int count) {
  begin_figure(true);
  return end_figure(sample(task, 1, blocker, count));
}
