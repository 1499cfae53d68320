// ferroceed's own functions, found at run time so that the programs also run without it.
#pragma once

#include "common.h"

#include <stdint.h>

typedef int ApplyAtPoints(CeedBasis basis, CeedInt num_elem, const CeedInt *num_points,
                          CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector x_ref,
                          CeedVector u, CeedVector v);

// Loads the library privately, as Python and Julia do. Without this, it must be preloaded.
void plugin_open(const char *path);

// NULL if the library is absent or lacks the symbol.
void *plugin_symbol(const char *name);

// Zero without the library.
uint64_t plugin_launches(void);
uint64_t plugin_compiles(void);
