#include "vectors.h"

#include "harness.h"
#include "testbed/verify.h"

#include <stdlib.h>

CeedVector vector_from(Ceed ceed, const CeedScalar *values, CeedSize length) {
  CeedVector vector;
  MUST(CeedVectorCreate(ceed, length, &vector));
  if (values) MUST(CeedVectorSetArray(vector, CEED_MEM_HOST, CEED_COPY_VALUES, (void *)values));
  return vector;
}

CeedVector vector_random(Ceed ceed, CeedSize length) {
  CeedScalar *values = random_scalars(length);
  CeedVector vector = vector_from(ceed, values, length);
  free(values);
  return vector;
}

CeedScalar *vector_copy_out(CeedVector vector) {
  CeedSize length;
  const CeedScalar *values;
  MUST(CeedVectorGetLength(vector, &length));
  CeedScalar *copy = NEW(CeedScalar, length);
  MUST(CeedVectorGetArrayRead(vector, CEED_MEM_HOST, &values));
  fetch_from_host(copy, values, length);
  MUST(CeedVectorRestoreArrayRead(vector, &values));
  return copy;
}
