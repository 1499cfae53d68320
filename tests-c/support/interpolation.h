// The smallest operator with a basis.
#pragma once

#include "testbed/common.h"

// It interpolates one element of one component, and gives the values at the points.
CeedOperator interpolation_create(Ceed ceed, CeedBasis basis);
