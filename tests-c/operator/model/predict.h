// What an operator must give, in long double and from the definitions, with bounds on rounding.
#pragma once

#include "problem.h"

// Each changes what the problem's vectors are expected to hold, as libCEED's call would.
void predict_apply(Problem *problem);
void predict_apply_add(Problem *problem);
