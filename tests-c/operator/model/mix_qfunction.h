// A QFunction for any fields. Every output depends on every input, each through coefficients of its
// own, so no swap goes unseen. Zeros do not give zeros, so neither does a call on padding.
//
// A file that defines MIX_EACH_INPUT and MIX_EACH_OUTPUT before it includes this one has its sizes
// compiled in, as most QFunctions do. Otherwise they come from the context.

typedef struct {
  double scale;
  int counts_calls, calls;
  int status;     // what the function returns
  int num_linear; // if not 0, the outputs are linear in this many leading inputs
  int num_inputs, num_outputs;
  int input_sizes[16], output_sizes[16];
} MixContext;

#ifndef MIX_EACH_INPUT
#define MIX_EACH_INPUT(step)                                                                       \
  for (int f = 0; f < context->num_inputs; f++) step(f, context->input_sizes[f])
#define MIX_EACH_OUTPUT(step)                                                                      \
  for (int f = 0; f < context->num_outputs; f++) step(f, context->output_sizes[f])
#define MIX_UNROLL
#endif

// Exact in either precision, never 0, and distinct for 251 values of `index`.
CEED_QFUNCTION_HELPER CeedScalar mix_coefficient(int series, int index) {
  return (CeedScalar)((index + 3) * (97 + 22 * series) % 251 * 2 - 251) / 256;
}

CEED_QFUNCTION(Mix)
(void *data, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  MixContext *context = (MixContext *)data;
  const int num_linear = context->num_linear;
  const CeedScalar scale = (CeedScalar)context->scale;

  for (CeedInt q = 0; q < Q; q++) {
    CeedScalar a = 0, b = 0;
    int i = 0, j = 0;
#define MIX_READ(f, size)                                                                          \
  MIX_UNROLL for (int c = 0; c < (size); c++, i++) {                                               \
    if (!num_linear || f < num_linear) a += mix_coefficient(0, i) * in[f][c * Q + q];              \
    if (f >= num_linear) b += mix_coefficient(1, i) * in[f][c * Q + q];                            \
  }
#define MIX_WRITE(f, size)                                                                         \
  MIX_UNROLL for (int c = 0; c < (size); c++, j++) {                                               \
    const CeedScalar first = mix_coefficient(2, j) * a + (num_linear ? 0 : 1);                     \
    out[f][c * Q + q] = scale * first * (mix_coefficient(3, j) * b + 1);                           \
  }
    MIX_EACH_INPUT(MIX_READ)
    MIX_EACH_OUTPUT(MIX_WRITE)
  }

#if defined(__CUDA_ARCH__) || defined(__HIPCC_RTC__)
  if (context->counts_calls) atomicAdd(&context->calls, Q);
#else
  if (context->counts_calls) __atomic_fetch_add(&context->calls, Q, __ATOMIC_RELAXED);
#endif
  return context->status;
}
