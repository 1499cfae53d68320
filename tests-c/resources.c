// Preloaded, our resources look exactly like the stock ones, and no other resource changes.
#include "support/check_apply.h"
#include "support/check_operator.h"
#include "support/harness.h"

#include <ceed/backend.h>
#include <string.h>

typedef struct {
  const char *name, *delegate;
  bool deterministic;
  CeedMemType mem_type;
} Identity;

static const Identity identities[] = {
    {GPU_PREFIX "/shared", GPU_PREFIX "/ref", true, CEED_MEM_DEVICE},
    {GPU_PREFIX "/magma", GPU_PREFIX "/ref", false, CEED_MEM_DEVICE},
    {GPU_PREFIX "/magma/det", GPU_PREFIX "/magma", true, CEED_MEM_DEVICE},
    {"/cpu/self/ferroceed", "/cpu/self/ref/serial", true, CEED_MEM_HOST},
};

static Identity identity_of(const char *resource) {
  const size_t length = strcspn(resource, ":");
  for (size_t i = 0; i < COUNT(identities); i++)
    if (strlen(identities[i].name) == length && !strncmp(identities[i].name, resource, length))
      return identities[i];
  die("%s is not one of ferroceed's resources", resource);
}

static void expect_name(Ceed ceed, const char *expected) {
  const char *name = "absent";
  if (ceed) MUST(CeedGetResource(ceed, &name));
  expect(!strcmp(name, expected), "the resource is %s, expected %s", name, expected);
}

static void test(Ceed ceed) {
  const Identity identity = identity_of(test_resource());

  test_case("reports its name");
  expect_name(ceed, identity.name);

  test_case("delegates to %s", identity.delegate);
  Ceed delegate;
  MUST(CeedGetDelegate(ceed, &delegate));
  expect_name(delegate, identity.delegate);
  if (HOST_AFTER_0_12) MUST(CeedDestroy(&delegate));

  test_case("has stock's deterministic flag and memory type");
  bool deterministic;
  CeedMemType mem_type;
  MUST(CeedIsDeterministic(ceed, &deterministic));
  MUST(CeedGetPreferredMemType(ceed, &mem_type));
  expect(deterministic == identity.deterministic, "the flag is %d", deterministic);
  expect(mem_type == identity.mem_type, "it prefers %s memory", CeedMemTypes[mem_type]);

  test_case("is served by ferroceed");
  check_served(ceed);

  test_case("leaves /cpu/self to stock");
  Ceed cpu = ceed_open("/cpu/self");
  expect(check_operator(cpu, cpu, hex_diffusion).launches == 0, "ferroceed answered");
  MUST(CeedDestroy(&cpu));

  if (resource_is_gpu(identity.name)) {
    test_case("leaves " GPU_PREFIX " to gen");
    Ceed gpu = ceed_open(GPU_PREFIX);
    expect_name(gpu, GPU_PREFIX "/gen");
    MUST(CeedDestroy(&gpu));
  }
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
