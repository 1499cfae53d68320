#include "check_batch.h"

#include "harness.h"
#include "testbed/device.h"
#include "testbed/plugin.h"

Buffers buffers_for(Ceed ceed, size_t length) {
  Buffers buffers;
  device_select(ceed);
  if (!buffers_create(&buffers, length, length, length)) die("out of memory");
  return buffers;
}

void expect_we_run(Ceed ceed, const Batch *batch) {
  const uint64_t launches = plugin_launches();
  expect_success(ceed, batch_run(batch));
  expect(plugin_launches() == launches + 1, "ferroceed did not answer");
}

void expect_batch_right(const Batch *batch, CeedInt max_elements) {
  const char *wrong = batch_verify(batch, max_elements);
  expect(!wrong, "%s", wrong ? wrong : "");
}
