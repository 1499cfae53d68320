// Worker processes. They compile side by side, and take turns on the device. A kernel that faults
// ruins only its own process, so a worker that dies or hangs costs its row, and is replaced.
#pragma once

#include "result.h"

enum { EXIT_NO_RESOURCE = 77 };

typedef int Work(const Options *options, Rows table, int worker);

// Runs `work` in each worker until every row is reported. Returns the exit status, which is the
// first worker's if that fails to start. Another that returns before its first group is not missed.
int workers_run(const Options *options, Rows table, Work *work);

// The rest is for workers.

// False when no work is left. Some rows of the group may have been reported already.
bool worker_next_group(Span *group);
bool workers_have_reported(size_t row);
void worker_report(size_t row, Result result);

// Names the rows that are lost if this worker dies now, and restarts its timeout.
void worker_answer_for(Span rows);

// Returns when the worker may use the device freely, until it takes a turn or its next group.
// `claim` is the share of the device's room that it will hold meanwhile, and in that turn.
void worker_start_building(double claim);

// Ends the process, which is the one sure way to free its memory. Another takes its place. A run
// without workers goes on.
void worker_retire(void);

// Nothing is timed outside a turn, and nothing is built during one.
void worker_take_turn(void);
void worker_end_turn(void);

// In a turn: returns when no other worker is active, as stays true until the turn ends.
void worker_wait_for_others(void);

// In a turn: suspends the workers that are compiling. They may hold a compiler's lock, so nothing
// must be compiled until they resume.
void worker_pause_others(void);
void worker_resume_others(void);

// One for all workers. It is zero until one of them has measured it, in a turn.
Roofline *workers_roofline(void);
