# The stand-in CUDA driver and NVRTC, and the prefix that makes a program find them first.

STAND_IN_CUDA := $(abspath $(BUILD))/stand-in-cuda
STAND_IN_CUDA_FILES := $(STAND_IN_CUDA)/libcuda.so.1 $(STAND_IN_CUDA)/libnvrtc.so.0
WITH_STAND_IN_CUDA := $(PRELOAD):$(STAND_IN_CUDA)/libnvrtc.so.0 FERROCEED_CACHE_DIR=off \
  LD_LIBRARY_PATH=$(STAND_IN_CUDA)$(if $(LD_LIBRARY_PATH),:$(LD_LIBRARY_PATH))

$(STAND_IN_CUDA)/libcuda.so.1: $(addprefix tests-c/stand_in_cuda/,driver.c state.h)
	@$(BUILD_SHIM) && ln -sf libcuda.so.1 $(@D)/libcuda.so

$(STAND_IN_CUDA)/libnvrtc.so.0: tests-c/stand_in_cuda/nvrtc.c
	@$(BUILD_SHIM)
