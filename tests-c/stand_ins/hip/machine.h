// Between the stand-in HIP runtime and the kernels that it runs on the CPU.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum { STAND_IN_LDS_BYTES = 64 << 10, STAND_IN_MOST_THREADS = 1024 };

typedef struct {
  void (*kernel)(void);
  const void *arguments;
  unsigned char *lds;
  unsigned blocks, threads, wavefront, lds_bytes;
  unsigned block, thread; // whose turn it is
} StandInLaunch;

extern StandInLaunch stand_in_launch;

// Returns 0 if a block wrote past the LDS that it asked for.
int stand_in_run(StandInLaunch launch);

void stand_in_barrier(void);

// Once the whole wavefront has called this, gives every lane's value.
const double *stand_in_exchange(double value);

// Whether HIP_STAND_IN_FAULT names this fault.
int stand_in_has_fault(const char *name);

#ifdef __cplusplus
}
#endif
