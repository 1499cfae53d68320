// A whole operator, in a context that the program made before it started libCEED.
// Usage: own_context RESOURCE
#include "support/check_operator.h"
#include "support/harness.h"

#include <dlfcn.h>

static void check(Ceed ceed) {
  const Path path = check_operator(ceed, ceed, hex_diffusion);
  expect_ours(path);
  expect(fusion_is_on() || path.launches == 2, "ferroceed launched %d kernels", path.launches);
}

int main(int argc, char **argv) {
  if (argc != 2) die("usage: %s RESOURCE", argv[0]);
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (!driver) die("%s", dlerror());
  int (*init)(unsigned) = dlsym(driver, "cuInit");
  int (*create)(void **, unsigned, int) = dlsym(driver, "cuCtxCreate_v2");
  int (*get_current)(void **) = dlsym(driver, "cuCtxGetCurrent");
  int (*destroy)(void *) = dlsym(driver, "cuCtxDestroy_v2");
  void *own, *current;

  test_case("an operator on %s in the program's own context", argv[1]);
  MUST(init(0));
  MUST(create(&own, 0, 0));
  Ceed ceed = ceed_open(argv[1]);
  check(ceed);
  MUST(CeedDestroy(&ceed));
  MUST(get_current(&current));
  expect(current == own, "the context is no longer current");

  // Nothing of the first context may be used again.
  test_case("another on %s after that context is destroyed", argv[1]);
  MUST(destroy(own));
  MUST(create(&own, 0, 0));
  ceed = ceed_open(argv[1]);
  check(ceed);
  MUST(CeedDestroy(&ceed));
  return test_exit_status();
}
