// A module with a libCEED of its own, as a Python extension has.
#include <ceed.h>
#include <ceed/backend.h>
#include <stdio.h>

static int has_run;

static int own_backend(const char *resource, Ceed ceed) {
  (void)resource, (void)ceed;
  has_run = 1;
  return 0;
}

// Prints a norm of 12, and who answers to the emulator's name: its own entry loses only to ours.
void run(void) {
  Ceed ceed = NULL;
  CeedVector vector;
  CeedScalar norm = 0;
  static int has_registered;
  if (!has_registered++) CeedRegister("/cpu/self/ferroceed", own_backend, 2000);
  CeedInit("/cpu/self/ref/blocked", &ceed);
  CeedVectorCreate(ceed, 4, &vector);
  CeedVectorSetValue(vector, 3);
  CeedVectorNorm(vector, CEED_NORM_1, &norm);
  CeedVectorDestroy(&vector);
  CeedDestroy(&ceed);
  CeedInit("/cpu/self/ferroceed", &ceed);
  printf("%g,%s ", (double)norm, has_run ? "stock" : "ferroceed");
  CeedDestroy(&ceed);
}
