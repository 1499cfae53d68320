// Compares a backend's output with the reference.
#pragma once

#include "reference.h"

typedef void Fetch(CeedScalar *to_host, const CeedScalar *from, size_t count);

typedef struct {
  const CeedScalar *x, *u, *v;
  const CeedScalar *v_before; // read only if the apply adds
  Fetch *fetch;               // reaches the arrays wherever they are
} Arrays;

void fetch_from_host(CeedScalar *to_host, const CeedScalar *from, size_t count);

// Checks at most `max_elements`, spread evenly from the first to the last. Returns NULL if they
// are right, or else describes the first wrong entry; the text is valid until the next call.
const char *verify(const Apply *apply, Arrays arrays, CeedInt max_elements);

// How far from `expected` a right answer may be, after chains of `chain` additions.
long double rounding_limit(const Sum *expected, CeedInt count, CeedInt chain);
