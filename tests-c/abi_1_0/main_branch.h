// Included ahead of everything, this makes libCEED 0.12's headers serve a real build of the main
// branch that comes with none.
#pragma once

#include "layer.h"

#undef CEED_1_0_LAYER

int CeedAddJitDefine(Ceed ceed, const char *define);
int CeedOperatorCreateAtPoints(Ceed ceed, CeedQFunction qf, CeedQFunction dqf, CeedQFunction dqfT,
                               CeedOperator *op);
int CeedOperatorAtPointsSetPoints(CeedOperator op, CeedElemRestriction points, CeedVector x);
