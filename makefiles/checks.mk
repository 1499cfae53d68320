# The jobs of `make test-c`. Each runs one program and leaves a log in $(RESULTS).
#
# RESOURCES  run on these only; the sanitizer and single-precision jobs need an emulator among them
# CHECKS     run only the jobs whose names match these make patterns, such as gpu-dense%
# RUNNER     a prefix for the programs that launch kernels, such as compute-sanitizer
# HUGE       1 or 0: whether to run the cases that take 17 GB of GPU memory (0 with a RUNNER)
# VALGRIND   the valgrind to check a few programs with; without it, those jobs are skipped
# TEST_ARGS  options for the kernel tests; --core keeps one shape for each kind of kernel

RESULTS := $(BUILD)/results
CHECKS ?= %
HUGE ?= $(if $(RUNNER),0,1)

ifndef RESOURCES
  RESOURCES := $(EMULATOR) $(EMULATOR):order=reverse $(EMULATOR):order=shuffle \
    $(if $(USE_GPU),$(addprefix /gpu/$(GPU_VENDOR)/,shared magma magma/det))
  OLDER_MODELS := $(EMULATOR):order=shuffle:model=sm_80 $(EMULATOR):order=reverse:model=sm_70
endif
ON_GPU := $(filter /gpu/%,$(RESOURCES))
ON_CPU := $(filter-out /gpu/%,$(RESOURCES))

# $(call job,NAME,PREREQUISITES,COMMAND)
define job_rule
JOBS += $1
$(RESULTS)/$1.log: $2 $(LIBRARY)
	@scripts/run-check.sh $$@ env $3
endef
job = $(eval $(call job_rule,$(strip $1),$2,$(strip $3)))

# $(call skip,NAME,REASON)
skip = $(call job,$1,,echo 'SKIP: $(strip $1): $(strip $2)')

# $(call program,NAME,VARIANT,SOURCE,PREFIX,ARGUMENTS)
program = $(call job,$1,$(BUILD)/$2/$3.bin,$4 $(BUILD)/$2/$3.bin $5)

# A process compiles a kernel once for all its resources, so the work is split by shape.
# $(call sharded,GROUP,VARIANT,TEST,PREFIX,ARGUMENTS)
sharded = $(foreach i,0 1 2 3, \
  $(call program,$1-$3-$i,$2,tests-c/$3,$4,--shard $i/4 $(TEST_ARGS) $5))

# $(call both_paths,NAME,SOURCE,PREFIX,ARGUMENTS) runs a program fused, and then unfused.
both_paths = $(call program,$1,main,$2,$3,$4) \
  $(call program,$1-unfused,main,$2,FERROCEED_OPERATORS=off $3,$4)

# Programs of tests-c that apply whole operators. Each runs on every resource.
OPERATOR_TESTS := operators palace

# $(call suite,GROUP,RESOURCES,MORE RESOURCES FOR DENSE BASES)
suite = \
  $(call sharded,$1,main,dense,$(PRELOAD) $(RUNNER),$2 $3) \
  $(foreach test,tensor points,$(call sharded,$1,main,$(test),$(PRELOAD) $(RUNNER),$2)) \
  $(foreach test,$(OPERATOR_TESTS),$(call both_paths,$1-$(test),tests-c/$(test),$(PRELOAD) $(RUNNER),$2)) \
  $(foreach test,worked_cases bad_input lifetime limits extremes, \
    $(call program,$1-$(test),main,tests-c/$(test),$(PRELOAD) $(RUNNER),$2)) \
  $(foreach example,poisson curl_curl, \
    $(call both_paths,$1-$(example),examples/$(example),$(PRELOAD) tests-c/example_path.sh $(RUNNER),$(firstword $2))) \
  $(call program,$1-particles,main,examples/particles,$(PRELOAD) tests-c/example_path.sh --any-path $(RUNNER),$(firstword $2)) \
  $(call program,$1-kernel_reuse,main,tests-c/kernel_reuse,$(PRELOAD) FERROCEED_CACHE_DIR=off $(RUNNER),$2) \
  $(call program,$1-threads,main,tests-c/threads,$(PRELOAD) FERROCEED_CACHE_DIR=off,$(firstword $2)) \
  $(call program,$1-exit,main,tests-c/exit,$(PRELOAD),$(firstword $2)) \
  $(call program,$1-resources,main,tests-c/resources,$(PRELOAD),$2) \
  $(call program,$1-registration,main,tests-c/registration,FERROCEED_LIB=$(LIBRARY),$(firstword $2))

# $(call core,VARIANT,PREFIX,TESTS)
core = $(foreach test,$3, \
  $(call program,$1-$(test),$1,tests-c/$(test),$(PRELOAD) $2,--core $(lastword $(ON_CPU))))

# $(call under_valgrind,VARIANT,TESTS)
under_valgrind = $(if $(VALGRIND),$(foreach test,$2, \
  $(call program,valgrind-$1-$(test),$1,tests-c/$(test),$(PRELOAD) $(VALGRIND) $(VALGRIND_FLAGS), \
    $(firstword $(ON_CPU)))),$(call skip,valgrind-$1,VALGRIND is not set))
VALGRIND_FLAGS := --quiet --error-exitcode=3 --leak-check=full --errors-for-leak-kinds=definite \
  --show-leak-kinds=definite

include makefiles/stand_ins.mk
include makefiles/loading.mk

ifneq ($(ON_GPU),)
  $(call suite,gpu,$(ON_GPU))
  $(call both_paths,gpu-gen,tests-c/gpu/gen,$(PRELOAD) $(RUNNER),$(ON_GPU))
  ifeq ($(if $(USE_TOOLKIT),$(GPU_VENDOR)),cuda)
    $(call both_paths,gpu-own_context,tests-c/gpu/own_context,$(PRELOAD) $(RUNNER),$(firstword $(ON_GPU)))
    $(call program,gpu-memory,main,tests-c/memory,$(PRELOAD),$(firstword $(ON_GPU)))
    $(call program,gpu-fallback,main,tests-c/gpu/fallback, \
      $(PRELOAD):$(SHIMS)/libnvrtc.so.refusing FERROCEED_CACHE_DIR=off,$(ON_GPU))
    $(RESULTS)/gpu-fallback.log: $(SHIMS)/libnvrtc.so.refusing
  else
    $(foreach test,own_context memory fallback,$(call skip,gpu-$(test),it needs the CUDA toolkit))
  endif
  ifneq ($(USE_TOOLKIT),)
    $(foreach test,$(VENDOR_TESTS), \
      $(call program,gpu-$(notdir $(test)),main,tests-c/$(test),$(PRELOAD) $(RUNNER),$(ON_GPU)))
    $(call program,gpu-device_id,main,tests-c/gpu/device_id,$(PRELOAD),$(ON_GPU))
    ifeq ($(HUGE),1)
      $(call program,gpu-huge,main,tests-c/gpu/huge,$(PRELOAD) $(RUNNER),$(firstword $(ON_GPU)))
    else
      $(call skip,gpu-huge,HUGE is 0)
    endif
  else
    $(foreach test,context device_id huge,$(call skip,gpu-$(test),no GPU toolkit was found))
  endif
else
  $(foreach name,shared magma magma-det, \
    $(call skip,gpu-$(name),$(if $(USE_GPU),not in RESOURCES,$(NO_GPU_REASON))))
endif

HAS_ASAN := $(wildcard $(shell $(CC) -print-file-name=libasan.so))
ASAN_SETTINGS := ASAN_OPTIONS=verify_asan_link_order=0
HAS_SINGLE := $(if $(CEED_DIR),$(CEED_SRC),fetched)

include makefiles/operators.mk
include makefiles/palace.mk

SERVED := $(BUILD)/main/tests-c/loading/served.bin
WHO_ANSWERS := $(BUILD)/main/tests-c/loading/who_answers.bin
SMALL_SHAPE := 2,2,3

ifneq ($(ON_CPU),)
  ifneq ($(HAS_ASAN),)
    $(call core,asan,$(ASAN_SETTINGS),dense tensor points lifetime)
  else
    $(call skip,asan,the compiler has no AddressSanitizer)
  endif
  ifneq ($(HAS_SINGLE),)
    $(call core,single,,dense tensor points operators extremes)
  else
    $(call skip,single,with CEED_DIR it needs CEED_SRC)
  endif
  $(call suite,emulator,$(ON_CPU),$(OLDER_MODELS))
  include makefiles/hazards.mk
  $(call program,emulator-memory,main,tests-c/memory,$(PRELOAD),$(firstword $(ON_CPU)))
  $(call under_valgrind,main,lifetime bad_input worked_cases)
  $(call program,stand_in_cuda,main,tests-c/cuda_driver_calls,$(WITH_STAND_IN_CUDA))
  $(RESULTS)/stand_in_cuda.log: $(STAND_IN_CUDA_FILES)
  $(if $(WHEEL_PYTHON), \
    $(call job,wheel-same_answers,,$(WHEEL_PYTHON) tests-c/programs/same_answers.py $(LIBRARY)), \
    $(call skip,wheel-same_answers,WHEEL_PYTHON is not set))
  $(call job,settings,$(SERVED) $(WHO_ANSWERS),tests-c/settings.sh $(LIBRARY) $(SERVED) $(WHO_ANSWERS))
  $(call job,cache,$(SERVED) $(SHIMS)/faults.so,tests-c/cache/processes.sh $(LIBRARY) $(SERVED) $(SHIMS)/faults.so)
  $(call job,emulator-bench-startup,$(BENCH_STARTUP), \
    bench/startup/run.sh $(BENCH_STARTUP) $(LIBRARY) $(firstword $(ON_CPU)) $(RESULTS)/startup $(SMALL_SHAPE))
  $(call job,emulator-bench,$(BUILD)/main/bench.bin,scripts/run-bench.sh $(BUILD)/main/bench.bin \
    $(LIBRARY) $(firstword $(ON_CPU)) $(RESULTS)/bench --shapes bench/smoke.csv)
else
  $(call skip,emulator,not in RESOURCES)
endif

$(call program,without_gpu,main,tests-c/without_gpu,$(PRELOAD))
$(call job,preload_shell,,tests-c/preload_shell.sh $(LIBRARY))

LOGS := $(patsubst %,$(RESULTS)/%.log,$(filter $(CHECKS),$(JOBS)))

# It fills the GPU, so it waits for every other job.
$(RESULTS)/gpu-memory.log: | $(filter-out %/gpu-memory.log,$(LOGS))

test-c:
	$(if $(LOGS),,$(error CHECKS matches none of: $(JOBS)))
	@rm -rf $(RESULTS) && mkdir -p $(RESULTS)
	@$(MAKE) $(PARALLEL) -s $(LOGS)
	@scripts/summarize-checks.sh $(LOGS)
