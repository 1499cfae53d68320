// Without a preload: the library is opened with dlopen and registered by hand.
// Usage: FERROCEED_LIB=path registration RESOURCE, which picks the GPU's cases or the emulator's.
#include "support/check_apply.h"
#include "support/check_operator.h"
#include "support/harness.h"
#include "support/stand_in.h"
#include "testbed/plugin.h"

#include <ceed/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *resource, *register_function, *init_function;
} Entry;

static const Entry emulator = {"/cpu/self/ferroceed", "FerroceedRegisterEmulator", NULL};
static const Entry gpu_entries[] = {
#ifdef WITH_HIP
    {"/gpu/hip/shared", "CeedRegister_Hip_Shared", "CeedInit_Hip_shared"},
#else
    {"/gpu/cuda/shared", "CeedRegister_Cuda_Shared", "CeedInit_Cuda_shared"},
#endif
    {GPU_PREFIX "/magma", "CeedRegister_Magma", "CeedInit_Magma"},
    {GPU_PREFIX "/magma/det", "CeedRegister_Magma_Det", "CeedInit_Magma_Det"},
};

// The entry that the next child process tests.
static Entry entry;

static void *find(const char *name) {
  const char *path = getenv("FERROCEED_LIB");
  if (!path) die("FERROCEED_LIB is not set");
  plugin_open(path);
  void *symbol = plugin_symbol(name);
  if (!symbol) die("the library does not export %s", name);
  return symbol;
}

static void call(const char *name) {
  int (*function)(void) = find(name);
  expect_success(NULL, function());
}

static void expect_served(const char *resource) {
  Ceed ceed = ceed_open(resource);
  check_served(ceed);
  MUST(CeedDestroy(&ceed));
}

static void before_first_init(void) {
  call(entry.register_function);
  expect_served(entry.resource);
}

static void after_first_init(void) {
  Ceed first = ceed_open("/cpu/self");
  before_first_init();
  MUST(CeedDestroy(&first));
}

// More calls than libCEED's table has slots.
static void repeatedly(void) {
  for (int i = 0; i < 40; i++) call(entry.register_function);
  expect_served(entry.resource);
  before_first_init();
}

static void under_own_name(void) {
  MUST(CeedRegister("/gpu/mine", find(entry.init_function), 50));
  expect_served("/gpu/mine");
}

// Here gen cannot reach stock shared, and builds its operators on our bases.
static void beneath_gen(void) {
  call(entry.register_function);
  Ceed gen = ceed_open(GPU_PREFIX "/gen");
  Ceed ours = ceed_open(entry.resource);
  check_operator(gen, gen, hex_diffusion);
  check_operator(gen, ours, hex_diffusion);
  MUST(CeedDestroy(&ours));
  MUST(CeedDestroy(&gen));
}

static void own_name_without_driver(void) {
  if (cuda_driver_works() || strcmp(GPU_PREFIX, "/gpu/cuda")) {
    test_skip("this machine has a GPU driver");
    return;
  }
  register_stand_in_ref();
  MUST(CeedRegister("/gpu/mine", find(entry.init_function), 50));
  expect_init_error("/gpu/mine", "CUDA driver");
}

// libCEED 0.12's table has three free slots, and aborts when it overflows.
static void everything_at_once(void) {
  for (size_t i = 0; i < COUNT(gpu_entries); i++) call(gpu_entries[i].register_function);
  call("CeedRegister_Hip_Shared");
  find("CeedInit_Hip_shared");
  Ceed cpu = ceed_open("/cpu/self");
  expect(check_operator(cpu, cpu, hex_diffusion).launches == 0, "ferroceed took over /cpu/self");
  MUST(CeedDestroy(&cpu));
}

static void run(const char *function, const char *circumstance, void (*test)(void)) {
  char name[128];
  snprintf(name, sizeof name, "%s %s", function, circumstance);
  test_in_child(name, test);
}

static void test_register_function(void) {
  run(entry.register_function, "before the first CeedInit", before_first_init);
  run(entry.register_function, "after the first CeedInit", after_first_init);
  run(entry.register_function, "called repeatedly", repeatedly);
}

int main(int argc, char **argv) {
  if (argc != 2) die("usage: FERROCEED_LIB=path %s RESOURCE", argv[0]);
  if (plugin_symbol("FerroceedGetLaunchCount")) die("run this without LD_PRELOAD");
  const bool on_gpu = resource_is_gpu(argv[1]);

  for (size_t i = 0; i < COUNT(gpu_entries); i++) {
    entry = gpu_entries[i];
    if (on_gpu) {
      test_register_function();
      run(entry.init_function, "under the caller's own name", under_own_name);
    } else {
      run(entry.init_function, "reports a missing driver", own_name_without_driver);
    }
  }

  entry = on_gpu ? gpu_entries[0] : emulator;
  if (on_gpu) run(entry.register_function, "leaves gen's answers right", beneath_gen);
  else test_register_function();
  test_in_child("registering everything leaves stock its slots", everything_at_once);
  return test_exit_status();
}
