// Preloaded and linked with the real NVRTC, this spoils ferroceed's kernels and no others.
#include <dlfcn.h>
#include <string.h>

int nvrtcCreateProgram(void **program, const char *text, const char *name, int num_headers,
                       const char **headers, const char **header_names) {
  __typeof__(nvrtcCreateProgram) *real = dlsym(RTLD_NEXT, "nvrtcCreateProgram");
  if (strstr(text, "FERROCEED_ENTRY")) text = "#error refused for a test\n";
  return real(program, text, name, num_headers, headers, header_names);
}
