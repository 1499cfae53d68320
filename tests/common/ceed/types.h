// As much of libCEED's header of this name as the benchmark's QFunctions need.
#pragma once

#ifndef SCALAR
#define SCALAR double
#endif

typedef SCALAR CeedScalar;
typedef int CeedInt;
typedef long CeedSize;
