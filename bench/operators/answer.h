// Judges an operator's output.
#pragma once

#include "element_reference.h"

#include <stdint.h>

// The right values at every node of a few elements of each part, the first and the last included.
typedef struct {
  size_t count;
  CeedSize *indices; // in increasing order
  Sum *sums;
  long double limit;
} Answer;

// It reads the inputs now, so a backend that later overwrites them is caught.
Answer answer_create(const Operator *op);
void answer_free(Answer *answer);

// These two return NULL, or describe the first wrong entry. The text is valid until the next call.

const char *answer_check(const Answer *answer, const Operator *op);

// Also reads the whole output, which must be finite, and gives a hash of its bits.
const char *answer_check_all(const Answer *answer, const Operator *op, uint64_t *hash);
