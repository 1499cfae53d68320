// The speeds that no kernel can beat: a device-to-device copy, and a large GEMM from the vendor's
// BLAS.
#pragma once

#include <math.h>

typedef struct {
  double bytes_per_second;
  double flops_per_second; // infinite without a BLAS, when only the copy is measured
} Roofline;

typedef struct {
  double bytes, flops;
} Cost;

static inline double roofline_seconds(Roofline roofline, Cost cost) {
  return fmax(cost.bytes / roofline.bytes_per_second, cost.flops / roofline.flops_per_second);
}
