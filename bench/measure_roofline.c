#include "measure_roofline.h"

#include "testbed/device.h"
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
  if (_Generic(one, float: BLAS(Sgemm), double: BLAS(Dgemm))(
          gemm->handle, NO_TRANSPOSE, NO_TRANSPOSE, n, n, n, &one, gemm->buffers.u, n,
          gemm->buffers.x, n, &zero, gemm->buffers.v, n))
    die("the BLAS failed to multiply");
}

static double measure_gemm(Buffers buffers) {
  Gemm gemm = {.buffers = buffers};
  if (BLAS(Create)(&gemm.handle)) die("the BLAS failed to start");
  // The first product loads the BLAS's kernels.
  run_gemm(&gemm);
  start_rest();
  const double seconds = time_in_full((Task){run_gemm, &gemm});
  BLAS(Destroy)(gemm.handle);
  return 2 * pow(GEMM_SIZE, 3) / seconds;
}
#endif

// A copy reads and writes each entry.
size_t copy_length(double traffic) { return ceil(traffic / (2 * sizeof(CeedScalar))); }

void copy_run(const void *context) {
  const Copy *copy = context;
  device_copy(copy->buffers.v, copy->buffers.u, copy->length);
}

Roofline measure_roofline(double traffic) {
  Roofline roofline = {.flops_per_second = INFINITY};
  Copy copy = {.length = copy_length(traffic)};
  size_t matrix_length = 0;
#ifdef BLAS
  if (device_is_gpu()) matrix_length = GEMM_SIZE * GEMM_SIZE;
#endif
  const size_t length = fmax(copy.length, matrix_length);
  if (!buffers_create(&copy.buffers, matrix_length, length, length))
    die("the roofline's buffers do not fit");
  start_rest();

  // The copy is timed on both sides of the GEMM: clocks may be idle before it, or throttled after.
  double seconds = time_in_full((Task){copy_run, &copy});
#ifdef BLAS
  if (matrix_length) roofline.flops_per_second = measure_gemm(copy.buffers);
#endif
  seconds = fmin(seconds, time_in_full((Task){copy_run, &copy}));
  roofline.bytes_per_second = 2 * sizeof(CeedScalar) * copy.length / seconds;
  buffers_destroy(&copy.buffers);
  return roofline;
}
