#include "roofline.h"

#include "support/device.h"
#include "timer.h"

#include <math.h>

enum { GEMM_SIZE = 8192 };

#if defined(WITH_CUDA)
#include <cublas_v2.h>
#define BLAS(name) cublas##name
#define NO_TRANSPOSE CUBLAS_OP_N
#elif defined(WITH_HIPBLAS)
#include <hipblas/hipblas.h>
#define BLAS(name) hipblas##name
#define NO_TRANSPOSE HIPBLAS_OP_N
#endif

#ifdef BLAS
typedef struct {
  BLAS(Handle_t) handle;
  Buffers buffers;
} Gemm;

static void run_gemm(const void *context) {
  const Gemm *gemm = context;
  const CeedScalar one = 1, zero = 0;
  const int n = GEMM_SIZE;
  if (_Generic(one, float
               : BLAS(Sgemm), double
               : BLAS(Dgemm))(gemm->handle, NO_TRANSPOSE, NO_TRANSPOSE, n, n, n, &one,
                              gemm->buffers.u, n, gemm->buffers.x, n, &zero, gemm->buffers.v, n))
    die("the BLAS failed to multiply");
}

static double measure_gemm(Buffers buffers) {
  Gemm gemm = {.buffers = buffers};
  if (BLAS(Create)(&gemm.handle)) die("the BLAS failed to start");
  const double seconds = time_back_to_back((Task){run_gemm, &gemm});
  BLAS(Destroy)(gemm.handle);
  return 2 * pow(GEMM_SIZE, 3) / seconds;
}
#endif

// A copy reads and writes each entry.
static size_t copy_length(double traffic) { return ceil(traffic / (2 * sizeof(CeedScalar))); }

size_t roofline_buffer_length(double traffic) {
#ifdef BLAS
  if (device_is_gpu()) return fmax(copy_length(traffic), GEMM_SIZE * GEMM_SIZE);
#endif
  return copy_length(traffic);
}

void roofline_copy(const void *context) {
  const Roofline *roofline = context;
  device_copy(roofline->buffers.v, roofline->buffers.u, roofline->copy_length);
}

Roofline roofline_measure(Buffers buffers, double traffic) {
  Roofline roofline = {
      .flops_per_second = INFINITY, .buffers = buffers, .copy_length = copy_length(traffic)};
  const Task copy = {roofline_copy, &roofline};

  // The copy is timed on both sides of the GEMM: clocks may be idle before it, or throttled after.
  roofline.copy_seconds = time_back_to_back(copy);
#ifdef BLAS
  if (device_is_gpu()) roofline.flops_per_second = measure_gemm(buffers);
#endif
  roofline.copy_seconds = fmin(roofline.copy_seconds, time_back_to_back(copy));
  roofline.bytes_per_second = 2 * sizeof(CeedScalar) * roofline.copy_length / roofline.copy_seconds;
  return roofline;
}

double roofline_seconds(const Roofline *roofline, double bytes, double flops) {
  return fmax(bytes / roofline->bytes_per_second, flops / roofline->flops_per_second);
}
