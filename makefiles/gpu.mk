# Finds the GPU and its toolkit.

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
include makefiles/hip.mk
HAS_GPU ?= $(HAS_NVIDIA)
