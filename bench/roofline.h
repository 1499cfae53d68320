// The speeds that no kernel can beat: a device-to-device copy, and a large GEMM from the vendor's BLAS.
#pragma once

#include "support/batch.h"

typedef struct {
  double bytes_per_second;
  double flops_per_second; // infinite without a BLAS, when only the copy is measured
  Buffers buffers;
  size_t copy_length;
  double copy_seconds;
} Roofline;

// The entries that each of the three buffers must hold.
size_t roofline_buffer_length(double traffic);

// Overwrites buffers.v.
Roofline roofline_measure(Buffers buffers, double traffic);

double roofline_seconds(const Roofline *roofline, double bytes, double flops);

// Queues one more copy into buffers.v. It has the form of a Task on a Roofline.
void roofline_copy(const void *roofline);
