// Opens each file privately. A module is run; a libCEED is asked for the emulator.
// With CLOSE set, it is only closed again. Usage: open_each FILE...
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static int has_run;

static int own_backend(const char *resource, void *ceed) {
  (void)resource, (void)ceed;
  has_run = 1;
  return 0;
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    void *file = dlopen(argv[i], RTLD_LAZY | RTLD_LOCAL), *ceed = NULL;
    if (!file) return fprintf(stderr, "%s\n", dlerror()), 1;
    void (*run)(void) = dlsym(file, "run");
    int (*init)(const char *, void **) = dlsym(file, "CeedInit");
    int (*add)(const char *, int (*)(const char *, void *), unsigned) = dlsym(file, "CeedRegister");
    if (getenv("CLOSE")) {
      dlclose(file);
    } else if (run) {
      run();
    } else {
      has_run = 0;
      add("/cpu/self/ferroceed", own_backend, 2000);
      if (init("/cpu/self/ref/blocked", &ceed) || init("/cpu/self/ferroceed", &ceed)) return 1;
      printf("%s ", has_run ? "stock" : "ferroceed");
    }
  }
  return 0;
}
