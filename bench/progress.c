#include "progress.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { ROWS_PER_LINE = 50, REASON_LENGTH = 160 };

// There is no lock, since a worker may be stopped or killed at any time. At worst, two workers give
// the same reason at once.
static struct {
  size_t num_rows;
  _Atomic size_t num_shown, num_reasons;
  char reasons[][REASON_LENGTH + 1];
} *progress;

void progress_start(size_t num_rows) {
  progress = mmap(NULL, sizeof *progress + num_rows * sizeof *progress->reasons,
                  PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (progress == MAP_FAILED) die("cannot share memory");
  progress->num_rows = num_rows;
}

// False if it was there already. Each row adds one at most, so there is room.
static bool add_reason(const char *reason) {
  for (size_t i = 0; i < progress->num_reasons; i++)
    if (!strncmp(progress->reasons[i], reason, REASON_LENGTH)) return false;
  snprintf(progress->reasons[progress->num_reasons++], REASON_LENGTH + 1, "%s", reason);
  return true;
}

void progress_show(const Row *row, Result result) {
  const bool may_recur = !strcmp(result.status, "refused") || !strcmp(result.status, "skipped");
  if (result.detail && (!may_recur || add_reason(result.detail)))
    fprintf(stderr, "\n%s %s%s: %.*s\n", row_name(row), result.status,
            may_recur ? " (said once)" : "", REASON_LENGTH, result.detail);

  const size_t count = ++progress->num_shown;
  if (count % ROWS_PER_LINE && count < progress->num_rows) fputc('.', stderr);
  else fprintf(stderr, ". %zu of %zu\n", count, progress->num_rows);
}
