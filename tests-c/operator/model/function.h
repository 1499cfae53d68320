// An operator's QFunction, with the definition of what it does.
#pragma once

#include "bounded.h"
#include "spec.h"

typedef struct {
  Spec spec;
  CeedQFunction handle;
  CeedQFunctionContext context; // NULL unless it is a Mix
  double scale;                 // what the context ought to hold
} Function;

Function function_create(Ceed ceed, const Spec *spec);

// As in "in0" and "out2". Valid until the next call.
const char *function_field_name(const Function *function, bool is_input, int index);

// The values of all fields at one point, field after field.
void function_evaluate(const Function *function, const Bounded *in, Bounded *out);

// The rest is for a Mix. Its context has the label "scale".

// Gives the QFunction another context.
void function_new_context(Ceed ceed, Function *function, double scale);

// Writes to the data of the context that it has.
void function_set_scale(Function *function, double scale);
void function_set_status(Function *function, int status);

// The number of points that it has seen so far.
bool function_counts_calls(const Function *function);
int function_calls(const Function *function);
