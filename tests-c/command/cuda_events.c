// What the report asks of the CUDA driver. On the stand-in, each launch takes 5 us.
// Usage: cuda_events keeps_up|lags|leaks|resets|no_memory APPLIES
// It prints what the driver saw, and the script that runs it reads the report.
#include "stand_ins/cuda/state.h"
#include "support/harness.h"
#include "support/stand_in.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  Driver *driver = library ? dlsym(library, "stand_in_driver") : NULL;
  if (!driver || argc != 3) die("it needs the stand-in driver, and two arguments");
  register_stand_in_ref();

  Ceed ceed;
  CeedBasis basis;
  CeedVector u, v;
  MUST(CeedInit("/gpu/cuda/shared:device_id=1", &ceed));
  MUST(CeedBasisCreateTensorH1Lagrange(ceed, 2, 1, 3, 4, CEED_GAUSS, &basis));
  MUST(CeedVectorCreate(ceed, 9, &u));
  MUST(CeedVectorCreate(ceed, 16, &v));
  MUST(CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v));

  // Another library's context is current throughout.
  driver->current = &driver->primary[0];
  driver->is_busy = !strcmp(argv[1], "lags");
  const Driver before = *driver;
  for (long i = 1; i < atol(argv[2]); i++) {
    if (!strcmp(argv[1], "no_memory")) driver->acquisitions_left = 0, driver->is_busy = true;
    MUST(CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v));
  }
  driver->is_busy = false;
  printf("waits %ld, records %ld, events %ld", driver->waits - before.waits,
         driver->copies - before.copies, driver->live - before.live);

  driver->is_reset = !strcmp(argv[1], "resets");
  if (strcmp(argv[1], "leaks") && !driver->is_reset) {
    MUST(CeedBasisDestroy(&basis));
    MUST(CeedVectorDestroy(&u));
    MUST(CeedVectorDestroy(&v));
    MUST(CeedDestroy(&ceed));
    printf(", left %ld", driver->live);
  }
  printf(", misplaced %ld\n", driver->misplaced + (driver->current != &driver->primary[0]));
  return 0;
}
