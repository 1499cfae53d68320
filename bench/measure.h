// Checks and times rows on one resource, printing a line of CSV for each.
#pragma once

#include "rows.h"

#include <stdint.h>

enum { EXIT_NO_RESOURCE = 77 };

#define BEFORE_FIRST_ROW SIZE_MAX

// Runs the rows from `first` on, keeping *current at the one in progress. Returns the exit status.
int measure_rows(const Options *options, Rows table, size_t first, volatile size_t *current);

void print_header(void);
void print_crashed(const Row *row);
