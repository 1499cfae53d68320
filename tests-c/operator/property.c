// Whole operators drawn at random: their fields, modes, shapes and restrictions.
//
// CASES  how many; 8 unless set
// SEED   the number of the first; 1 unless set. With one libCEED and one kind of resource, a
//        number always stands for the same operator.
#include "model/check.h"
#include "model/host.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define ONE_OF(type, ...) ((type[]){__VA_ARGS__})[random_below(COUNT(((type[]){__VA_ARGS__})))]

static CeedInt between(CeedInt least, CeedInt most) {
  return least + random_below(most - least + 1);
}

static bool one_in(CeedInt count) { return random_below(count) == 0; }

static bool has_orientations(void) { return HOST_IS_MAIN || !resource_is_gpu(test_resource()); }

static Shape draw_tensor(CeedInt dim, CeedInt Q) {
  Shape shape = {TENSOR, (CeedElemTopology[]){LINE, QUAD, HEX}[dim - 1], .Q = Q};
  shape.P = between(1, 8 - dim);
  shape.num_comp = ONE_OF(CeedInt, 1, 1, 2, 3);
  if (shape.P > 1 && !one_in(3)) shape.matrices = LAGRANGE;
  if (Q > 1 && one_in(6)) shape.P = Q, shape.matrices = COLLOCATED;
  return shape;
}

static Shape draw_dense(CeedInt Q) {
  Shape shape = {.space = ONE_OF(Space, H1, H1, HDIV, HCURL), .Q = Q};
  shape.topo = ONE_OF(CeedElemTopology, TRIANGLE, TET, PRISM, PYRAMID, HEX);
  shape.P = between(1, 40);
  shape.num_comp = ONE_OF(CeedInt, 1, 1, 1, 2, 3);
  if (!has_orientations()) shape.space = H1;
  return shape;
}

static unsigned draw_restriction(bool is_input) {
  if (one_in(3))
    return ONE_OF(unsigned, BACKEND_STRIDES, BACKEND_STRIDES, POINT_STRIDES, GAPPED_STRIDES,
                  is_input ? OVERLAPPING_STRIDES : BACKEND_STRIDES);

  unsigned traits = ONE_OF(unsigned, 0, INTERLACED);
  traits |= ONE_OF(unsigned, 0, 0, 0, SHUFFLED, UNSHARED, OTHER_MESH);
  unsigned orientation = ONE_OF(unsigned, ORIENTED, CURL_PAIRS, CURL_ANY);
  orientation |= ONE_OF(unsigned, 0, 0, 0, UNSIGNED_COPY, UNORIENTED_COPY);
  return traits | (one_in(3) && has_orientations() ? orientation : 0);
}

// Inputs may share VECTOR_A, and outputs VECTOR_B.
static FieldSpec draw_field(const Spec *spec, bool is_input, const FieldSpec *before) {
  const int num_bases = count_bases(spec);
  FieldSpec field = {.mode = MODE_NONE, .traits = draw_restriction(is_input)};
  field.traits |= ONE_OF(unsigned, ACTIVE, ACTIVE, PASSIVE, is_input ? VECTOR_A : VECTOR_B);

  if (!num_bases || one_in(3)) {
    field.num_comp = between(1, 6);
    if (spec->cloud) field.traits = ON_POINTS | (field.traits & ANY_PASSIVE);
    return field;
  }
  field.basis = random_below(num_bases);
  if (is_input && one_in(6)) return (FieldSpec)WEIGHT(field.basis);
  // Often a second mode of the field before, as in real operators.
  if (before && (before->mode == MODE_INTERP || before->mode == MODE_DERIV) && one_in(2))
    field = *before;
  field.mode = one_in(2) ? MODE_INTERP : MODE_DERIV;
  return field;
}

static void draw_fields(Spec *spec, bool is_input, int most) {
  FieldSpec *fields = is_input ? spec->in : spec->out;
  for (int f = 0, count = between(1, most); f < count; f++) {
    FieldSpec *field = &fields[f];
    *field = draw_field(spec, is_input, f ? field - 1 : NULL);
    // libCEED's tridiagonal matrices have at least two rows.
    if ((field->mode == MODE_NONE ? spec->num_qpts : spec->bases[field->basis].P) == 1)
      field->traits &= ~ANY_CURL;
    // Its CPU operator at points takes a copy for the original.
    if (spec->cloud) field->traits &= ~(UNSIGNED_COPY | UNORIENTED_COPY);
  }
}

// The main branch's CPU operator errs on some fields that share a restriction and a vector.
static const char *find_stock_mistake(const Spec *spec, const FieldSpec *fields) {
  for (int i = 0; i < count_fields(fields); i++)
    for (int j = 0; j < i; j++) {
      const FieldSpec a = fields[i], b = fields[j];
      if (a.mode == MODE_WEIGHT && b.mode == MODE_WEIGHT)
        return "libCEED's CPU operator crashes on two fields of weights";
      if (a.traits != b.traits || a.traits & PASSIVE) continue;
      if (field_num_comp(spec, a) != field_num_comp(spec, b)) continue;
      if (a.mode == MODE_NONE || b.mode == MODE_NONE ||
          spec->bases[a.basis].matrices == COLLOCATED ||
          spec->bases[b.basis].matrices == COLLOCATED)
        return "libCEED's CPU operator may err on fields that share a restriction";
    }
  return NULL;
}

static Spec draw_operator(const char *name) {
  Spec spec = {.name = name};
  const CeedInt dim = between(1, 3), Q_1d = between(1, 8 - dim);
  const bool is_all_dense = one_in(4);
  const CeedInt Q = is_all_dense ? between(1, 50) : CeedIntPow(Q_1d, dim);

  if (one_in(4) && !is_all_dense && HOST_IS_MAIN)
    spec.cloud = ONE_OF(Cloud, EVEN, UNEVEN, UNEVEN, FREE_SURFACE);
  for (int i = 0, count = ONE_OF(int, 0, 1, 1, 1, 1, 2, 2, 3); i < count; i++)
    spec.bases[i] =
        !spec.cloud && (is_all_dense || one_in(5)) ? draw_dense(Q) : draw_tensor(dim, Q_1d);
  spec.num_qpts = Q;
  spec.num_elem = between(1, spec.cloud ? 100 : 20 + 2000 / (Q + 2));
  spec.function = ONE_OF(FunctionKind, MIX, MIX, MIX, MIX_READ_ONLY, MIX_OF_ANY_SIZE);
  draw_fields(&spec, true, 5);
  draw_fields(&spec, false, 3);

  spec.stock_mistake = find_stock_mistake(&spec, spec.in);
  if (!spec.stock_mistake) spec.stock_mistake = find_stock_mistake(&spec, spec.out);
  return spec;
}

static long read_setting(const char *name, long otherwise) {
  const char *text = getenv(name);
  char *end;
  if (!text || !*text) return otherwise;
  errno = 0;
  const long value = strtol(text, &end, 10);
  if (*end || errno || value < 1 || value > INT32_MAX)
    die("%s is '%s', not a whole number from 1 to %d", name, text, INT32_MAX);
  return value;
}

static void print_and_check(Problem *problem) {
  spec_print(&problem->parts[0].spec);
  check_every_call(problem);
}

static void test(Ceed ceed) {
  const long first = read_setting("SEED", 1), count = read_setting("CASES", 8);
  for (long seed = first; seed < first + count; seed++) {
    char name[32];
    snprintf(name, sizeof name, "SEED=%ld", seed);
    random_restart(name);
    const Spec spec = draw_operator(name);
    run_case(ceed, seed == first ? CORE : EXTRA, name, &spec, print_and_check);
  }
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
