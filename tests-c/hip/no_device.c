// With AMD's real runtime and no GPU, the HIP names give a clear error.
// Usage: no_device MESSAGE, on a libCEED without HIP.
#include "support/harness.h"

#include <ceed/backend.h>

static int init_ref(const char *resource, Ceed ceed) {
  return CeedError(ceed, CEED_ERROR_BACKEND, "%s was started, and libCEED's would abort", resource);
}

int main(int argc, char **argv) {
  static const char *const names[] = {"/gpu/hip/shared", "/gpu/hip/magma", "/gpu/hip/magma/det",
                                      "/gpu/hip/shared:device_id=1"};
  if (argc != 2) die("usage: %s MESSAGE", argv[0]);
  MUST(CeedRegister("/gpu/hip/ref", init_ref, 39));
  for (size_t i = 0; i < COUNT(names); i++) {
    test_case("%s says \"%s\"", names[i], argv[1]);
    expect_init_error(names[i], argv[1]);
  }
  return test_exit_status();
}
