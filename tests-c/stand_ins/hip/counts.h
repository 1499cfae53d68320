// What the stand-in HIP runtime has been asked for, in its variable `stand_in_counts`.
#pragma once

typedef struct {
  _Atomic long allocations;                // of memory, events and modules
  _Atomic long waits;                      // calls that would block until queued work is done
  _Atomic long bytes_held, bytes_uploaded; // in device memory
} StandInCounts;
