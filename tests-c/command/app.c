// Starts the resource that it is given, and says so. With MIDDLE, it is a library that does that
// for a program which knows nothing of libCEED; with FRONT, it is that program.
#include <stdio.h>

int start(const char *resource);

#ifndef FRONT
#include <ceed.h>

int start(const char *resource) {
  Ceed ceed;
  if (CeedInit(resource, &ceed) || CeedGetResource(ceed, &resource)) return 1;
  puts(resource);
  return CeedDestroy(&ceed);
}
#endif

#ifndef MIDDLE
int main(int argc, char **argv) { return argc == 2 ? start(argv[1]) : 2; }
#endif
