// The names of portability.h on the CPU. Each thread is a fiber, run by src/device/emulator.
// No system header is included: they would be most of the compile time.
#pragma once

#define FERROCEED_FN inline
#define FERROCEED_UNROLL
#define FERROCEED_NO_UNROLL

#define FERROCEED_EXPORT extern "C" __attribute__((visibility("default")))
#define FERROCEED_ENTRY(name, Kernel, threads, min_blocks)                          \
  FERROCEED_EXPORT const unsigned long ferroceed_args_bytes = sizeof(Kernel::Args); \
  FERROCEED_EXPORT void name(const Kernel::Args *args) { Kernel::run(*args); }

namespace ferroceed {

constexpr int WARP_SIZE = FERROCEED_WARP_SIZE;

// What a lane shows to its warp during a shuffle or a matrix instruction.
struct Operands {
  double a[2], b[1];
};

// Mirrors `Thread` in src/device/emulator/scheduler.rs.
struct Thread {
  unsigned id, block, num_blocks, exchanges;
  void *shared;
  Operands *warp_operands;
  void (*wait)(Thread *, bool whole_block);
  void (*queue_copy)(Thread *, void *to, const void *bytes, unsigned long size);
  void (*commit_copies)(Thread *);
  void (*land_copies)(Thread *, unsigned long pending);
  int (*call_host)(Thread *, const void *function, void *context, const void *in, const void *out);
};

// At the top of this fiber's stack. Mirrors src/device/emulator/stack.rs.
inline Thread *current() {
  constexpr unsigned long BYTES = 256 << 10, STAGGER_BYTES = 13 * 64, STAGGERS = 32, TOP_BYTES = 128;
  const unsigned long stack = reinterpret_cast<unsigned long>(__builtin_frame_address(0)) / BYTES;
  return *reinterpret_cast<Thread **>((stack + 1) * BYTES - TOP_BYTES - stack % STAGGERS * STAGGER_BYTES);
}

inline void wait(bool whole_block) { current()->wait(current(), whole_block); }

inline unsigned thread_id() { return current()->id; }
inline unsigned block_id() { return current()->block; }
inline unsigned num_blocks() { return current()->num_blocks; }
inline void barrier() { wait(true); }

template <class Scalar>
inline Scalar *shared_memory() {
  return static_cast<Scalar *>(current()->shared);
}

template <class Value>
inline Value load_constant(const Value *address) {
  return *address;
}

// Truly atomic, since a program's threads may each have a Ceed, and add to one array.
template <class Scalar>
inline void atomic_add(Scalar *to, Scalar value) {
  Scalar seen, sum;
  __atomic_load(to, &seen, __ATOMIC_RELAXED);
  do sum = seen + value;
  while (!__atomic_compare_exchange(to, &seen, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

template <class Value>
inline Value load_once(const Value *address) {
  return *address;
}
inline void load_now(int) {}
inline void prefetch(const void *, unsigned) {}

// Calls a QFunction of the program's for one point, on the program's own stack.
inline int call_host(const void *function, void *context, const void *in, const void *out) { return current()->call_host(current(), function, context, in, out); }

template <class Value>
using Global = Value *;

template <class Value>
inline const Value &reread(const Value &constant) {
  return constant;
}
template <class Scalar>
inline void compute_now(Scalar) {}

// The target holds NaN until its thread waits, so that a missing wait shows.
template <int COUNT = 1, class Scalar>
inline void copy_async(Scalar *to, const Scalar *from) {
  if ((reinterpret_cast<unsigned long>(to) | reinterpret_cast<unsigned long>(from)) % (COUNT * sizeof(Scalar))) __builtin_trap();
  Scalar values[COUNT];
  for (int i = 0; i < COUNT; i++) {
    values[i] = from[i];
    to[i] = static_cast<Scalar>(__builtin_nan(""));
  }
  current()->queue_copy(current(), to, values, sizeof values);
}
inline void commit_copies() { current()->commit_copies(current()); }
template <int PENDING>
inline void wait_for_copies() {
  current()->land_copies(current(), PENDING);
}

// Two sets alternate, so a lane that runs ahead cannot overwrite what another has yet to read.
inline const Operands *exchange(const Operands &mine) {
  Operands *lanes = current()->warp_operands + current()->exchanges++ % 2 * WARP_SIZE;
  lanes[thread_id() % WARP_SIZE] = mine;
  wait(false);
  return lanes;
}

template <class Scalar>
inline Scalar shuffle_xor(Scalar value, int mask) {
  return static_cast<Scalar>(exchange({{value}, {}})[(thread_id() % WARP_SIZE) ^ mask].a[0]);
}

// PTX's mma.sync for f64: four lanes share a row of A or a column of B, and split its depth.
template <int NUM_C, int NUM_A>
inline void emulate_mma(double (&c)[NUM_C], const double (&a)[NUM_A], const double (&b)[1]) {
  const Operands *lanes = exchange({{a[0], a[NUM_A - 1]}, {b[0]}});
  const int lane = thread_id() % WARP_SIZE;
  for (int i = 0; i < NUM_C; i++) {
    const int column = lane % 4 * 2 + i % 2;
    for (int k = 0; k < 4; k++) c[i] += lanes[lane / 4 * 4 + k].a[i / 2] * lanes[column * 4 + k].b[0];
  }
}
inline void mma_8x8x4(double (&c)[2], const double (&a)[1], const double (&b)[1]) { emulate_mma(c, a, b); }
inline void mma_16x8x4(double (&c)[4], const double (&a)[2], const double (&b)[1]) { emulate_mma(c, a, b); }

// AMD's v_mfma_f64_16x16x4: A[i][k] is in lane 16 k + i, B[k][j] in lane 16 k + j, and C[i][j] is
// value i / 4 of lane 16 (i % 4) + j.
inline void mfma_16x16x4(double (&c)[4], const double (&a)[1], const double (&b)[1]) {
  if (WARP_SIZE != 64) __builtin_trap();
  const Operands *lanes = exchange({{a[0]}, {b[0]}});
  const unsigned lane = thread_id() % WARP_SIZE, j = lane % 16;
  for (unsigned i = lane / 16; i < 16; i += 4) {
    for (unsigned k = 0; k < 4; k++) c[i / 4] += lanes[16 * k + i].a[0] * lanes[16 * k + j].b[0];
  }
}

}  // namespace ferroceed
