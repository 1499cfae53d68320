// A vector, with what it ought to hold.
#pragma once

#include "bounded.h"

typedef struct {
  CeedVector handle;
  CeedSize length;
  Bounded *expected;
  CeedScalar *array; // the test's own, if the vector borrows one
} Tracked;

// It starts with random values.
Tracked tracked_create(Ceed ceed, CeedSize length);

// These write straight to a borrowed array, so that libCEED knows nothing of it.
void tracked_set(Tracked *vector, const CeedScalar *values);
void tracked_set_random(Tracked *vector);
void tracked_fill(Tracked *vector, CeedScalar value);

// Moves the values to an array from device_allocate, which the vector then borrows.
void tracked_borrow(Tracked *vector, CeedScalar *array);

// The caller frees the copy.
CeedScalar *tracked_read(const Tracked *vector);

// Describes the first entry that is outside its bound, or gives NULL. Valid until the next call.
const char *tracked_mistake(const Tracked *vector, const CeedScalar *found);

// Whether the bounds are so wide that a wrong result could pass.
bool tracked_is_vague(const Tracked *vector);

// From now on, expects exactly these.
void tracked_expect(Tracked *vector, const CeedScalar *values);
