#include "host.h"

#include "support/harness.h"

#include <dlfcn.h>

static void *either(const char *new_name, const char *old_name) {
  void *function = dlsym(RTLD_DEFAULT, new_name);
  if (!function) function = dlsym(RTLD_DEFAULT, old_name);
  if (!function) die("libCEED has neither %s nor %s", new_name, old_name);
  return function;
}

CeedOperator composite_create(Ceed ceed) {
  int (*create)(Ceed, CeedOperator *) =
      either("CeedOperatorCreateComposite", "CeedCompositeOperatorCreate");
  CeedOperator composite;
  MUST(create(ceed, &composite));
  return composite;
}

void composite_add(CeedOperator composite, CeedOperator part) {
  int (*add)(CeedOperator, CeedOperator) =
      either("CeedOperatorCompositeAddSub", "CeedCompositeOperatorAddSub");
  MUST(add(composite, part));
}

// 0.12 declares a pointer to the array, and the main branch the array.
void backend_strides(CeedElemRestriction restriction, CeedInt strides[3]) {
  MUST(CeedElemRestrictionGetELayout(restriction, (void *)strides));
}
