// What the operator tests need of libCEED's main branch, and what its versions spell differently.
#pragma once

#include "testbed/common.h"

#include <ceed/backend.h>

#if HOST_AFTER_0_12 && !defined(CEED_1_0_LAYER)
#define HOST_IS_MAIN 1
#else
#define HOST_IS_MAIN 0
#define ONLY_ON_MAIN(...) (die("libCEED 0.12 lacks a function that this case calls"), 1)
#define CeedAddJitDefine ONLY_ON_MAIN
#define CeedOperatorCreateAtPoints ONLY_ON_MAIN
#define CeedOperatorAtPointsSetPoints ONLY_ON_MAIN
#endif

// The main branch renamed these two, with no change of version.
CeedOperator composite_create(Ceed ceed);
void composite_add(CeedOperator composite, CeedOperator part);

// Between nodes, components and elements, for a restriction with CEED_STRIDES_BACKEND.
void backend_strides(CeedElemRestriction restriction, CeedInt strides[3]);
