// ferroceed's own functions, found at run time so that the programs also run without it.
#pragma once

#include "common.h"

#include <ferroceed.h>
#include <stdint.h>

// libCEED 1.0's function is also used as this type, so the compiler checks that the two agree.
typedef __typeof__(FerroceedBasisApplyAtPoints) ApplyAtPoints;

// Loads the library privately, as Python and Julia do. Without this, it must be preloaded.
void plugin_open(const char *path);

// NULL if the library is absent or lacks the symbol.
void *plugin_symbol(const char *name);

// Zero without the library.
uint64_t plugin_launches(void);
uint64_t plugin_compiles(void);
uint64_t plugin_fused_applies(void);
