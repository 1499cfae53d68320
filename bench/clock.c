#include "clock.h"

#include <time.h>
#include <unistd.h>

double host_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

void sleep_for(double seconds) {
  if (seconds > 0) usleep(1e6 * seconds);
}
