// Every difference between vendors. Kernels use these names, and never a vendor's own.
//
//   thread_id, block_id, num_blocks    position in a one-dimensional launch
//   barrier                            all threads of the block
//   warp_barrier, shuffle_xor          all lanes of the warp
//   shared_memory                      the block's buffer, aligned to 16 bytes
//   copy_async, commit_copies,         global to shared; a copy has landed once its thread has
//     wait_for_copies<PENDING>           waited, and others may read it after the next barrier
//   atomic_add                         to global memory
//   multiply_high                      the upper half of a 64-bit product
//   load_flag, store_flag,             between blocks, which must start in order; only with
//     release_flag, await_flag           FERROCEED_HAS_FLAGS
//   may_lag                            first in a block that others await; the emulator then runs it late
//   prefetch                           asks for a run of global memory to be brought to the L2 cache
//   mma_*, mfma_*                      FP64 matrix instructions; layouts are in stages/units.h
//   load_once, load_now,               change no value, but when and how a load is made
//     keep_loads_ahead, settled
//   fresh_thread_id                    thread_id, with all that follows from it worked out again
//   Global<T>                          a pointer to global memory, among the arguments
//   reread, compute_now                change no value, and keep AMD's compiler from spilling
#pragma once

#if defined(FERROCEED_EMULATOR)
#include "emulator.h"
#else

#define FERROCEED_UNROLL _Pragma("unroll")
#define FERROCEED_NO_UNROLL _Pragma("unroll 1")

#if defined(__HIPCC_RTC__)

// flatten inlines our lambdas too, which AMD's compiler would leave as calls once they are long.
#define FERROCEED_FN __device__ __forceinline__ __attribute__((flatten))

// The arguments are read where the launch put them: a reference to the parameter could copy it to
// scratch. min_blocks is left out, since AMD's compiler aims for occupancy unasked, and spills if bound.
#define FERROCEED_ENTRY(name, Kernel, threads, min_blocks)                      \
  extern "C" __global__ void __launch_bounds__(threads) name(Kernel::Args) {    \
    Kernel::run(*(const Kernel::Args *)__builtin_amdgcn_kernarg_segment_ptr()); \
  }

#else

#define FERROCEED_FN __device__ __forceinline__

// Without this, taking a reference to the arguments may copy them to local memory.
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1107
#define FERROCEED_IN_PLACE __grid_constant__
#else
#define FERROCEED_IN_PLACE
#endif

// From sm_90, src/device/cuda/kernel.rs lets a kernel start while the one before it ends.
#if __CUDA_ARCH__ >= 900
#define FERROCEED_AWAIT_EARLIER_KERNELS asm volatile("griddepcontrol.wait;" ::: "memory")
#else
#define FERROCEED_AWAIT_EARLIER_KERNELS
#endif

#define FERROCEED_ENTRY(name, Kernel, threads, min_blocks)                                                             \
  extern "C" __global__ void __launch_bounds__(threads, min_blocks) name(const FERROCEED_IN_PLACE Kernel::Args args) { \
    FERROCEED_AWAIT_EARLIER_KERNELS;                                                                                   \
    Kernel::run(args);                                                                                                 \
  }

#endif

namespace ferroceed {

FERROCEED_FN unsigned thread_id() { return threadIdx.x; }
FERROCEED_FN unsigned block_id() { return blockIdx.x; }
FERROCEED_FN unsigned num_blocks() { return gridDim.x; }
FERROCEED_FN void barrier() { __syncthreads(); }

extern __shared__ __align__(16) unsigned char shared_bytes[];

template <class Scalar>
FERROCEED_FN Scalar *shared_memory() {
  return reinterpret_cast<Scalar *>(shared_bytes);
}

// For tables that never change. Such a load may be moved ahead of the wait for earlier kernels.
template <class Value>
FERROCEED_FN Value load_constant(const Value *address) {
  return __ldg(address);
}

template <class Scalar>
FERROCEED_FN void atomic_add(Scalar *to, Scalar value) {
  atomicAdd(to, value);
}

FERROCEED_FN unsigned multiply_high(unsigned a, unsigned b) {
#if defined(__CUDA_ARCH__)
  return __umulhi(a, b);
#else
  return static_cast<unsigned>(static_cast<unsigned long long>(a) * b >> 32);
#endif
}

// For values that are read once, which should not push others out of the caches.
template <class Value>
FERROCEED_FN Value load_once(const Value *address) {
#if defined(__CUDA_ARCH__)
  return __ldcs(address);
#else
  return *address;
#endif
}

// Orders a warp's accesses to shared memory, which its matrix products do not promise to. Only NVIDIA's lanes can drift apart.
FERROCEED_FN void warp_barrier() {
#if defined(__CUDA_ARCH__)
  __syncwarp();
#endif
}

// NVIDIA's compiler would move a load down to the branch that uses it, and then wait for it there.
FERROCEED_FN void load_now([[maybe_unused]] int value) {
#if defined(__CUDA_ARCH__)
  asm volatile("" ::"r"(value));
#endif
}

// It would also wait for asynchronous copies first, and only then make the loads that were meant to overlap them.
FERROCEED_FN void keep_loads_ahead() { warp_barrier(); }

// And it would keep a gather's indices for the scatter, in registers that the QFunction needs.
template <int THREADS>
FERROCEED_FN unsigned fresh_thread_id() {
  unsigned id = thread_id();
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+r"(id));
  __builtin_assume(id < THREADS);
#endif
  return id;
}

// And it would split a block's address up again, for every thread to put together.
template <class Value>
FERROCEED_FN const Value *settled(const Value *address) {
#if defined(__CUDA_ARCH__)
  asm("" : "+l"(address));
#endif
  return address;
}

// A released flag is set once all that its block wrote before the last barrier has reached the L2 cache. Readers do
// not acquire, which would empty their L1 cache: so only atomics, which L2 carries out, may depend on a flag.
#if __CUDA_ARCH__ >= 700
#define FERROCEED_HAS_FLAGS
FERROCEED_FN void may_lag() {}
FERROCEED_FN void release_flag(unsigned *flag, unsigned value) { asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(flag), "r"(value) : "memory"); }
FERROCEED_FN void store_flag(unsigned *flag, unsigned value) { asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(flag), "r"(value) : "memory"); }
FERROCEED_FN unsigned load_flag(const unsigned *flag) {
  unsigned value;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
  return value;
}
FERROCEED_FN void await_flag(const unsigned *flag, unsigned value) {
  while (load_flag(flag) != value) continue;
}
#endif

FERROCEED_FN void prefetch([[maybe_unused]] const void *start, [[maybe_unused]] unsigned bytes) {
#if __CUDA_ARCH__ >= 900
  // It takes whole pieces of 16 bytes.
  const unsigned long long address = reinterpret_cast<unsigned long long>(start);
  const unsigned skipped = static_cast<unsigned>(-address % 16);
  if (bytes >= skipped + 16) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(address + skipped), "r"((bytes - skipped) & ~15u));
#endif
}

#if defined(__HIPCC_RTC__)

// From the device, since AMD is retiring the compiler's own macro.
constexpr int WARP_SIZE = FERROCEED_WARP_SIZE;

template <class Scalar>
FERROCEED_FN Scalar shuffle_xor(Scalar value, int mask) {
  return __shfl_xor(value, mask, WARP_SIZE);
}

// Absent elsewhere, so that its use is an ordinary error. The instruction would abort the compiler.
#if defined(__gfx90a__) || defined(__gfx942__)
FERROCEED_FN void mfma_16x16x4(double (&c)[4], const double (&a)[1], const double (&b)[1]) {
  using Sums = double __attribute__((vector_size(32)));
  const Sums sums = __builtin_amdgcn_mfma_f64_16x16x4f64(a[0], b[0], Sums{c[0], c[1], c[2], c[3]}, 0, 0, 0);
  FERROCEED_UNROLL
  for (int i = 0; i < 4; i++) c[i] = sums[i];
}
#endif

#else

constexpr int WARP_SIZE = 32;

template <class Scalar>
FERROCEED_FN Scalar shuffle_xor(Scalar value, int mask) {
  return __shfl_xor_sync(0xffffffffu, value, mask);
}

#endif

#if defined(__AMDGCN__)
// Untold, AMD's compiler uses flat instructions, and every wait for LDS then waits for memory too.
template <class Value>
struct Global {
  __attribute__((address_space(1))) Value *address;
  FERROCEED_FN operator Value *() const { return (Value *)address; }
};
#else
template <class Value>
using Global = Value *;
#endif

// For an argument, or a constant in global memory. AMD's compiler would keep a whole matrix in scalar
// registers from one use to the next. With its address hidden, each use loads it again.
template <class Value>
FERROCEED_FN const Value &reread(const Value &constant) {
#if defined(__AMDGCN__)
  // An output only: the compiler aborts if a scalar operand happens to be in a vector register.
  unsigned zero;
  asm volatile("s_mov_b32 %0, 0" : "=s"(zero));
  return *(const Value *)((const __attribute__((address_space(4))) char *)&constant + zero);
#else
  return constant;
#endif
}

// AMD's compiler would put off a sum until it is stored, and keep every term until then.
template <class Scalar>
FERROCEED_FN void compute_now([[maybe_unused]] Scalar value) {
#if defined(__AMDGCN__)
  asm volatile("" ::"v"(value));
#endif
}

#if __CUDA_ARCH__ >= 800

template <int COUNT = 1, class Scalar>
FERROCEED_FN void copy_async(Scalar *to, const Scalar *from) {
  constexpr int BYTES = COUNT * sizeof(Scalar);
  const unsigned address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  if constexpr (BYTES == 16) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
  else asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from), "n"(BYTES) : "memory");
}
FERROCEED_FN void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int PENDING>
FERROCEED_FN void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

FERROCEED_FN void mma_8x8x4(double (&c)[2], const double (&a)[1], const double (&b)[1]) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+d"(c[0]), "+d"(c[1])
               : "d"(a[0]), "d"(b[0]));
}
FERROCEED_FN void mma_16x8x4(double (&c)[4], const double (&a)[2], const double (&b)[1]) {
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
               : "d"(a[0]), "d"(a[1]), "d"(b[0]));
}

#else

template <int COUNT = 1, class Scalar>
FERROCEED_FN void copy_async(Scalar *to, const Scalar *from) {
  struct alignas(COUNT * sizeof(Scalar)) Piece {
    Scalar values[COUNT];
  };
  *reinterpret_cast<Piece *>(to) = *reinterpret_cast<const Piece *>(from);
}
FERROCEED_FN void commit_copies() {}
template <int PENDING>
FERROCEED_FN void wait_for_copies() {}

#endif

}  // namespace ferroceed

#endif
