// A hipRTC that compiles for the CPU, with the system's C++ compiler and builtins.h.
#include "machine.h"

#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct _hiprtcProgram {
  char folder[sizeof P_tmpdir "/hiprtc-stand-in-XXXXXX"];
};

static FILE *open_file(hiprtcProgram program, const char *name, const char *mode) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", program->folder, name);
  for (char *slash = &path[strlen(program->folder)]; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
  }
  FILE *file = fopen(path, mode);
  if (!file) abort();
  return file;
}

static void write_file(hiprtcProgram program, const char *name, const char *text) {
  FILE *file = open_file(program, name, "w");
  fputs(text, file);
  fclose(file);
}

// Gives the size, and the contents if there is a place for them.
static size_t read_file(hiprtcProgram program, const char *name, char *contents) {
  FILE *file = open_file(program, name, "r");
  fseek(file, 0, SEEK_END);
  const size_t size = ftell(file);
  rewind(file);
  if (contents && fread(contents, 1, size, file) != size) abort();
  fclose(file);
  return size;
}

__attribute__((format(printf, 1, 2))) static int run(const char *format, ...) {
  char command[2048];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(command, sizeof command, format, arguments);
  va_end(arguments);
  return system(command);
}

const char *hiprtcGetErrorString(hiprtcResult result) {
  return result == HIPRTC_ERROR_COMPILATION ? "HIPRTC_ERROR_COMPILATION"
                                            : "refused by the stand-in";
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *text, const char *name,
                                 int num_headers, const char **headers, const char **header_names) {
  if (!*text || !*name || !(*program = malloc(sizeof **program))) return HIPRTC_ERROR_INVALID_INPUT;
  if (!mkdtemp(strcpy((*program)->folder, P_tmpdir "/hiprtc-stand-in-XXXXXX"))) abort();
  write_file(*program, "main.cpp", stand_in_has_fault("compile") ? "#error a fault\n" : text);
  for (int i = 0; i < num_headers; i++) write_file(*program, header_names[i], headers[i]);
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program) {
  run("rm -r %s", (*program)->folder);
  free(*program);
  return HIPRTC_SUCCESS;
}

// The compiler splits its file of options at spaces, and reads quotes.
static void write_option(FILE *file, const char *option) {
  for (; *option; option++) fprintf(file, "\\%c", *option);
  fputc('\n', file);
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int num_options, const char **options) {
  char target[64] = "";
  FILE *file = open_file(program, "options", "w");
  for (int i = 0; i < num_options; i++)
    if (sscanf(options[i], "--offload-arch=%63s", target) != 1 &&
        strcmp(options[i], "-default-device") && strcmp(options[i], "-munsafe-fp-atomics"))
      write_option(file, options[i]);
  fprintf(file, "'-DSTAND_IN_TARGET=\"%s\"' -D__%.*s__\n", target, (int)strcspn(target, ":"),
          target);
  fprintf(file, "-DSTAND_IN_ROCM_MAJOR=%d\n", HIP_VERSION_MAJOR);
  fclose(file);
  return run("cd %s && c++ -O1 -pipe -shared -fPIC -nostdlib -fno-exceptions "
             "-fno-threadsafe-statics "
             "-fno-gnu-unique -Wl,-Bsymbolic -w -I. -include '%s' @options main.cpp -o code -lm "
             ">log "
             "2>&1",
             program->folder, BUILTINS_HEADER)
             ? HIPRTC_ERROR_COMPILATION
             : HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size) {
  return *size = read_file(program, "log", NULL), HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log) {
  return read_file(program, "log", log), HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size) {
  return *size = sizeof *size + read_file(program, "code", NULL), HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code) {
  const size_t size = read_file(program, "code", code + sizeof size);
  return memcpy(code, &size, sizeof size), HIPRTC_SUCCESS;
}
