// As much of libCEED's header of this name as the benchmark's QFunctions need. The tests define SCALAR.
#pragma once

typedef SCALAR CeedScalar;
typedef int32_t CeedInt;
typedef ptrdiff_t CeedSize;
