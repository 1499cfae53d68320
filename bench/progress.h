// What a run shows on stderr: a dot for each row, and why a row has no time.
#pragma once

#include "result.h"

// Call it before forking, so that all the processes share the count and the reasons given.
void progress_start(size_t num_rows);

// A reason to refuse or skip rows is given once. Every other fault is given with its row.
void progress_show(const Row *row, Result result);
