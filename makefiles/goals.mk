# The Makefile's goals that need a libCEED: the demo, the tests, the benchmarks and the lints.

CORES := $(shell nproc)
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(CORES))

# The library

ifdef FERROCEED_LIB
  LIBRARY := $(abspath $(FERROCEED_LIB))
else
  LIBRARY := $(abspath $(or $(CARGO_TARGET_DIR),target)/release/libferroceed.so)
  $(LIBRARY): all ;
endif
PRELOAD := LD_PRELOAD=$(LIBRARY)

# Nothing run from here fills the user's own cache.
export FERROCEED_CACHE_DIR := $(abspath $(BUILD))/cache

include makefiles/gpu.mk
include makefiles/libceed.mk
include makefiles/programs.mk

# Commands

EMULATOR := /cpu/self/ferroceed
BEST_RESOURCE := $(if $(USE_GPU),/gpu/$(GPU_VENDOR)/shared,$(EMULATOR))
BENCH_STARTUP := $(BUILD)/main/bench-startup.bin
ANNOUNCE := echo "Running on $(if $(USE_GPU),the GPU,the CPU emulator: $(NO_GPU_REASON))."

include makefiles/checks.mk
include makefiles/lint.mk

demo:
	@$(MAKE) $(PARALLEL) -s $(LIBRARY) $(BUILD)/main/examples/poisson.bin
	@$(ANNOUNCE)
	@echo $(PRELOAD) $(BUILD)/main/examples/poisson.bin $(BEST_RESOURCE)
	@$(PRELOAD) tests-c/example_path.sh --any-path $(BUILD)/main/examples/poisson.bin $(BEST_RESOURCE)

test:
	$(CARGO) test --release
	@$(MAKE) test-c

bench:
	@$(MAKE) $(PARALLEL) -s $(LIBRARY) $(BUILD)/main/bench.bin
	@$(ANNOUNCE)
	@scripts/run-bench.sh $(BUILD)/main/bench.bin $(LIBRARY) $(BEST_RESOURCE) $(BUILD)/bench $(BENCH_ARGS)

bench-startup:
	@$(MAKE) $(PARALLEL) -s $(LIBRARY) $(BENCH_STARTUP) $(BUILD)/main/bench.bin
	@$(ANNOUNCE)
	@bench/startup/run.sh $(BENCH_STARTUP) $(LIBRARY) $(BEST_RESOURCE) $(BUILD)/bench-startup $(SHAPES)
	@bench/startup/operators.sh $(BUILD)/main/bench.bin $(LIBRARY) $(BEST_RESOURCE) $(BUILD)/bench-startup $(BENCH_ARGS)
