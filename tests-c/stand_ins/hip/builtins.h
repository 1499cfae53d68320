// What hipRTC gives every program, on the CPU. Kernels thus take their HIP branch, not the
// emulator's.
#pragma once

#include "machine.h"
#include "maths.h"

#define __HIPCC_RTC__ 1
#define __global__
#define __device__
#define __host__
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

// From ROCm 7, a program must define these itself.
#if STAND_IN_ROCM_MAJOR < 7
typedef int int32_t;
typedef unsigned uint32_t;
typedef long int64_t;
#endif

struct StandInIndex {
  unsigned x;
};
#define threadIdx (StandInIndex{stand_in_launch.thread})
#define blockIdx (StandInIndex{stand_in_launch.block})
#define gridDim (StandInIndex{stand_in_launch.blocks})
#define __syncthreads stand_in_barrier
#define __builtin_amdgcn_kernarg_segment_ptr() (stand_in_launch.arguments)

namespace ferroceed {
__align__(16) unsigned char shared_bytes[STAND_IN_LDS_BYTES];
}

// What the runtime reads in place of a code object's metadata.
extern "C" {
unsigned char *stand_in_lds = ferroceed::shared_bytes;
const char *stand_in_target = STAND_IN_TARGET;
}

template <class Value> static Value __ldg(const Value *address) { return *address; }

// Only one thread runs at a time.
#define STAND_IN_ADD(name, Value)                                                                  \
  static inline Value name(Value *address, Value term) {                                           \
    const Value old = *address;                                                                    \
    *address += term;                                                                              \
    return old;                                                                                    \
  }
STAND_IN_ADD(atomicAdd, int)
STAND_IN_ADD(atomicAdd, unsigned)
STAND_IN_ADD(atomicAdd, float)
STAND_IN_ADD(atomicAdd, double)
STAND_IN_ADD(unsafeAtomicAdd, float)
STAND_IN_ADD(unsafeAtomicAdd, double)

template <class Value> static Value __shfl_xor(Value value, int mask, unsigned width) {
  if (width != stand_in_launch.wavefront) __builtin_trap();
  return stand_in_exchange(value)[(threadIdx.x % width) ^ mask];
}

// By AMD's formulas: A[i][k] is in lane 16 k + i, B[k][j] in lane 16 k + j, and D[i][j] in value
// i / 4 of lane 16 (i % 4) + j. The fault gives D the layout of the FP32 instruction.
template <class Sums>
static Sums __builtin_amdgcn_mfma_f64_16x16x4f64(double a, double b, Sums d, int, int, int) {
  static const bool is_faulty = stand_in_has_fault("mfma_layout");
  const unsigned lane = threadIdx.x % 64;
  double all_a[64];
  __builtin_memcpy(all_a, stand_in_exchange(a), sizeof all_a);
  const double *all_b = stand_in_exchange(b);
  for (unsigned value = 0; value < 4; value++) {
    const unsigned i = is_faulty ? lane / 16 * 4 + value : value * 4 + lane / 16, j = lane % 16;
    for (unsigned k = 0; k < 4; k++) d[value] += all_a[16 * k + i] * all_b[16 * k + j];
  }
  return d;
}
