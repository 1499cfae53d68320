// Prints who answers each GPU resource, with no need of a GPU: ferroceed, stock, refused or nobody.
// Usage: who_answers [--stand-ins | --register LIBRARY | RESOURCE]...
#include "support/stand_in.h"
#include "testbed/plugin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Only ferroceed objects to this device_id.
static const char *who_answers(const char *resource) {
  char request[128];
  Ceed ceed = NULL;
  const char *message = "";
  snprintf(request, sizeof request, "%s:device_id=x", resource);
  const int status = CeedInit(request, &ceed);
  if (!ceed) return "nobody";
  if (status) CeedGetErrorMessage(ceed, &message);
  const char *answer = strstr(message, "ferroceed: device_id") ? "ferroceed"
                       : strstr(message, "ferroceed: ")        ? "refused"
                                                               : "stock";
  CeedDestroy(&ceed);
  return answer;
}

static void register_all(const char *library) {
  const char *names[] = {"CeedRegister_Cuda_Shared", "CeedRegister_Hip_Shared",
                         "CeedRegister_Magma", "CeedRegister_Magma_Det"};
  plugin_open(library);
  for (size_t i = 0; i < COUNT(names); i++) {
    int (*function)(void) = plugin_symbol(names[i]);
    printf("%s ", function() ? "error" : "ok");
  }
}

int main(int argc, char **argv) {
  setenv("CEED_ERROR_HANDLER", "store", 1);
  for (int i = 1; i < argc; i++) {
    if (!strcmp(argv[i], "--stand-ins")) {
      if (host_has_cuda()) continue;
      register_stand_in_ref();
      register_stand_in_shared();
    } else if (!strcmp(argv[i], "--register") && i + 1 < argc) {
      register_all(argv[++i]);
    } else {
      printf("%s ", who_answers(argv[i]));
    }
  }
  return 0;
}
