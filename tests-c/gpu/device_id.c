// The device is the one that :device_id names, or else the current one.
#include "support/check_apply.h"
#include "support/harness.h"
#include "testbed/device.h"

#include <stdio.h>

static const char *with_device_id(int device) {
  static char resource[128];
  snprintf(resource, sizeof resource, "%s:device_id=%d", test_resource(), device);
  return resource;
}

// Vectors go to the current device, and a kernel on any other could not reach them.
static void expect_runs_on(const char *resource, int expected) {
  Ceed ceed = ceed_open(resource);
  int device;
  GPU_CALL(GetDevice(&device));
  expect(device == expected, "device %d is current", device);
  check_served(ceed);
  MUST(CeedDestroy(&ceed));
  GPU_CALL(SetDevice(0));
}

static void test(Ceed ceed) {
  int num_devices;
  GPU_CALL(GetDeviceCount(&num_devices));

  test_case("device_id=0");
  expect_runs_on(with_device_id(0), 0);

  test_case("device_id=1, and no suffix while device 1 is current");
  if (num_devices > 1) {
    expect_runs_on(with_device_id(1), 1);
    GPU_CALL(SetDevice(1));
    expect_runs_on(test_resource(), 1);
  } else {
    test_skip("this machine has one GPU");
  }

  test_case("a device_id out of range is named, and harms no other Ceed");
  expect_init_error(with_device_id(num_devices), "device_id");
  check_served(ceed);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
