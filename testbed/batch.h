// Applies on device buffers that are filled once, lent to libCEED, and only ever sampled.
#pragma once

#include "apply.h"

typedef struct {
  CeedScalar *x, *u, *v;
} Buffers;

// The inputs are random. Returns false, holding nothing, if there is no room.
bool buffers_create(Buffers *buffers, size_t x_length, size_t u_length, size_t v_length);
void buffers_destroy(Buffers *buffers);

// A vector that uses the device's array in place.
CeedVector lend(Ceed ceed, CeedScalar *array, CeedSize length);

typedef struct {
  Apply apply;
  Buffers buffers;
  CeedVector x, u, v;
} Batch;

// Lends the buffers, with the output full of NaN. If the apply adds, the output starts as a copy of
// x instead, which must be long enough.
Batch batch_open(Ceed ceed, Apply apply, Buffers buffers);

// Returns libCEED's error code.
int batch_run(const Batch *batch);

// As verify().
const char *batch_verify(const Batch *batch, CeedInt max_elements);

void batch_close(Batch *batch);
