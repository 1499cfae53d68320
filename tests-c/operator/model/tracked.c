#include "tracked.h"

#include "support/harness.h"
#include "support/vectors.h"
#include "testbed/device.h"

#include <stdio.h>
#include <stdlib.h>

Tracked tracked_create(Ceed ceed, CeedSize length) {
  Tracked vector = {vector_from(ceed, NULL, length), length, NEW(Bounded, length), NULL};
  tracked_set_random(&vector);
  return vector;
}

void tracked_expect(Tracked *vector, const CeedScalar *values) {
  for (CeedSize i = 0; i < vector->length; i++) vector->expected[i] = exactly(values[i]);
}

void tracked_set(Tracked *vector, const CeedScalar *values) {
  if (vector->array) device_store(vector->array, values, vector->length);
  else MUST(CeedVectorSetArray(vector->handle, CEED_MEM_HOST, CEED_COPY_VALUES, (void *)values));
  tracked_expect(vector, values);
}

void tracked_set_random(Tracked *vector) {
  CeedScalar *values = random_scalars(vector->length);
  tracked_set(vector, values);
  free(values);
}

void tracked_fill(Tracked *vector, CeedScalar value) {
  CeedScalar *values = NEW(CeedScalar, vector->length);
  fill(values, vector->length, value);
  tracked_set(vector, values);
  free(values);
}

void tracked_borrow(Tracked *vector, CeedScalar *array) {
  CeedScalar *values = tracked_read(vector);
  MUST(CeedVectorSetArray(vector->handle, device_mem_type(), CEED_USE_POINTER, array));
  vector->array = array;
  tracked_set(vector, values);
  free(values);
}

CeedScalar *tracked_read(const Tracked *vector) {
  if (!vector->array) return vector_copy_out(vector->handle);
  CeedScalar *values = NEW(CeedScalar, vector->length);
  device_fetch(values, vector->array, vector->length);
  return values;
}

const char *tracked_mistake(const Tracked *vector, const CeedScalar *found) {
  static char message[200];
  CeedSize first = 0, count = 0;

  for (CeedSize i = vector->length - 1; i >= 0; i--)
    if (!(fabsl(found[i] - vector->expected[i].value) <= vector->expected[i].error))
      first = i, count++;
  if (!count) return NULL;
  snprintf(message, sizeof message,
           "%td of %td entries are wrong; entry %td is %.17g, expected %.17Lg within %.2Lg", count,
           vector->length, first, found[first], vector->expected[first].value,
           vector->expected[first].error);
  return message;
}

bool tracked_is_vague(const Tracked *vector) {
  long double values = 0, errors = 0;
  for (CeedSize i = 0; i < vector->length; i++) {
    values += fabsl(vector->expected[i].value);
    errors += vector->expected[i].error;
  }
  return errors > values / 32;
}
