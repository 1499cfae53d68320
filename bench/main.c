// Times basis applies against the roofline. `make bench` runs it with and without ferroceed.
#include "measure.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// A faulting kernel ruins its process's CUDA context, so the rows run in a worker. When one dies,
// its row is marked and a new worker takes the rest.
int main(int argc, char **argv) {
  const Options options = options_parse(argc, argv);
  const Rows table = rows_read(&options);
  size_t *current =
      mmap(NULL, sizeof *current, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (current == MAP_FAILED) die("out of memory");

  print_header();
  for (size_t first = 0; first < table.count; first = *current + 1) {
    int status;
    *current = BEFORE_FIRST_ROW;
    const pid_t worker = fork();
    if (worker == 0) exit(measure_rows(&options, table, first, current));
    if (worker < 0 || waitpid(worker, &status, 0) < 0) die("cannot run a worker process");

    if (*current == BEFORE_FIRST_ROW) return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
    if (*current < table.count) print_crashed(&table.rows[*current]);
  }
  return EXIT_SUCCESS;
}
