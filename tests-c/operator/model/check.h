// Applies a problem's operator, and checks what it gave and which path it took.
// Where the resource does not fuse, every check expects the unfused path instead.
#pragma once

#include "problem.h"

typedef enum { APPLY, APPLY_ADD } Call;

// Runs `body` as a case, on a new problem, unless this run leaves the case out or must skip it.
typedef void Body(Problem *problem);
void run_case(Ceed ceed, Rank rank, const char *name, const Spec *spec, Body *body);
void run_composite_case(Ceed ceed, Rank rank, const char *name, const Spec *parts, int count,
                        Body *body);

// In place of one of those with rank EXTRA.
void skip_case(const char *name, const char *reason);

// Unless the condition holds, skips the case and gives false.
bool needs(bool condition, const char *reason);

// Gives libCEED's error code, and how many parts ran fused. It checks nothing.
int problem_run(Problem *problem, Call call, int *fused);

// Expects that every vector holds what was predicted, inputs too.
bool expect_predicted(Problem *problem);

bool expect_fused(int fused, int expected);

// Expects the right values, from fused parts that call their QFunctions once for each point.
bool check_call(Problem *problem, Call call);

// The same, where some of the parts that have elements must be declined.
bool check_call_declining(Problem *problem, Call call, int declined);

// For cases that are slow, or are about something else.
void check_one_call(Problem *problem);

// Whether its sums are ordered.
bool promises_same_bits(Ceed ceed);

// Apply into NaN, then ApplyAdd, and the same bits from Apply again where those are promised.
void check_every_call(Problem *problem);

// A case of check_every_call for each row that this run selects.
void check_rows(Ceed ceed, const Spec *rows, size_t count);

// Makes two vectors borrow one new array of the resource's memory, in which the last `overlap`
// entries of `first` are the first ones of `second`. Gives false if it had to skip the case.
bool share_array(Problem *problem, Tracked *first, Tracked *second, CeedSize overlap);
