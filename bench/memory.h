// How much memory the device has.
#pragma once

// In bytes; infinite on the CPU.
double memory_total(void);

// By all processes, in the driver's steps of 2 MiB. NaN except under CUDA.
double memory_used(void);
