// As on a GPU, ref and gen each own their operators and QFunctions. The CPU's code runs both.
#pragma once

#include <ceed.h>

void stand_in_own_as_ref(Ceed ref, Ceed cpu);

// After some ref has started.
int stand_in_own_as_gen(Ceed gen);
