#include "common.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) die("out of memory");
  return memory;
}

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  exit(2);
}

static const uint64_t first_state = 88172645463325252u;
static uint64_t state = first_state;

// Marsaglia's xorshift64.
static uint64_t random_bits(void) {
  state ^= state << 13;
  state ^= state >> 7;
  state ^= state << 17;
  return state;
}

void random_restart(const char *seed) {
  // FNV-1a. The state must never be 0.
  for (state = first_state; *seed; seed++) state = (state ^ *seed) * 1099511628211u;
  state = state << 1 | 1;
  for (int i = 0; i < 4; i++) random_bits();
}

CeedInt random_below(CeedInt limit) { return (CeedInt)((random_bits() >> 11) % limit); }

CeedScalar *random_scalars(size_t count) {
  CeedScalar *values = NEW(CeedScalar, count);
  for (size_t i = 0; i < count; i++) values[i] = (random_bits() >> 11) * 0x1p-52 - 1;
  return values;
}

void fill(CeedScalar *values, size_t count, CeedScalar value) {
  for (size_t i = 0; i < count; i++) values[i] = value;
}

Shard shard_parse(const char *text) {
  Shard shard;
  char extra;
  if (sscanf(text, "%u/%u%c", &shard.index, &shard.count, &extra) != 2 ||
      shard.index >= shard.count)
    die("a shard is i/n with 0 <= i < n, not '%s'", text);
  return shard;
}
