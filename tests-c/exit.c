// A program may exit with live objects, or clean up in an exit handler. Usage: exit RESOURCE
#include "support/check_apply.h"
#include "support/harness.h"

#include <stdlib.h>
#include <unistd.h>

static const char *resource;
static Ceed ceed;
static Basis basis;

static void leave_everything(void) {
  ceed = ceed_open(resource);
  MUST(basis_create(ceed, (Shape){TENSOR, QUAD, 2, 3, 2, RANDOM}, &basis));
  check_apply(ceed, &(Apply){.basis = &basis, .num_elem = 3, .eval_mode = CEED_EVAL_INTERP});
  check_apply(ceed, &(Apply){&basis, 3, CEED_EVAL_INTERP, .num_points = (CeedInt[]){2, 0, 5}});
}

static void clean_up(void) {
  if (CeedBasisDestroy(&basis.handle) || CeedDestroy(&ceed)) _exit(3);
}

// Handlers run last to first, so this one comes after the GPU runtime's and ferroceed's.
static void clean_up_late(void) {
  atexit(clean_up);
  leave_everything();
}

static void start_anew(void) {
  Ceed late;
  if (CeedInit(resource, &late) || CeedDestroy(&late)) _exit(3);
}

// By then the thread's own storage is gone, though the GPU runtime is not.
static void start_at_exit(void) {
  leave_everything();
  atexit(start_anew);
}

int main(int argc, char **argv) {
  if (argc != 2) die("usage: %s RESOURCE", argv[0]);
  resource = argv[1];
  test_in_child("exit with live objects", leave_everything);
  test_in_child("destroy them in an exit handler", clean_up_late);
  test_in_child("make a Ceed in an exit handler", start_at_exit);
  return test_exit_status();
}
