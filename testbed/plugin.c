#include "plugin.h"

#include <dlfcn.h>

static void *library = RTLD_DEFAULT;

void plugin_open(const char *path) {
  library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) die("%s", dlerror());
}

void *plugin_symbol(const char *name) { return dlsym(library, name); }

static uint64_t read_counter(const char *name) {
  uint64_t (*counter)(void) = plugin_symbol(name);
  return counter ? counter() : 0;
}

uint64_t plugin_launches(void) { return read_counter("FerroceedGetLaunchCount"); }

uint64_t plugin_compiles(void) { return read_counter("FerroceedGetCompileCount"); }

uint64_t plugin_fused_applies(void) { return read_counter("FerroceedGetFusedApplyCount"); }
