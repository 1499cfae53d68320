// What the examples share. They use libCEED's default error handler, which aborts on any error.
#pragma once

#include <ceed.h>
#include <dlfcn.h>
#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define EPSILON (sizeof(CeedScalar) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON)

enum { EXIT_CANNOT_RUN = 77 };

static inline Ceed example_start(int argc, char **argv) {
  Ceed ceed;
  const char *resource;
  if (argc != 2) {
    fprintf(stderr, "usage: LD_PRELOAD=libferroceed.so %s RESOURCE\n", argv[0]);
    exit(EXIT_FAILURE);
  }
  CeedInit(argv[1], &ceed);
  CeedGetResource(ceed, &resource);
  printf("libCEED resource: %s\n", resource);
  return ceed;
}

// Set by a static link, which dlsym cannot see into.
uint64_t FerroceedGetLaunchCount(void) __attribute__((weak));
uint64_t FerroceedGetFusedApplyCount(void) __attribute__((weak));

// Says whether ferroceed ran whole operators, each as one kernel.
static inline void example_report_fusion(void) {
  uint64_t (*count)(void) = dlsym(RTLD_DEFAULT, "FerroceedGetFusedApplyCount");
  if (!count) count = FerroceedGetFusedApplyCount;
  if (count && count())
    printf("Operators ran fused, in %llu applies.\n", (unsigned long long)count());
  else puts("Operators did not run fused.");
}

// Says who did the work, and returns the exit status.
static inline int example_finish(Ceed ceed, bool correct) {
  uint64_t (*launches)(void) = dlsym(RTLD_DEFAULT, "FerroceedGetLaunchCount");
  if (!launches) launches = FerroceedGetLaunchCount;
  CeedDestroy(&ceed);

  if (launches) printf("ferroceed launched %llu kernels.\n", (unsigned long long)launches());
  else puts("ferroceed is not loaded: stock libCEED did the work.");
  puts(correct ? "The result is right." : "The result is WRONG.");
  return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}

// A vector of zeros, with its host array open for writing.
static inline CeedScalar *vector_open(Ceed ceed, CeedSize length, CeedVector *vector) {
  CeedScalar *array;
  CeedVectorCreate(ceed, length, vector);
  CeedVectorSetValue(*vector, 0);
  CeedVectorGetArray(*vector, CEED_MEM_HOST, &array);
  return array;
}

static inline double vector_dot(CeedVector a, CeedVector b) {
  const CeedScalar *left, *right;
  CeedSize length;
  long double sum = 0;
  CeedVectorGetLength(a, &length);
  CeedVectorGetArrayRead(a, CEED_MEM_HOST, &left);
  CeedVectorGetArrayRead(b, CEED_MEM_HOST, &right);
  for (CeedSize i = 0; i < length; i++) sum += (long double)left[i] * right[i];
  CeedVectorRestoreArrayRead(a, &left);
  CeedVectorRestoreArrayRead(b, &right);
  return sum;
}
