// Applies a basis, and prints "right" or the error. A GPU name runs on the stand-in CUDA driver.
// Usage: one_apply RESOURCE
#include "support/harness.h"
#include "support/stand_in.h"
#include "work.h"

#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 2) die("usage: %s RESOURCE", argv[0]);
  Work work = {argv[1], BASIS, .skips_values = resource_is_gpu(argv[1])};
  if (work.skips_values) register_stand_in_ref();
  work_run(&work);
  puts(work.is_right ? "right" : work.error);
  return 0;
}
