// What a machine without a GPU needs in order to reach the GPU resources' start-up.
#pragma once

#include "testbed/common.h"

bool host_has_cuda(void);
bool cuda_driver_works(void);

// Registers a /gpu/cuda/ref that runs on the CPU. Call it before the first CeedInit.
void register_stand_in_ref(void);

// If set, that ref calls it with the device that it was asked for, or -1.
extern void (*stand_in_select_device)(int device);

// Registers a stock /gpu/cuda/shared likewise, after the ref, for a libCEED without CUDA.
void register_stand_in_shared(void);
extern int stand_in_shared_starts;
