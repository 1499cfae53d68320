# Libraries that tests put in place of others. tests-c/stand_ins/hip has its own script.

BUILD_SHIM = mkdir -p $(@D) && $(CC) $(STRICT) $(CFLAGS) -shared -fPIC -Wl,-soname,$(@F) -o $@ $< -ldl
SHIMS := $(abspath $(BUILD))/shims
$(SHIMS)/faults.so: tests-c/cache/faults.c
	@$(BUILD_SHIM)
# Named so that ferroceed takes it for NVRTC, and finds the rest in the one that libCEED uses.
$(SHIMS)/libnvrtc.so.refusing: tests-c/stand_ins/cuda/refusing_nvrtc.c $(BUILD)/main/flags $(HOST)/lib/libceed.so
	@$(BUILD_SHIM) -Wl,--no-as-needed $$(ldd $(HOST)/lib/libceed.so | awk '/libnvrtc\.so/ { print $$3 }')

# The stand-in CUDA driver and NVRTC, and the prefix that makes a program find them first.

STAND_IN_CUDA := $(abspath $(BUILD))/stand-in-cuda
STAND_IN_CUDA_FILES := $(STAND_IN_CUDA)/libcuda.so.1 $(STAND_IN_CUDA)/libnvrtc.so.0
WITH_STAND_IN_CUDA := $(PRELOAD):$(STAND_IN_CUDA)/libnvrtc.so.0 FERROCEED_CACHE_DIR=off \
  LD_LIBRARY_PATH=$(STAND_IN_CUDA)$(if $(LD_LIBRARY_PATH),:$(LD_LIBRARY_PATH))

$(STAND_IN_CUDA)/libcuda.so.1: $(addprefix tests-c/stand_ins/cuda/,driver.c state.h)
	@$(BUILD_SHIM) && ln -sf libcuda.so.1 $(@D)/libcuda.so

$(STAND_IN_CUDA)/libnvrtc.so.0: tests-c/stand_ins/cuda/nvrtc.c
	@$(BUILD_SHIM)
