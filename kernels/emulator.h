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

// These two mirror src/device/emulator/warp.rs.
enum class Stop : unsigned { Shuffle, Product8x8, Product16x8, Product16x16, Barrier, Lag, Flag };

struct Warp {
  double a[16 * 4], b[4 * 16], c[16 * 16], offered[64], shuffled[64];
};

// These two mirror `Thread` and `Top` in src/device/emulator/fiber.rs.
struct Thread {
  unsigned id, block, num_blocks;
  void *shared;
  Warp *warp;
  const void *entry, *args;
};

struct Fiber {
  Thread thread;
  const void *yielder;
  void (*wait)(const void *yielder, Stop);
  int (*call_host)(const void *yielder, const void *function, void *context, const void *in, const void *out);
  void *copies;
  void (*queue_copy)(void *copies, void *to, const void *bytes, unsigned long size);
  void (*commit_copies)(void *copies);
  void (*land_copies)(void *copies, unsigned long pending);
};

// At the top of this fiber's stack. Mirrors src/device/emulator/stack.rs.
inline const Fiber &fiber() {
  constexpr unsigned long BYTES = 256 << 10, STAGGER_BYTES = 13 * 64, STAGGERS = 32, TOP_BYTES = 128;
  const unsigned long stack = reinterpret_cast<unsigned long>(__builtin_frame_address(0)) / BYTES;
  return *reinterpret_cast<const Fiber *>((stack + 1) * BYTES - TOP_BYTES - stack % STAGGERS * STAGGER_BYTES);
}

inline void wait(Stop stop) { fiber().wait(fiber().yielder, stop); }

inline unsigned thread_id() { return fiber().thread.id; }
inline unsigned block_id() { return fiber().thread.block; }
inline unsigned num_blocks() { return fiber().thread.num_blocks; }
inline void barrier() { wait(Stop::Barrier); }
// A product has already brought the lanes together.
inline void warp_barrier() {}

template <class Scalar>
inline Scalar *shared_memory() {
  return static_cast<Scalar *>(fiber().thread.shared);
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

inline unsigned multiply_high(unsigned a, unsigned b) { return static_cast<unsigned>(static_cast<unsigned long long>(a) * b >> 32); }

template <class Value>
inline Value load_once(const Value *address) {
  return *address;
}
inline void load_now(int) {}
inline void keep_loads_ahead() {}
template <int THREADS>
inline unsigned fresh_thread_id() {
  return thread_id();
}
template <class Value>
inline const Value *settled(const Value *address) {
  return address;
}
inline void prefetch(const void *, unsigned) {}

// A block that may lag is put off until a flag is awaited, so that a missing wait shows.
#define FERROCEED_HAS_FLAGS
inline void may_lag() { wait(Stop::Lag); }
inline void release_flag(unsigned *flag, unsigned value) { *flag = value; }
inline void store_flag(unsigned *flag, unsigned value) { *flag = value; }
inline unsigned load_flag(const unsigned *flag) { return *flag; }
inline void await_flag(const unsigned *flag, unsigned value) {
  while (*flag != value) wait(Stop::Flag);
}

// Calls a QFunction of the program's for one point, on the program's own stack.
inline int call_host(const void *function, void *context, const void *in, const void *out) { return fiber().call_host(fiber().yielder, function, context, in, out); }

template <class Value>
using Global = Value *;

template <class Value>
inline const Value &reread(const Value &constant) {
  return constant;
}
template <class Scalar>
inline void compute_now(Scalar) {}

// The target holds NaN, or an integer's -1, until its thread waits, so that a missing wait shows.
template <int COUNT = 1, class Scalar>
inline void copy_async(Scalar *to, const Scalar *from) {
  if ((reinterpret_cast<unsigned long>(to) | reinterpret_cast<unsigned long>(from)) % (COUNT * sizeof(Scalar))) __builtin_trap();
  Scalar values[COUNT];
  for (int i = 0; i < COUNT; i++) values[i] = from[i];
  __builtin_memset(to, 0xff, sizeof values);
  fiber().queue_copy(fiber().copies, to, values, sizeof values);
}
inline void commit_copies() { fiber().commit_copies(fiber().copies); }
template <int PENDING>
inline void wait_for_copies() {
  fiber().land_copies(fiber().copies, PENDING);
}

template <class Scalar>
inline Scalar shuffle_xor(Scalar value, int mask) {
  Warp &warp = *fiber().thread.warp;
  warp.offered[thread_id() % WARP_SIZE] = value;
  wait(Stop::Shuffle);
  return static_cast<Scalar>(warp.shuffled[(thread_id() % WARP_SIZE) ^ mask]);
}

// PTX's mma.sync for f64: four lanes share a row of A or a column of B, and split its depth. Those that
// share a row of C hold two neighbours each. A lane's further values lie 8 rows down.
template <int HALVES>
inline void emulate_mma(double (&c)[2 * HALVES], const double (&a)[HALVES], const double (&b)[1]) {
  Warp &warp = *fiber().thread.warp;
  const unsigned lane = thread_id() % WARP_SIZE;
  double *a_entries = warp.a + lane, *c_entries = warp.c + 2 * lane;
  warp.b[lane % 4 * 8 + lane / 4] = b[0];
  a_entries[0] = a[0], c_entries[0] = c[0], c_entries[1] = c[1];
  if constexpr (HALVES == 2) a_entries[8 * 4] = a[1], c_entries[8 * 8] = c[2], c_entries[8 * 8 + 1] = c[3];
  wait(HALVES == 2 ? Stop::Product16x8 : Stop::Product8x8);
  c[0] = c_entries[0], c[1] = c_entries[1];
  if constexpr (HALVES == 2) c[2] = c_entries[8 * 8], c[3] = c_entries[8 * 8 + 1];
}
inline void mma_8x8x4(double (&c)[2], const double (&a)[1], const double (&b)[1]) { emulate_mma<1>(c, a, b); }
inline void mma_16x8x4(double (&c)[4], const double (&a)[2], const double (&b)[1]) { emulate_mma<2>(c, a, b); }

// AMD's v_mfma_f64_16x16x4: A[i][k] is in lane 16 k + i, B[k][j] in lane 16 k + j, and C[i][j] is
// value i / 4 of lane 16 (i % 4) + j.
inline void mfma_16x16x4(double (&c)[4], const double (&a)[1], const double (&b)[1]) {
  if (WARP_SIZE != 64) __builtin_trap();
  Warp &warp = *fiber().thread.warp;
  const unsigned lane = thread_id() % WARP_SIZE;
  warp.a[lane % 16 * 4 + lane / 16] = a[0];
  warp.b[lane] = b[0];
  for (int i = 0; i < 4; i++) warp.c[4 * i * 16 + lane] = c[i];
  wait(Stop::Product16x16);
  for (int i = 0; i < 4; i++) c[i] = warp.c[4 * i * 16 + lane];
}

}  // namespace ferroceed
