// Asking for a GPU that cannot be had gives an error, never the emulator.
#include "support/harness.h"
#include "support/stand_in.h"
#include "testbed/plugin.h"

#include <stdio.h>

static const char *const cuda_names[] = {"/gpu/cuda/shared", "/gpu/cuda/magma",
                                         "/gpu/cuda/magma/det"};

static void expect_all_refused(const char *suffix, const char *text) {
  for (size_t i = 0; i < COUNT(cuda_names); i++) {
    char resource[96];
    snprintf(resource, sizeof resource, "%s%s", cuda_names[i], suffix);
    expect_init_error(resource, text);
  }
}

static void cpu_only_host(void) {
  if (host_has_cuda()) {
    test_skip("this libCEED has CUDA backends");
    return;
  }
  expect_all_refused("", "not currently compiled");
  expect_init_error("/gpu/cuda", "not currently compiled");
}

static void no_driver(void) {
  if (cuda_driver_works()) {
    test_skip("this machine has a CUDA driver");
    return;
  }
  register_stand_in_ref();
  expect_all_refused("", "CUDA driver");
}

static void malformed_device_id(void) {
  register_stand_in_ref();
  expect_all_refused(":device_id=first", "device_id");
  expect_all_refused(":device_id=", "device_id");
}

int main(void) {
  if (!plugin_symbol("FerroceedGetLaunchCount")) die("libferroceed.so is not preloaded");
  test_in_child("a libCEED without CUDA still refuses the CUDA names", cpu_only_host);
  test_in_child("a missing driver is named", no_driver);
  test_in_child("a malformed device_id is named", malformed_device_id);
  return test_exit_status();
}
