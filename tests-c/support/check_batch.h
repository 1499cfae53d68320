// What the tests that use a Batch expect of it.
#pragma once

#include "testbed/batch.h"

// Three buffers of one length, in the Ceed's memory. Ends the program if there is no room.
Buffers buffers_for(Ceed ceed, size_t length);

// Runs the batch, and expects ferroceed to answer with one launch.
void expect_we_run(Ceed ceed, const Batch *batch);

// As batch_verify().
void expect_batch_right(const Batch *batch, CeedInt max_elements);
