#include "function.h"

#include "mix_qfunction.h"
#include "scratch.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_mix(const Spec *spec) { return spec->function <= MIX_LINEAR; }

bool function_counts_calls(const Function *function) {
  return is_mix(&function->spec) && function->spec.function != MIX_READ_ONLY;
}

static int count_linear(const Spec *spec) {
  int count = 0;
  while (spec->function == MIX_LINEAR && count < count_fields(spec->in) &&
         !(spec->in[count].traits & ANY_PASSIVE))
    count++;
  return count;
}

const char *function_field_name(const Function *function, bool is_input, int index) {
  static char name[16];
  if (function->spec.function == IDENTITY) return is_input ? "input" : "output";
  snprintf(name, sizeof name, "%s%d", is_input ? "in" : "out", index);
  return name;
}

// Contexts

void function_new_context(Ceed ceed, Function *function, double scale) {
  const Spec *spec = &function->spec;
  MixContext data = {.scale = scale,
                     .counts_calls = function_counts_calls(function),
                     .num_linear = count_linear(spec),
                     .num_inputs = count_fields(spec->in),
                     .num_outputs = count_fields(spec->out)};
  for (int f = 0; f < data.num_inputs; f++) data.input_sizes[f] = field_size(spec, spec->in[f]);
  for (int f = 0; f < data.num_outputs; f++) data.output_sizes[f] = field_size(spec, spec->out[f]);

  CeedQFunctionContext context;
  MUST(CeedQFunctionContextCreate(ceed, &context));
  MUST(CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof data, &data));
  MUST(CeedQFunctionContextRegisterDouble(context, "scale", offsetof(MixContext, scale), 1, ""));
  MUST(CeedQFunctionSetContext(function->handle, context));
  function->scale = scale;
  function->context = context; // the QFunction keeps it alive
  MUST(CeedQFunctionContextDestroy(&context));
}

static void write_context(Function *function, size_t offset, const void *value, size_t size) {
  char *data;
  MUST(CeedQFunctionContextGetData(function->context, CEED_MEM_HOST, &data));
  memcpy(&data[offset], value, size);
  MUST(CeedQFunctionContextRestoreData(function->context, &data));
}

void function_set_scale(Function *function, double scale) {
  write_context(function, offsetof(MixContext, scale), &scale, sizeof scale);
  function->scale = scale;
}

void function_set_status(Function *function, int status) {
  write_context(function, offsetof(MixContext, status), &status, sizeof status);
}

int function_calls(const Function *function) {
  MixContext *data;
  MUST(CeedQFunctionContextGetDataRead(function->context, CEED_MEM_HOST, &data));
  const int calls = data->calls;
  MUST(CeedQFunctionContextRestoreDataRead(function->context, &data));
  return calls;
}

// Creation

static void print_steps(FILE *file, const char *macro, const Spec *spec, const FieldSpec *fields) {
  fprintf(file, "#define %s(step)", macro);
  for (int f = 0; f < count_fields(fields); f++)
    fprintf(file, " step(%d, %d)", f, field_size(spec, fields[f]));
  fputc('\n', file);
}

// libCEED 0.12 looks for an included file only beside the one that includes it, hence the link.
static const char *write_sized_source(const Spec *spec) {
  static char location[PATH_MAX];
  static int serial;

  if (serial == 0) {
    snprintf(location, sizeof location, "%.*s", (int)(strrchr(Mix_loc, ':') - Mix_loc), Mix_loc);
    if (symlink(location, scratch_path("mix_qfunction.h"))) die("cannot link %s", location);
  }
  snprintf(location, sizeof location, "%s%d.h", scratch_path("mix"), serial++);
  FILE *file = fopen(location, "w");
  if (!file) die("cannot write %s", location);
  print_steps(file, "MIX_EACH_INPUT", spec, spec->in);
  print_steps(file, "MIX_EACH_OUTPUT", spec, spec->out);
  fputs("#define MIX_UNROLL _Pragma(\"unroll\")\n#include \"mix_qfunction.h\"\n", file);
  if (fclose(file)) die("cannot write %s", location);
  return strcat(location, ":Mix");
}

// Only the source gives a MULTIPLE's result.
static int refuse_to_run(void *data, CeedInt Q, const CeedScalar *const *in,
                         CeedScalar *const *out) {
  (void)data, (void)Q, (void)in, (void)out;
  return CEED_ERROR_MAJOR;
}

Function function_create(Ceed ceed, const Spec *spec) {
  Function function = {.spec = *spec};

  if (spec->function == IDENTITY) {
    MUST(CeedQFunctionCreateIdentity(ceed, field_size(spec, spec->in[0]),
                                     field_eval_mode(spec, spec->in[0]),
                                     field_eval_mode(spec, spec->out[0]), &function.handle));
    return function;
  }

  const char *source = spec->source                        ? spec->source
                       : spec->function == MIX_OF_ANY_SIZE ? Mix_loc
                                                           : write_sized_source(spec);
  MUST(CeedQFunctionCreateInterior(ceed, spec->vector_length ? spec->vector_length : 1,
                                   is_mix(spec) ? Mix : refuse_to_run, source, &function.handle));
  for (int f = 0; f < count_fields(spec->in); f++)
    MUST(CeedQFunctionAddInput(function.handle, function_field_name(&function, true, f),
                               field_size(spec, spec->in[f]), field_eval_mode(spec, spec->in[f])));
  for (int f = 0; f < count_fields(spec->out); f++)
    MUST(CeedQFunctionAddOutput(function.handle, function_field_name(&function, false, f),
                                field_size(spec, spec->out[f]),
                                field_eval_mode(spec, spec->out[f])));
  if (is_mix(spec)) function_new_context(ceed, &function, 0.75);
  if (spec->function == MIX_READ_ONLY)
    MUST(CeedQFunctionSetContextWritable(function.handle, false));
  return function;
}

// The definitions

static Bounded weighted(int series, int index, Bounded value) {
  return product(exactly(mix_coefficient(series, index)), value);
}

static void evaluate_mix(const Function *function, int num_values, const Bounded *in,
                         Bounded *out) {
  const Spec *spec = &function->spec;
  const int num_linear = count_linear(spec);
  Total a = {0}, b = {0};

  for (int f = 0, i = 0; f < count_fields(spec->in); f++)
    for (const int end = i + field_size(spec, spec->in[f]); i < end; i++) {
      if (!num_linear || f < num_linear) total_add(&a, weighted(0, i, in[i]));
      if (f >= num_linear) total_add(&b, weighted(1, i, in[i]));
    }
  for (int j = 0; j < num_values; j++) {
    const Bounded first = weighted(2, j, total_of(a));
    out[j] = product(product(exactly(function->scale), num_linear ? first : one_plus(first)),
                     one_plus(weighted(3, j, total_of(b))));
  }
}

void function_evaluate(const Function *function, const Bounded *in, Bounded *out) {
  const Spec *spec = &function->spec;
  int size = 0;
  for (int f = 0; f < count_fields(spec->out); f++) size += field_size(spec, spec->out[f]);

  if (is_mix(spec)) evaluate_mix(function, size, in, out);
  else
    for (int j = 0; j < size; j++)
      out[j] =
          spec->function == IDENTITY
              ? in[j]
              : product(in[j], spec->function == PRODUCT ? in[size + j] : exactly(spec->factor));
}
