# The libCEED that programs are built against: CEED_DIR, or one that is built here.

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
