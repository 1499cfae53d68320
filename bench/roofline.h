// The speeds that no kernel can beat: a device-to-device copy, and a large GEMM from the vendor's
// BLAS.
#pragma once

#include "support/batch.h"

typedef struct {
  double bytes_per_second;
  double flops_per_second; // infinite without a BLAS, when only the copy is measured
} Roofline;

typedef struct {
  double bytes, flops;
} Cost;

// The GEMM is in libCEED's precision. In single precision it does not use TF32.
Roofline roofline_measure(double traffic);

double roofline_seconds(Roofline roofline, Cost cost);

// From buffers.u into buffers.v.
typedef struct {
  Buffers buffers;
  size_t length;
} Copy;

size_t copy_length(double traffic);

// Queues one copy. It has the form of a Task.
void copy_run(const void *copy);
