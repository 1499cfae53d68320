// Quadrature data of more than 2^31 entries, where backend strides overflow 32 bits. No element
// shares a node, so a small problem can predict a sample of the elements.
#include "model/check.h"
#include "model/predict.h"
#include "support/vectors.h"
#include "testbed/device.h"
#include "testbed/plugin.h"

#include <stdio.h>
#include <stdlib.h>

// With this many elements, even the start of the last component lies past 2^31.
enum { SAMPLES = 40, NUM_COMP = 17, HUGE_NUM_ELEM = 2100001, SMALL_NUM_ELEM = 401 };

// clang-format off
static const Spec rows[] = {
    {"a tensor operator reads", SAMPLES, {{TENSOR, HEX, 2, 4, 1, LAGRANGE}},
     {INTERP(0, BACKEND_STRIDES), NONE(NUM_COMP, Q_DATA)}, {INTERP(0, BACKEND_STRIDES)},
     .function = MIX_READ_ONLY},
    {"a dense operator writes", SAMPLES, {{H1, TET, 4, 64, 1, RANDOM}},
     {DERIV(0, BACKEND_STRIDES)}, {NONE(NUM_COMP, BACKEND_STRIDES)}, .function = MIX_READ_ONLY},
};
// clang-format on

static CeedInt num_elem;

// A field of the sampled problem, at full size.
typedef struct {
  const Restriction *sampled;
  Restriction restriction;
  CeedVector vector;
  CeedScalar *array;
} Whole;

static Whole whole_create(Ceed ceed, const Binding *field) {
  RestrictionSpec spec = field->restriction->spec;
  spec.num_elem = num_elem;
  spec.length = restriction_least_length(spec);
  Whole whole = {field->restriction, restriction_create(ceed, spec),
                 vector_from(ceed, NULL, spec.length), device_allocate(spec.length)};
  if (whole.array) {
    device_fill_random(whole.array, spec.length);
    MUST(CeedVectorSetArray(whole.vector, device_mem_type(), CEED_USE_POINTER, whole.array));
  }
  return whole;
}

static void whole_destroy(Whole *whole) {
  MUST(CeedVectorDestroy(&whole->vector));
  MUST(CeedElemRestrictionDestroy(&whole->restriction.handle));
  device_free(whole->array);
}

// Evenly spaced elements, the first and last among them. An element's nodes lie together.
static CeedScalar *fetch_samples(const Whole *whole) {
  const RestrictionSpec spec = whole->sampled->spec;
  CeedScalar *values = NEW(CeedScalar, spec.length);

  for (CeedInt e = 0; e < SAMPLES; e++)
    for (CeedInt c = 0; c < spec.num_comp; c++) {
      Term near[3], far[3];
      restriction_terms(whole->sampled, e, c, 0, near);
      restriction_terms(&whole->restriction, (CeedSize)e * (num_elem - 1) / (SAMPLES - 1), c, 0,
                        far);
      device_fetch(&values[near[0].index], &whole->array[far[0].index], spec.elem_size);
    }
  return values;
}

// The fields are the inputs, of which the first is active, and then the one output.
static void apply_whole(Problem *problem, const Whole *fields) {
  const Part *part = &problem->parts[0];
  const Whole *out = &fields[part->num_inputs];
  CeedOperator op;

  MUST(CeedOperatorCreate(problem->ceed, part->function->handle, NULL, NULL, &op));
  for (int f = 0; f <= part->num_inputs; f++) {
    const bool is_input = f < part->num_inputs;
    const Binding *field = is_input ? &part->in[f] : part->out;
    MUST(CeedOperatorSetField(op, function_field_name(part->function, is_input, is_input ? f : 0),
                              fields[f].restriction.handle,
                              field->basis ? field->basis->handle : CEED_BASIS_NONE,
                              field->vector ? fields[f].vector : CEED_VECTOR_ACTIVE));
    CeedScalar *samples = fetch_samples(&fields[f]);
    tracked_expect(field->vector ? field->vector : is_input ? problem->in : problem->out, samples);
    free(samples);
  }

  const uint64_t before = plugin_fused_applies();
  if (expect_success(problem->ceed, CeedOperatorApplyAdd(op, fields[0].vector, out->vector,
                                                         CEED_REQUEST_IMMEDIATE))) {
    CeedScalar *found = fetch_samples(out);
    predict_apply_add(problem);
    const char *mistake = tracked_mistake(problem->out, found);
    expect(!mistake, "among the samples, %s", mistake);
    expect_fused(plugin_fused_applies() - before, 1);
    free(found);
  }
  MUST(CeedOperatorDestroy(&op));
}

static void check_samples(Problem *problem) {
  const Part *part = &problem->parts[0];
  Whole fields[MAX_FIELDS];
  bool has_room = true;

  for (int f = 0; f <= part->num_inputs; f++) {
    fields[f] = whole_create(problem->ceed, f < part->num_inputs ? &part->in[f] : part->out);
    has_room &= fields[f].array != NULL;
  }
  if (needs(has_room, "the GPU has too little free memory")) apply_whole(problem, fields);
  for (int f = 0; f <= part->num_inputs; f++) whole_destroy(&fields[f]);
}

// The small size shows, on any resource, that the sampling itself is right.
static void test(Ceed ceed) {
  _Static_assert((NUM_COMP - 1LL) * HUGE_NUM_ELEM * 64 > INT32_MAX, "the case is too small");
  num_elem = resource_is_gpu(test_resource()) ? HUGE_NUM_ELEM : SMALL_NUM_ELEM;
  for (const Spec *row = rows; row < rows + COUNT(rows); row++) {
    char name[96];
    snprintf(name, sizeof name, "%s the data of %d elements", row->name, num_elem);
    run_case(ceed, CORE, name, row, check_samples);
  }
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
