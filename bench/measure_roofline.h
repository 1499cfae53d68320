// Times the copy and the GEMM of the roofline.
#pragma once

#include "roofline.h"
#include "testbed/batch.h"

// The GEMM is in libCEED's precision. In single precision it does not use TF32.
Roofline measure_roofline(double traffic);

// From buffers.u into buffers.v.
typedef struct {
  Buffers buffers;
  size_t length;
} Copy;

size_t copy_length(double traffic);

// Queues one copy. It has the form of a Task.
void copy_run(const void *copy);
