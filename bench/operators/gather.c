#include "gather.h"

#include "testbed/device.h"

#include <stdlib.h>

// So many entries cross the bus in about the time that a transfer takes to start.
enum { WINDOW = 8192 };

typedef struct {
  CeedSize index; // first, for compare_indices
  size_t place;
} Wanted;

int compare_indices(const void *a, const void *b) {
  const CeedSize left = *(const CeedSize *)a, right = *(const CeedSize *)b;
  return (left > right) - (left < right);
}

CeedScalar *gather(const CeedScalar *array, const CeedSize *indices, size_t count) {
  CeedScalar *values = NEW(CeedScalar, count), window[WINDOW];
  Wanted *wanted = NEW(Wanted, count);
  for (size_t i = 0; i < count; i++) wanted[i] = (Wanted){indices[i], i};
  qsort(wanted, count, sizeof *wanted, compare_indices);

  for (size_t first = 0, end = 0; first < count; first = end) {
    const CeedSize start = wanted[first].index;
    while (end < count && wanted[end].index < start + WINDOW) end++;
    device_fetch(window, &array[start], wanted[end - 1].index - start + 1);
    for (size_t i = first; i < end; i++) values[wanted[i].place] = window[wanted[i].index - start];
  }
  free(wanted);
  return values;
}
