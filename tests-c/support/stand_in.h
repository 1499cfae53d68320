// What a machine without a GPU needs in order to reach the GPU resources' start-up.
#pragma once

#include "common.h"

bool host_has_cuda(void);
bool cuda_driver_works(void);

// Registers a /gpu/cuda/ref that runs on the CPU. Call it before the first CeedInit.
void register_stand_in_ref(void);
