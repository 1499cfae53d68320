// A program may give a QFunction a GPU kernel of its own, which stock then runs in place of the
// source.
#include "model/check.h"

#include <dlfcn.h>

static void *find(const char *name) {
  void *function = dlsym(RTLD_DEFAULT, name);
  if (!function) die("%s", dlerror());
  return function;
}

#ifdef WITH_HIP

// The stand-in's ref takes note of a kernel, and never launches it.
static bool set_kernel(CeedQFunction qfunction) {
  static char kernel;
  int (*set)(CeedQFunction, void *) = find("CeedQFunctionSetHIPUserFunction");
  return dlsym(RTLD_DEFAULT, "stand_in_count_held") && !set(qfunction, &kernel);
}

#else

// It takes the context, the number of points and 32 pointers, and does nothing.
static const char ptx[] = ".version 6.3\n.target sm_50\n.address_size 64\n"
                          ".visible .entry own(.param .u64 context, .param .u32 count,\n"
                          "                    .param .align 8 .b8 fields[256]) { ret; }\n";

static bool set_kernel(CeedQFunction qfunction) {
  int (*load)(void **, const void *) = find("cuModuleLoadData");
  int (*get)(void **, void *, const char *) = find("cuModuleGetFunction");
  int (*set)(CeedQFunction, void *) = find("CeedQFunctionSetCUDAUserFunction");
  void *module, *kernel;
  MUST(load(&module, ptx));
  MUST(get(&kernel, module, "own"));
  return !set(qfunction, kernel);
}

#endif

static void set_before(Problem *problem) {
  int fused;
  if (!needs(set_kernel(problem->parts[0].function->handle), "it has no kernel for AMD's GPUs"))
    return;
  expect_success(problem->ceed, problem_run(problem, APPLY, &fused));
  expect_fused(fused, 0);
}

static void set_after(Problem *problem) {
  if (check_call(problem, APPLY)) set_before(problem);
}

static void test(Ceed ceed) {
  run_case(ceed, CORE, "the program's own kernel", &small_tensor, set_before);
  run_case(ceed, CORE, "the program's own kernel, after a fused apply", &small_tensor, set_after);
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
