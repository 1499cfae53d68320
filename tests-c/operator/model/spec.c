#include "spec.h"

#include "host.h"

#include <stdio.h>

const Spec small_tensor = {"a tensor operator",
                           71,
                           {{TENSOR, QUAD, 3, 4, 1, LAGRANGE}},
                           {DERIV(0, ACTIVE), NONE(3, Q_DATA)},
                           {DERIV(0, ACTIVE)},
                           .function = MIX};

const Spec small_dense = {"a dense operator",
                          149,
                          {{H1, TRIANGLE, 6, 4, 1, RANDOM}},
                          {DERIV(0, ACTIVE), NONE(3, Q_DATA)},
                          {DERIV(0, ACTIVE)},
                          .function = MIX};

const Spec small_at_points = {"an operator at points",
                              83,
                              {{TENSOR, QUAD, 3, 3, 1, LAGRANGE}},
                              {DERIV(0, ACTIVE), NONE(3, POINT_DATA)},
                              {DERIV(0, ACTIVE)},
                              .cloud = UNEVEN};

Spec spec_of_source(const char *source, double factor) {
  return (Spec){source,
                41,
                {{TENSOR, QUAD, 2, 3, 2, LAGRANGE}},
                {INTERP(0, ACTIVE)},
                {INTERP(0, ACTIVE)},
                .function = MULTIPLE,
                .source = source,
                .factor = factor};
}

int count_fields(const FieldSpec *fields) {
  int count = 0;
  while (count < MAX_FIELDS && fields[count].mode != NO_FIELD) count++;
  return count;
}

int count_bases(const Spec *spec) {
  int count = 0;
  while (count < MAX_BASES && spec->bases[count].P) count++;
  return count;
}

CeedInt field_num_comp(const Spec *spec, FieldSpec field) {
  if (field.mode == MODE_NONE) return field.num_comp;
  return field.mode == MODE_WEIGHT ? 1 : spec->bases[field.basis].num_comp;
}

CeedEvalMode field_eval_mode(const Spec *spec, FieldSpec field) {
  switch (field.mode) {
  case MODE_INTERP: return CEED_EVAL_INTERP;
  case MODE_DERIV: return basis_describe(spec->bases[field.basis]).deriv_mode;
  case MODE_WEIGHT: return CEED_EVAL_WEIGHT;
  default: return CEED_EVAL_NONE;
  }
}

CeedInt field_size(const Spec *spec, FieldSpec field) {
  const Basis basis = basis_describe(spec->bases[field.basis]);
  return field_num_comp(spec, field) * basis_q_comp(&basis, field_eval_mode(spec, field));
}

const char *spec_refusal(const Spec *spec, const char *resource) {
  if (HOST_IS_MAIN) return resource_fuses(resource) ? NULL : spec->stock_mistake;
  if (spec->cloud) return "libCEED 0.12 has no operators at points";
  if (!resource_is_gpu(resource)) return NULL;

  for (int i = 0; i < count_bases(spec); i++)
    if (spec->bases[i].space == HDIV || spec->bases[i].space == HCURL)
      return "libCEED 0.12 has no H(div) or H(curl) operators on a GPU";
  for (int i = 0; i < MAX_FIELDS; i++)
    if ((spec->in[i].traits | spec->out[i].traits) & (ORIENTED | ANY_CURL))
      return "libCEED 0.12 has no orientations on a GPU";
  return NULL;
}

static void print_fields(const char *side, const FieldSpec *fields) {
  static const char *const modes[] = {"", "NONE", "INTERP", "DERIV", "WEIGHT"};
  printf("  %s:", side);
  for (const FieldSpec *field = fields; field < fields + count_fields(fields); field++)
    printf(" %s(%d, %#x)", modes[field->mode],
           field->mode == MODE_NONE ? field->num_comp : field->basis, field->traits);
  putchar('\n');
}

void spec_print(const Spec *spec) {
  printf("%s: %d elements, function %d, cloud %d, num_qpts %d\n", spec->name, spec->num_elem,
         spec->function, spec->cloud, spec->num_qpts);
  for (int i = 0; i < count_bases(spec); i++) printf("  %s\n", shape_name(spec->bases[i]));
  print_fields("in", spec->in);
  print_fields("out", spec->out);
}
