// Included ahead of everything, this turns libCEED 0.12's headers into those of layer.c.
#pragma once

#define CeedBasisApplyAtPoints Old_CeedBasisApplyAtPoints
#include <ceed.h>
#include <ceed/backend.h>
#undef CeedBasisApplyAtPoints

#define CEED_1_0_LAYER
#undef CEED_VERSION_GE
#define CEED_VERSION_GE(major, minor, patch) 1

typedef int LayerApply(CeedBasis, CeedInt, CeedTransposeMode, CeedEvalMode, CeedVector, CeedVector);
typedef int LayerApplyAtPoints(CeedBasis, CeedInt, const CeedInt *, CeedTransposeMode, CeedEvalMode,
                               CeedVector, CeedVector, CeedVector);

LayerApply CeedBasisApplyAdd;
LayerApplyAtPoints CeedBasisApplyAtPoints, CeedBasisApplyAddAtPoints;
int CeedGetGitVersion(const char **version);
int CeedSetBackendFunctionImpl(Ceed ceed, const char *type, void *object, const char *name,
                               void (*function)(void));

#define CeedSetBackendFunction(ceed, type, object, name, function)                                 \
  CeedSetBackendFunctionImpl(ceed, type, object, name, (void (*)(void))(function))
