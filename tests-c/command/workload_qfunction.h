// The QFunction of workload.c. It writes to its context, so that a second run of it would show.
#pragma once

#include <ceed/types.h>

typedef struct {
  CeedScalar factor;
  CeedInt marked_points; // those where the data is 2, of which a mesh has one
} Scaling;

CEED_QFUNCTION(Scale)(void *context, CeedInt Q, const CeedScalar *const *in,
                      CeedScalar *const *out) {
  Scaling *scaling = (Scaling *)context;
  for (CeedInt i = 0; i < Q; i++) {
    out[0][i] = scaling->factor * in[1][i] * in[0][i];
    if (in[1][i] == 2) scaling->marked_points++;
  }
  return 0;
}
