// Small things that the tests and the benchmark all need.
#pragma once

#include <ceed.h>
#include <float.h>
#include <stdbool.h>
#include <stddef.h>

// ApplyAdd, batched AtPoints and reference-counted getters all came after release 0.12.
#define HOST_AFTER_0_12 CEED_VERSION_GE(0, 13, 0)

#ifdef WITH_HIP
#define GPU_PREFIX "/gpu/hip"
#else
#define GPU_PREFIX "/gpu/cuda"
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define EPSILON (sizeof(CeedScalar) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON)

// Zeroed memory, never NULL.
#define NEW(type, count) ((type *)allocate((count), sizeof(type)))
void *allocate(size_t count, size_t size);

// Exit status 2: distinct from a run that finished and found wrong answers.
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Both draw from one fixed sequence, so a command line always sees the same data.
CeedInt random_below(CeedInt limit);
CeedScalar *random_scalars(size_t count); // in (-1, 1); the caller frees them

// Starts the sequence that belongs to this text, whatever was drawn before.
void random_restart(const char *seed);

void fill(CeedScalar *values, size_t count, CeedScalar value);

// One of `count` equal parts of a list, written "index/count".
typedef struct {
  unsigned index, count;
} Shard;

Shard shard_parse(const char *text);
