// A vector whose one array serves as both host and device memory.
#pragma once

#include <ceed.h>
#include <ceed/backend.h>

int stand_in_vector_create(CeedSize length, CeedVector vector);
