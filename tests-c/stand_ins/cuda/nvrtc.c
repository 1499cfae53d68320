// An NVRTC whose code is one zero byte. With NVRTC_FAILS set, it compiles nothing.
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define GIVE(place, value) (*(place) = (value), 0)

int nvrtcVersion(int *major, int *minor) { return GIVE(major, 0) + GIVE(minor, 0); }
const char *nvrtcGetErrorString(int error) { return "stand-in error"; }
int nvrtcGetNumSupportedArchs(int *count) { return GIVE(count, 1); }
int nvrtcGetSupportedArchs(int *list) { return GIVE(list, 90); }

int nvrtcCreateProgram(void **program, const char *text, const char *name, int num_headers,
                       const char **headers, const char **header_names) {
  return GIVE(program, program);
}
int nvrtcDestroyProgram(void **program) { return GIVE(program, NULL); }
int nvrtcCompileProgram(void *program, int num_options, const char **options) {
  return getenv("NVRTC_FAILS") != NULL;
}

int nvrtcGetProgramLogSize(void *program, size_t *size) { return GIVE(size, 1); }
int nvrtcGetProgramLog(void *program, char *log) { return GIVE(log, 0); }
int nvrtcGetCUBINSize(void *program, size_t *size) { return GIVE(size, 1); }
int nvrtcGetCUBIN(void *program, char *code) { return GIVE(code, 0); }
int nvrtcGetPTXSize(void *program, size_t *size) { return GIVE(size, 1); }
int nvrtcGetPTX(void *program, char *code) { return GIVE(code, 0); }
