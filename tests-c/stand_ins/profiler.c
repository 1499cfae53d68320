// A profiler that prints each range. It is an NVTX injection library, and a ROCTx too.
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

int roctxRangePushA(const char *name) { return printf("[%s", name), 0; }

int roctxRangePop(void) { return puts("]"), 0; }

// As nvtxTypes.h has them.
enum { CALLBACKS = 1, VERSION_INFO = 3, CORE = 1, LAST_MODULE = 6, PUSH_A = 9, POP = 11 };
typedef void (*Function)(void);

typedef struct {
  size_t size;
  int (*module_table)(int module, Function ***table, unsigned *size);
} Callbacks;

typedef struct {
  size_t size;
  uint32_t version, reserved;
  void (*set_tool_version)(uint32_t);
} VersionInfo;

// A real one writes to every slot of every module.
int InitializeInjectionNvtx2(const void *(*export_table)(uint32_t id)) {
  const Callbacks *callbacks = export_table(CALLBACKS);
  const VersionInfo *info = export_table(VERSION_INFO);
  if (callbacks->size != sizeof *callbacks || info->size != sizeof *info || info->version != 3)
    return 0;
  info->set_tool_version(3);

  Function **table;
  unsigned size;
  if (callbacks->module_table(LAST_MODULE + 1, &table, &size)) return 0;
  for (int module = LAST_MODULE; module >= CORE; module--) {
    if (!callbacks->module_table(module, &table, &size) || table[0] || table[size]) return 0;
    for (unsigned i = 1; i < size; i++) *table[i] = NULL;
  }
  *table[PUSH_A] = (Function)roctxRangePushA;
  *table[POP] = (Function)roctxRangePop;
  return 1;
}
