# On a machine with ROCm and an AMD GPU, points the tests, the demo and the benchmark at /gpu/hip.

ifndef ROCM_DIR
  ROCM_DIR := $(or $(ROCM_PATH),$(patsubst %/bin/hipcc,%,$(realpath $(shell command -v hipcc))),/opt/rocm)
endif
ROCM_TOOLKIT := $(if $(wildcard $(ROCM_DIR)/include/hip/hip_runtime_api.h),$(abspath $(ROCM_DIR)))
HAS_HIPBLAS := $(and $(ROCM_TOOLKIT),$(wildcard $(ROCM_TOOLKIT)/include/hipblas/hipblas.h))
HIP_FLAGS := -DWITH_HIP -D__HIP_PLATFORM_AMD__ $(if $(HAS_HIPBLAS),-DWITH_HIPBLAS) \
  $(addprefix -isystem ,$(filter-out /usr/include,$(ROCM_TOOLKIT)/include))

# The kernel's driver lists CPUs too, with no SIMDs.
HAS_AMD := $(shell test -w /dev/kfd && \
  grep -qs '^simd_count [1-9]' /sys/class/kfd/kfd/topology/nodes/*/properties && echo 1)
GPU_VENDOR ?= $(if $(HAS_NVIDIA),cuda,$(if $(and $(HAS_AMD),$(ROCM_TOOLKIT)),hip,cuda))
$(if $(filter cuda hip,$(GPU_VENDOR)),,$(error GPU_VENDOR is "$(GPU_VENDOR)", not cuda or hip))

ifeq ($(GPU_VENDOR),hip)
  $(if $(ROCM_TOOLKIT),,$(error ROCM_DIR=$(ROCM_DIR) has no include/hip/hip_runtime_api.h))
  HAS_GPU ?= $(HAS_AMD)
  TOOLKIT := $(ROCM_TOOLKIT)
  GPU_COMPILER := $(wildcard $(TOOLKIT)/bin/hipcc)
  GPU_LIBRARY := libamdhip64.so
  GPU_FLAGS := $(HIP_FLAGS)
  GPU_LIBS := -L$(TOOLKIT)/lib -Wl,-rpath,$(TOOLKIT)/lib -lamdhip64 $(if $(HAS_HIPBLAS),-lhipblas)
  VENDOR_TESTS := hip/current_device hip/faults hip/gen_layout
endif
