#include "batch.h"

#include "device.h"
#include "verify.h"

bool buffers_create(Buffers *buffers, size_t x_length, size_t u_length, size_t v_length) {
  *buffers =
      (Buffers){device_allocate(x_length), device_allocate(u_length), device_allocate(v_length)};
  if (!buffers->x || !buffers->u || !buffers->v) {
    buffers_destroy(buffers);
    return false;
  }
  device_fill_random(buffers->x, x_length);
  device_fill_random(buffers->u, u_length);
  return true;
}

void buffers_destroy(Buffers *buffers) {
  device_free(buffers->x);
  device_free(buffers->u);
  device_free(buffers->v);
  *buffers = (Buffers){0};
}

CeedVector lend(Ceed ceed, CeedScalar *array, CeedSize length) {
  CeedVector vector;
  if (CeedVectorCreate(ceed, length, &vector) ||
      CeedVectorSetArray(vector, device_mem_type(), CEED_USE_POINTER, array))
    die("cannot lend an array to libCEED");
  return vector;
}

Batch batch_open(Ceed ceed, Apply apply, Buffers buffers) {
  const Layout layout = apply_layout(&apply);
  if (apply.add) device_copy(buffers.v, buffers.x, field_length(layout.v));
  else device_fill_nan(buffers.v, field_length(layout.v));
  return (Batch){apply, buffers, lend(ceed, buffers.x, field_length(layout.x)),
                 lend(ceed, buffers.u, field_length(layout.u)),
                 lend(ceed, buffers.v, field_length(layout.v))};
}

int batch_run(const Batch *batch) {
  const bool has_input = batch->apply.eval_mode != CEED_EVAL_WEIGHT;
  return apply_run(&batch->apply, batch->x, has_input ? batch->u : CEED_VECTOR_NONE, batch->v);
}

const char *batch_verify(const Batch *batch, CeedInt max_elements) {
  const Buffers b = batch->buffers;
  device_wait();
  return verify(&batch->apply, (Arrays){b.x, b.u, b.v, b.x, device_fetch}, max_elements);
}

// A stock backend that fails leaves its vectors locked. They own nothing, so they can be dropped.
void batch_close(Batch *batch) {
  CeedVectorDestroy(&batch->x);
  CeedVectorDestroy(&batch->u);
  CeedVectorDestroy(&batch->v);
}
