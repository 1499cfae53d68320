// Lets a CPU Ceed's restrictions and contexts give their one array as device memory too.
#pragma once

#include <ceed.h>

void stand_in_add_device_getters(Ceed cpu);
