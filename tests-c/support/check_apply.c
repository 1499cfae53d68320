#include "check_apply.h"

#include "harness.h"
#include "testbed/plugin.h"
#include "testbed/verify.h"
#include "vectors.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Finite, unlike the inputs' guard, so that a stray write or addition of NaN shows.
#define OUTPUT_GUARD 12345

typedef enum { OVERSIZED, EXACT, MISALIGNED } Placement;

typedef struct {
  CeedScalar *x, *u, *v;
} Data;

// A vector that may borrow the middle of a larger one, whose ends are guards.
typedef struct {
  CeedVector vector, storage;
  CeedScalar *borrowed;
  CeedSize lead, length, total;
} Guarded;

static Guarded guarded_create(Ceed ceed, const CeedScalar *values, Field field, Placement placement,
                              CeedScalar guard) {
  Guarded g = {.length = field_length(field), .total = field_length(field)};
  if (placement == EXACT) {
    g.vector = vector_from(ceed, values, g.length);
    return g;
  }

  // libCEED 0.12 wants lengths in whole elements.
  const CeedSize tail = 3 * (field.size ? field.size : 1);
  g.lead = placement == MISALIGNED ? 1 : 0;
  g.total += g.lead + tail;
  CeedScalar *all = NEW(CeedScalar, g.total);
  fill(all, g.total, guard);
  fetch_from_host(&all[g.lead], values, g.length);
  g.storage = vector_from(ceed, all, g.total);
  free(all);

  CeedMemType mem_type;
  MUST(CeedGetPreferredMemType(ceed, &mem_type));
  MUST(CeedVectorGetArray(g.storage, mem_type, &g.borrowed));
  g.vector = vector_from(ceed, NULL, g.length + tail);
  MUST(CeedVectorSetArray(g.vector, mem_type, CEED_USE_POINTER, &g.borrowed[g.lead]));
  return g;
}

// Checks the guards, and copies the values between them to `result`, if `result` is not NULL.
static void guarded_destroy(Guarded g, CeedScalar *result) {
  if (g.storage) {
    MUST(CeedVectorDestroy(&g.vector));
    MUST(CeedVectorRestoreArray(g.storage, &g.borrowed));
    g.vector = g.storage;
  }
  if (result) {
    CeedScalar *all = vector_copy_out(g.vector);
    fetch_from_host(result, &all[g.lead], g.length);
    for (CeedSize i = 0; i < g.total; i++)
      if (i < g.lead || i >= g.lead + g.length)
        expect(all[i] == OUTPUT_GUARD, "wrote entry %td of an output of %td", i - g.lead, g.length);
    free(all);
  }
  MUST(CeedVectorDestroy(&g.vector));
}

// Returns the output, or NULL after a failure.
static CeedScalar *run(Ceed ceed, const Apply *apply, Layout layout, Data data,
                       Placement placement) {
  const bool has_input = apply->eval_mode != CEED_EVAL_WEIGHT;
  const bool fresh_output = placement == EXACT && !apply->add;
  const Guarded x = guarded_create(ceed, data.x, layout.x, placement, NAN);
  const Guarded u = guarded_create(ceed, data.u, layout.u, placement, NAN);
  const Guarded v =
      guarded_create(ceed, fresh_output ? NULL : data.v, layout.v, placement, OUTPUT_GUARD);

  const uint64_t before = plugin_launches();
  const int error = apply_run(apply, x.vector, has_input ? u.vector : CEED_VECTOR_NONE, v.vector);
  const int launches = plugin_launches() - before;
  CeedScalar *result = expect_success(ceed, error) ? NEW(CeedScalar, v.length) : NULL;

  // Where every element has zero points, zeroing the output may or may not take a kernel.
  const bool may_idle = apply->num_points && layout.x.size == 0;
  expect(launches == (apply->num_elem > 0) || (may_idle && launches == 0),
         "ferroceed launched %d kernels", launches);

  guarded_destroy(x, NULL);
  guarded_destroy(u, NULL);
  guarded_destroy(v, result);
  return result;
}

static CeedInt element_of(Field field, CeedSize index) {
  return index / field.size % field.num_elem;
}

static void poison_padding(CeedScalar *values, Field field, const CeedInt *num_points) {
  for (CeedSize i = 0; i < field_length(field); i++)
    if (i % field.size >= num_points[element_of(field, i)]) values[i] = NAN;
}

static bool is_poisoned(Field field, CeedSize index) { return element_of(field, index) % 3 == 1; }

static void expect_same_bits(const CeedScalar *first, CeedScalar *again, Field field,
                             bool after_poisoning) {
  for (CeedSize i = 0; again && i < field_length(field); i++)
    if (memcmp(&first[i], &again[i], sizeof *first) &&
        !(after_poisoning && is_poisoned(field, i))) {
      expect(false, "entry %td was %.17g, then %.17g with %s", i, first[i], again[i],
             after_poisoning ? "misaligned arrays and NaN in other elements" : "exact lengths");
      break;
    }
  free(again);
}

void check_apply(Ceed ceed, const Apply *apply) {
  const Layout layout = apply_layout(apply);
  const Data data = {random_scalars(field_length(layout.x)), random_scalars(field_length(layout.u)),
                     random_scalars(field_length(layout.v))};

  if (!apply->add) fill(data.v, field_length(layout.v), NAN);
  if (apply->num_points && apply->t_mode == CEED_TRANSPOSE) {
    poison_padding(data.x, layout.x, apply->num_points);
    poison_padding(data.u, layout.u, apply->num_points);
  }

  CeedScalar *result = run(ceed, apply, layout, data, OVERSIZED);
  if (result) {
    const Arrays arrays = {data.x, data.u, result, data.v, fetch_from_host};
    const char *wrong = verify(apply, arrays, apply->num_elem);
    expect(!wrong, "%s", wrong ? wrong : "");
    expect_same_bits(result, run(ceed, apply, layout, data, EXACT), layout.v, false);

    for (CeedSize i = 0; i < field_length(layout.u); i++)
      if (is_poisoned(layout.u, i)) data.u[i] = NAN;
    expect_same_bits(result, run(ceed, apply, layout, data, MISALIGNED), layout.v, true);
  }
  free(result);
  free(data.x);
  free(data.u);
  free(data.v);
}

void check_served(Ceed ceed) {
  Basis basis;
  if (!expect_success(ceed, basis_create(ceed, (Shape){TENSOR, QUAD, 2, 3, 2, RANDOM}, &basis)))
    return;
  check_apply(ceed, &(Apply){.basis = &basis, .num_elem = 37, .eval_mode = CEED_EVAL_INTERP});
  MUST(CeedBasisDestroy(&basis.handle));
}

static void check_mode(Ceed ceed, const Apply *apply, const char *label) {
  test_case("%s, %s, %s%s%s", shape_name(apply->basis->shape), label,
            CeedEvalModes[apply->eval_mode], apply->t_mode == CEED_TRANSPOSE ? " transposed" : "",
            apply->add ? " and added" : "");
  if (apply_exists(apply)) check_apply(ceed, apply);
  else if (apply->num_points) expect(false, "the AtPoints function is missing");
  else test_skip("libCEED 0.12 has no CeedBasisApplyAdd");
}

void check_every_mode(Ceed ceed, Apply apply, const char *label) {
  const CeedEvalMode modes[] = {CEED_EVAL_INTERP, apply.basis->deriv_mode};

  if (!apply.num_points) {
    apply.eval_mode = CEED_EVAL_WEIGHT;
    check_mode(ceed, &apply, label);
  }
  for (size_t m = 0; m < COUNT(modes); m++)
    for (int variant = 0; variant < 3; variant++) {
      apply.eval_mode = modes[m];
      apply.t_mode = variant > 0 ? CEED_TRANSPOSE : CEED_NOTRANSPOSE;
      apply.add = variant == 2;
      check_mode(ceed, &apply, label);
    }
}

bool shape_is_refused(Shape shape) {
  return !HOST_AFTER_0_12 && resource_is_gpu(test_resource()) &&
         (shape.space == HDIV || shape.space == HCURL);
}

void check_shapes(Ceed ceed, const ShapeRow *rows, size_t count) {
  for (const ShapeRow *row = rows; row < rows + count; row++) {
    if (!test_selects(row->rank == CORE)) continue;
    Basis basis;
    test_case("%s is %s", shape_name(row->shape),
              shape_is_refused(row->shape) ? "refused" : "created");
    const int error = basis_create(ceed, row->shape, &basis);

    if (shape_is_refused(row->shape)) {
      expect_our_error(ceed, error, "libCEED 0.12");
    } else if (expect_success(ceed, error)) {
      // A single element is less than a block; none at all must launch nothing.
      const CeedInt sizes[] = {row->num_elem, 1, 0};
      for (size_t i = 0; i < COUNT(sizes); i++) {
        // The largest shapes come with so few elements that one alone would show nothing new.
        if (sizes[i] == 1 && row->num_elem <= 3) continue;
        char label[32];
        snprintf(label, sizeof label, "%d elements", sizes[i]);
        check_every_mode(ceed, (Apply){.basis = &basis, .num_elem = sizes[i]}, label);
      }
    }
    MUST(CeedBasisDestroy(&basis.handle));
  }
}
