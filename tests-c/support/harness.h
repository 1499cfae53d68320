// Runs named cases on each resource of the command line, and prints one line for each:
// PASS:, FAIL: or SKIP:. Usage: PROGRAM [--core] [--shard i/n] RESOURCE...
#pragma once

#include "testbed/common.h"

#define PRINTF(n) __attribute__((format(printf, n, n + 1)))

// Calls `test` with a Ceed that stores its errors, once for each resource. Returns the exit status.
int test_each_resource(int argc, char **argv, void (*test)(Ceed ceed));

// For programs that must control the first CeedInit: runs one case in a process of its own.
void test_in_child(const char *name, void (*test)(void));
int test_exit_status(void);

// Starts a case and ends the one before. A case that neither expects nor skips anything fails.
void test_case(const char *format, ...) PRINTF(1);
void test_skip(const char *reason);

// --core keeps only the rows that are CORE.
typedef enum { EXTRA, CORE } Rank;

// Whether this run takes the next row of a table, given --core and --shard.
bool test_selects(bool is_core);

// The resource under test, with its options.
const char *test_resource(void);
bool resource_is_gpu(const char *resource);
bool resource_is_gen(const char *resource);

// Whether FERROCEED_OPERATORS calls for fused operators; and whether the resource has them too.
bool fusion_is_on(void);
bool resource_fuses(const char *resource);

// These return whether they held, and let the case go on.
bool expect(bool condition, const char *format, ...) PRINTF(2);
bool expect_success(Ceed ceed, int error);
bool expect_error(Ceed ceed, int error, const char *text);
bool expect_our_error(Ceed ceed, int error, const char *text);

// Expects CeedInit to fail with `text` in its message.
void expect_init_error(const char *resource, const char *text);

// A Ceed that stores its errors.
Ceed ceed_open(const char *resource);

// For calls that only prepare a case: a failure ends the program.
#define MUST(call) must_succeed((call), #call, __FILE__, __LINE__)
void must_succeed(int error, const char *call, const char *file, int line);
