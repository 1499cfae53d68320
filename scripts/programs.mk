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

# CUDA

ifndef CUDA_DIR
  CUDA_DIR := $(patsubst %/bin/nvcc,%,$(firstword \
    $(realpath $(shell command -v nvcc)) $(wildcard /usr/local/cuda/bin/nvcc)))
endif
first_file = $(firstword $(wildcard $1))
CUDA_TARGET := $(if $(CUDA_DIR),$(patsubst %/include/cuda_runtime.h,%,$(call first_file, \
  $(addsuffix /include/cuda_runtime.h,$(abspath $(CUDA_DIR)) $(abspath $(CUDA_DIR))/targets/*))))
CUDA_LIB_DIR := $(dir $(call first_file, \
  $(foreach lib,lib64 lib lib/*-linux-gnu,$(CUDA_TARGET)/$(lib)/libcudart.so)))
NVCC := $(abspath $(call first_file,$(CUDA_DIR)/bin/nvcc $(CUDA_DIR)/../../bin/nvcc))
CUDA_FLAGS := -DWITH_CUDA -isystem $(CUDA_TARGET)/include
CUDA_LIBS := -L$(CUDA_LIB_DIR) -Wl,-rpath,$(CUDA_LIB_DIR) -lcudart -lcublas

# The GPU: NVIDIA's, unless hip.mk finds AMD's

HAS_NVIDIA := $(shell nvidia-smi -L 2>/dev/null | grep -q '^GPU' && echo 1)
TOOLKIT := $(CUDA_TARGET)
GPU_COMPILER := $(NVCC)
GPU_LIBRARY := libcuda.so
GPU_FLAGS := $(CUDA_FLAGS)
GPU_LIBS := $(CUDA_LIBS)
VENDOR_TESTS := gpu/context
include tests-c/hip/hip.mk
HAS_GPU ?= $(HAS_NVIDIA)

# libCEED

ifdef CEED_DIR
  HOST := $(abspath $(CEED_DIR))
  $(if $(wildcard $(HOST)/lib/libceed.so),,$(error CEED_DIR has no lib/libceed.so))
  HOST_HAS_GPU := $(shell grep -qF $(GPU_LIBRARY) $(HOST)/lib/libceed.so && echo 1)
else
  HOST_HAS_GPU := $(and $(filter 1,$(HAS_GPU)),$(TOOLKIT),$(GPU_COMPILER))
  HOST := $(abspath $(BUILD))/libceed-$(PRECISION)-$(if $(HOST_HAS_GPU),$(GPU_VENDOR),cpu)
endif
SINGLE_HOST := $(abspath $(BUILD))/libceed-f32-cpu
USE_GPU := $(and $(filter 1,$(HAS_GPU)),$(HOST_HAS_GPU))
USE_TOOLKIT := $(and $(USE_GPU),$(TOOLKIT))
NO_GPU_REASON := $(if $(filter 1,$(HAS_GPU)),libCEED has no /gpu/$(GPU_VENDOR) backends,no GPU was found)

SOURCES := $(or $(CEED_SRC),$(BUILD)/libceed-src)
$(BUILD)/libceed-src/Makefile:
	CARGO=$(CARGO) scripts/fetch-libceed.sh $(@D)

# libCEED adds -fPIC only for compilers whose names it knows, and CC=cc is not one.
BUILD_LIBCEED = scripts/build-libceed.sh $(SOURCES) $(@D:/lib=) $* OPT='-O2 -fPIC'

$(abspath $(BUILD))/libceed-%-cpu/lib/libceed.so: | $(SOURCES)/Makefile
	+@$(BUILD_LIBCEED) CUDA_DIR= ROCM_DIR=

$(abspath $(BUILD))/libceed-%-cuda/lib/libceed.so: | $(SOURCES)/Makefile
	+@$(BUILD_LIBCEED) \
	  CUDA_DIR=$(CUDA_TARGET) NVCC=$(NVCC) CUDA_ARCH=$(or $(CUDA_ARCH),native) ROCM_DIR=

$(abspath $(BUILD))/libceed-%-hip/lib/libceed.so: | $(SOURCES)/Makefile
	+@$(BUILD_LIBCEED) CUDA_DIR= ROCM_DIR=$(TOOLKIT)

# C programs

STRICT := -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -Iinclude -Itests-c
SUPPORT := $(wildcard tests-c/support/*.c)
BENCH := $(wildcard bench/*.c)

# $(call variant,FOLDER,LIBCEED,FLAGS,LIBS) builds any program under $(BUILD)/FOLDER.
# Sources are named by absolute path because libCEED finds a QFunction's text through __FILE__.
define variant
$1_COMPILE := $(CC) $(STRICT) $(CFLAGS) -isystem $2/include $3
$1_LIBS := $(LDFLAGS) -L$2/lib -Wl,-rpath,$2/lib,--allow-shlib-undefined -lceed $4 -pthread -ldl -lm

$(BUILD)/$1/flags: FORCE
	@mkdir -p $$(@D)
	@echo '$$($1_COMPILE) $$($1_LIBS)' | cmp -s - $$@ || echo '$$($1_COMPILE) $$($1_LIBS)' >$$@

$(BUILD)/$1/%.o: %.c $(BUILD)/$1/flags $2/lib/libceed.so
	@mkdir -p $$(@D)
	@$$($1_COMPILE) -MMD -MP -c $$(abspath $$<) -o $$@

$(BUILD)/$1/support.a: $(SUPPORT:%.c=$(BUILD)/$1/%.o)
	@rm -f $$@ && $(AR) rcs $$@ $$^

$(BUILD)/$1/examples/%.bin: $(BUILD)/$1/examples/%.o
	@$$($1_COMPILE) $$^ $$($1_LIBS) -o $$@

$(BUILD)/$1/tests-c/%.bin: $(BUILD)/$1/tests-c/%.o $(BUILD)/$1/support.a
	@$$($1_COMPILE) $$^ $$($1_LIBS) -o $$@

$(BUILD)/$1/bench-startup.bin: $(BUILD)/$1/bench/startup/main.o $(BUILD)/$1/support.a
	@$$($1_COMPILE) $$^ $$($1_LIBS) -o $$@

$(BUILD)/$1/bench.bin: $(BENCH:%.c=$(BUILD)/$1/%.o) $(BUILD)/$1/support.a
	@$$($1_COMPILE) $$^ $$($1_LIBS) -o $$@

-include $(wildcard $(BUILD)/$1/*/*.d $(BUILD)/$1/*/*/*.d)
endef

$(eval $(call variant,main,$(HOST),$(if $(USE_TOOLKIT),$(GPU_FLAGS)),$(if $(USE_TOOLKIT),$$(GPU_LIBS))))
$(eval $(call variant,asan,$(HOST),-fsanitize=address))
$(eval $(call variant,single,$(SINGLE_HOST)))
$(eval $(call variant,cuda-lint,$(HOST),$(CUDA_FLAGS)))

# Commands

EMULATOR := /cpu/self/ferroceed
BEST_RESOURCE := $(if $(USE_GPU),/gpu/$(GPU_VENDOR)/shared,$(EMULATOR))
BENCH_STARTUP := $(BUILD)/main/bench-startup.bin
ANNOUNCE := echo "Running on $(if $(USE_GPU),the GPU,the CPU emulator: $(NO_GPU_REASON))."

include tests-c/checks.mk

demo:
	@$(MAKE) $(PARALLEL) -s $(LIBRARY) $(BUILD)/main/examples/poisson.bin
	@$(ANNOUNCE)
	$(PRELOAD) $(BUILD)/main/examples/poisson.bin $(BEST_RESOURCE)

test:
	$(CARGO) test --release
	@$(MAKE) test-c

bench:
	@$(MAKE) $(PARALLEL) -s $(LIBRARY) $(BUILD)/main/bench.bin
	@$(ANNOUNCE)
	@scripts/run-bench.sh $(BUILD)/main/bench.bin $(LIBRARY) $(BEST_RESOURCE) $(BUILD)/bench $(BENCH_ARGS)

bench-startup:
	@$(MAKE) $(PARALLEL) -s $(LIBRARY) $(BENCH_STARTUP)
	@$(ANNOUNCE)
	@bench/startup/run.sh $(BENCH_STARTUP) $(LIBRARY) $(BEST_RESOURCE) $(BUILD)/bench-startup $(SHAPES)

PORTABLE_C := $(wildcard tests-c/*.c examples/*.c bench/startup/*.c) \
  $(wildcard $(patsubst %,tests-c/%/*.c,cache loading package stand_in_cuda)) tests-c/abi_1_0/contract.c $(SUPPORT) $(BENCH)
CUDA_C := $(wildcard tests-c/gpu/*.c) $(shell grep -l support/device.h $(PORTABLE_C)) tests-c/support/device.c

lint-c:
	shellcheck -x $(wildcard .ci/*) $$(find $(filter-out build/ target/ $(BUILD)/,$(wildcard */)) -name '*.sh')
	@$(MAKE) $(PARALLEL) -s $(PORTABLE_C:%.c=$(BUILD)/main/%.o) \
	  $(if $(CUDA_TARGET),$(CUDA_C:%.c=$(BUILD)/cuda-lint/%.o))
	@echo "$(if $(CUDA_TARGET),Every C file compiles cleanly,SKIP: GPU-only C code: no CUDA headers)."
