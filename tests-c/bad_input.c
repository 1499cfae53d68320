// Bad input gives an error that names the cause, launches nothing, and leaves the vectors usable.
#include "support/check_apply.h"
#include "support/harness.h"
#include "support/vectors.h"
#include "testbed/plugin.h"

#include <setjmp.h>

// Every basis here has 4 nodes and 4 points, and libCEED 0.12 wants lengths in multiples of those.
enum { NUM_ELEM = 3, AMPLE = 64, SHORT = 8 };

typedef struct {
  Ceed ceed;
  CeedVector x, u, v, short_vector;
} Fixture;

typedef enum { OURS, EITHER } Author;

static void expect_unlocked(Ceed ceed, CeedVector vector) {
  CeedScalar *array;
  if (expect_success(ceed, CeedVectorGetArray(vector, CEED_MEM_HOST, &array)))
    MUST(CeedVectorRestoreArray(vector, &array));
}

static void expect_refusal(const Fixture *f, Apply apply, CeedVector x, CeedVector u, CeedVector v,
                           Author author, const char *text) {
  const uint64_t launches = plugin_launches();
  const int error = apply_run(&apply, x, u, v);
  (author == OURS ? expect_our_error : expect_error)(f->ceed, error, text);
  expect(plugin_launches() == launches, "a kernel was launched");

  const CeedVector vectors[] = {f->x, f->u, f->v, f->short_vector};
  for (size_t i = 0; i < COUNT(vectors); i++) expect_unlocked(f->ceed, vectors[i]);
}

static jmp_buf before_apply;

static int jump_away(Ceed ceed, const char *file, int line, const char *function, int code,
                     const char *format, va_list *arguments) {
  (void)ceed, (void)file, (void)line, (void)function, (void)format, (void)arguments;
  longjmp(before_apply, code);
}

// Julia's handler never returns, and nor does one that throws. Nothing may be left held.
static void expect_jump(const Fixture *f, const Apply apply, CeedVector without_data) {
  MUST(CeedSetErrorHandler(f->ceed, jump_away));
  if (!setjmp(before_apply)) {
    apply_run(&apply, f->x, without_data, f->v);
    expect(false, "the handler was not called");
  }
  MUST(CeedSetErrorHandler(f->ceed, CeedErrorStore));
  expect_unlocked(f->ceed, f->x);
  expect_success(f->ceed, apply_run(&apply, f->x, f->u, f->v));
}

// libCEED's own length checks come first, except on the way to ferroceed's AtPoints functions.
static void test_vectors(const Fixture *f, Apply apply, const char *name) {
  const Author lengths = apply.num_points ? OURS : EITHER;

  for (apply.t_mode = CEED_NOTRANSPOSE; apply.t_mode <= CEED_TRANSPOSE; apply.t_mode++) {
    test_case("%s, %s, short input or output", name, CeedTransposeModes[apply.t_mode]);
    expect_refusal(f, apply, f->x, f->short_vector, f->v, lengths, "too short");
    expect_refusal(f, apply, f->x, f->u, f->short_vector, lengths, "too short");
  }
  apply.t_mode = CEED_NOTRANSPOSE;

  test_case("%s, no input", name);
  const char *missing = apply.num_points ? "no input vector" : "too short";
  expect_refusal(f, apply, f->x, NULL, f->v, lengths, missing);
  expect_refusal(f, apply, f->x, CEED_VECTOR_NONE, f->v, lengths, missing);

  test_case("%s, one vector as input and output", name);
  expect_refusal(f, apply, f->x, f->u, f->u, OURS, "same vector");

  test_case("%s, an input with no data", name);
  CeedVector other = vector_from(f->ceed, NULL, AMPLE);
  expect_refusal(f, apply, f->x, other, f->v, OURS, "no valid data");

  test_case("%s, an error handler that jumps away", name);
  expect_jump(f, apply, other);

  test_case("%s, an output that the caller has locked", name);
  CeedScalar *array;
  MUST(CeedVectorGetArrayWrite(other, CEED_MEM_HOST, &array));
  expect_refusal(f, apply, f->x, f->u, other, OURS, "access");
  MUST(CeedVectorRestoreArray(other, &array));
  MUST(CeedVectorDestroy(&other));
}

static void test_arguments(const Fixture *f, const Apply good, const char *name) {
  const CeedEvalMode derivatives[] = {CEED_EVAL_GRAD, CEED_EVAL_DIV, CEED_EVAL_CURL};
  Apply apply = good;

  for (size_t i = 0; i < COUNT(derivatives); i++) {
    if (derivatives[i] == good.basis->deriv_mode) continue;
    apply.eval_mode = derivatives[i];
    test_case("%s, %s", name, CeedEvalModes[apply.eval_mode]);
    expect_refusal(f, apply, f->x, f->u, f->v, OURS, "does not support");
  }

  test_case("%s, transposed weights", name);
  apply.eval_mode = CEED_EVAL_WEIGHT;
  apply.t_mode = CEED_TRANSPOSE;
  expect_refusal(f, apply, f->x, f->u, f->v, OURS, "does not support");

  test_case("%s, a negative number of elements", name);
  apply = good;
  apply.num_elem = -1;
  expect_refusal(f, apply, f->x, f->u, f->v, OURS, "negative");

  if (!good.num_points) {
    test_case("%s, a length that overflows libCEED 0.12's 32-bit check", name);
    apply.num_elem = 1 << 30;
    expect_refusal(f, apply, f->x, f->u, f->v, EITHER, "too short");
  }
}

static void test_counts(const Fixture *f, Apply apply) {
  for (int host = 0; host <= HOST_AFTER_0_12; host++) {
    const char *caller = host ? "libCEED's call" : "ferroceed's call";
    apply.through_libceed = host;

    test_case("a negative count, by %s", caller);
    apply.num_points = (CeedInt[]){2, 3, -1};
    expect_refusal(f, apply, f->x, f->u, f->v, OURS, "negative");

    // Four points fit in the short vector, but not once each element is padded to four.
    test_case("vectors that are packed rather than padded, by %s", caller);
    apply.num_points = (CeedInt[]){0, 4, 0};
    apply.t_mode = CEED_TRANSPOSE;
    expect_refusal(f, apply, f->short_vector, f->u, f->v, OURS, "too short");
    expect_refusal(f, apply, f->x, f->short_vector, f->v, OURS, "too short");
    apply.t_mode = CEED_NOTRANSPOSE;
    expect_refusal(f, apply, f->x, f->u, f->short_vector, OURS, "too short");
  }
}

static void test_basis(const Fixture *f, const char *name, Shape shape, const CeedInt *num_points) {
  if (shape_is_refused(shape)) return;
  Basis basis;
  MUST(basis_create(f->ceed, shape, &basis));
  const Apply apply = {&basis, NUM_ELEM, CEED_EVAL_INTERP, .num_points = num_points};

  test_vectors(f, apply, name);
  test_arguments(f, apply, name);
  if (num_points) test_counts(f, apply);

  test_case("%s still works after its errors", name);
  check_apply(f->ceed, &apply);
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test_missing_matrices(const Fixture *f) {
  const CeedScalar interp[16] = {1};
  Basis bases[2];
  MUST(CeedBasisCreateTensorH1(f->ceed, 2, 1, 2, 2, interp, NULL, NULL, NULL, &bases[0].handle));
  MUST(CeedBasisCreateH1(f->ceed, TET, 1, 4, 4, interp, NULL, NULL, NULL, &bases[1].handle));

  for (size_t i = 0; i < COUNT(bases); i++) {
    test_case("a %s basis made without gradient or weights", i ? "dense" : "tensor");
    Apply apply = {.basis = &bases[i], .num_elem = NUM_ELEM, .eval_mode = CEED_EVAL_GRAD};
    expect_refusal(f, apply, NULL, f->u, f->v, OURS, "was created without");
    apply.eval_mode = CEED_EVAL_WEIGHT;
    expect_refusal(f, apply, NULL, CEED_VECTOR_NONE, f->v, OURS, "was created without");
    MUST(CeedBasisDestroy(&bases[i].handle));
  }
}

static void expect_no_points(Fixture f, Ceed owner, Shape shape, const char *text) {
  Basis basis;
  MUST(basis_create(owner, shape, &basis));
  f.ceed = owner;
  expect_refusal(&f, (Apply){&basis, 1, CEED_EVAL_INTERP, .num_points = (CeedInt[]){1}}, f.x, f.u,
                 f.v, OURS, text);
  MUST(CeedBasisDestroy(&basis.handle));
}

static void test(Ceed ceed) {
  const Shape tensor = {TENSOR, QUAD, 2, 2, 1, LAGRANGE}, h1 = {H1, TET, 4, 4, 1, RANDOM};
  Fixture f = {ceed, vector_random(ceed, AMPLE), vector_random(ceed, AMPLE),
               vector_random(ceed, AMPLE), vector_random(ceed, SHORT)};

  test_basis(&f, "tensor", tensor, NULL);
  test_basis(&f, "H1", h1, NULL);
  test_basis(&f, "H(div)", (Shape){HDIV, TET, 4, 4, 1, RANDOM}, NULL);
  test_basis(&f, "H(curl)", (Shape){HCURL, QUAD, 4, 4, 1, RANDOM}, NULL);
  test_basis(&f, "AtPoints", tensor, (CeedInt[]){4, 1, 2});
  test_missing_matrices(&f);

  test_case("AtPoints with a dense basis");
  expect_no_points(f, ceed, h1, "does not support");

  test_case("AtPoints with a stock basis");
  Ceed stock = ceed_open("/cpu/self/ref/serial");
  expect_no_points(f, stock, tensor, "not a ferroceed basis");
  MUST(CeedDestroy(&stock));

  MUST(CeedVectorDestroy(&f.x));
  MUST(CeedVectorDestroy(&f.u));
  MUST(CeedVectorDestroy(&f.v));
  MUST(CeedVectorDestroy(&f.short_vector));
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
