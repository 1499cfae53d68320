# `make lint-c`: shellcheck, and every C and C++ file outside kernels with warnings as errors.
# Files are found, not listed. Only those that need more than libCEED's public headers are named.

# $(call find_files,TESTS OF FIND)
find_files = $(sort $(shell find .ci $(filter-out build/ target/ kernels/,$(wildcard */)) \
  $(foreach output,$(BUILD) $(CARGO_TARGET_DIR),-path $(output) -prune -o) -type f \( $1 \) -print))
ALL_C := $(call find_files,$(foreach suffix,c cc cpp cxx hpp,-name '*.$(suffix)' -o) -name '*.h')
ALL_SHELL := $(call find_files,-name '*.sh' -o -path '.ci/*' ! -name '*.*')

CUDA_ONLY := $(filter tests-c/gpu/context.c,$(ALL_C))
HIP_ONLY := $(filter tests-c/hip/% tests-c/stand_ins/hip/%,$(ALL_C))
EITHER_GPU := $(filter-out $(CUDA_ONLY),$(filter tests-c/gpu/%,$(ALL_C)))
LAYER_C := $(filter tests-c/abi_1_0/layer.% tests-c/abi_1_0/main_branch.h,$(ALL_C))
PORTABLE_C := $(filter-out $(CUDA_ONLY) $(HIP_ONLY) $(EITHER_GPU) $(LAYER_C),$(ALL_C))

# Portable files that have a branch for a GPU are compiled for each vendor too.
GPU_BRANCHES := $(shell grep -lE 'device\.h|WITH_(CUDA|HIP)' $(PORTABLE_C))
CUDA_C := $(CUDA_ONLY) $(EITHER_GPU) $(GPU_BRANCHES)
HIP_C := $(HIP_ONLY) $(EITHER_GPU) $(GPU_BRANCHES)

# hipRTC's stand-in gets these two from its build script and from its caller.
HIP_STAND_IN_FLAGS := -DBUILTINS_HEADER=__FILE__ -DSTAND_IN_TARGET=__FILE__
$(eval $(call variant,cuda-lint,$(HOST),$(CUDA_FLAGS)))
$(eval $(call variant,hip-lint,$(HOST),$(HIP_FLAGS) $(HIP_STAND_IN_FLAGS)))

# A source is compiled as for the tests, which then reuse its object. A header must stand alone,
# except that libCEED gives its types to a QFunction's.
CXX_HEADERS := %.hpp $(addprefix tests-c/stand_ins/hip/,builtins.h maths.h)
as_cxx = $(CXX) -std=c++17 $(filter-out $(CC) -std=%,$1) -x c++
define lint_rule
$(BUILD)/$1/%.lint: % $(BUILD)/$1/flags $(HOST)/lib/libceed.so
	@$$(if $$(filter-out $(CXX_HEADERS),$$(filter %.h,$$<)),$$($1_COMPILE) -x c,$$(call as_cxx,$$($1_COMPILE))) \
	  -fsyntax-only $$(if $$(findstring qfunction,$$<),-include ceed.h) -include $$< /dev/null
endef
$(foreach folder,main cuda-lint hip-lint,$(eval $(call lint_rule,$(folder))))

# $(call lint,FOLDER,FILES,WHAT THEY ARE,WHY NOT)
lint = $(if $4,echo "SKIP: $3: $4",$(MAKE) $(PARALLEL) -s \
  $(patsubst %.c.lint,%.o,$(2:%=$(BUILD)/$1/%.lint)) && echo "PASS: $3: $(words $2) files compile cleanly")

lint-c:
	shellcheck -x $(ALL_SHELL)
	+@$(call lint,main,$(PORTABLE_C),portable C)
	+@$(call lint,main,$(LAYER_C),the 1.0 layer,$(if $(and $(HOST_IS_0_12),$(HOST_HAS_OBJECTS)),,no sources of libCEED 0.12))
	+@$(call lint,cuda-lint,$(CUDA_C),C for CUDA,$(if $(CUDA_TARGET),,no CUDA headers in CUDA_DIR))
	+@$(call lint,hip-lint,$(HIP_C),C for HIP,$(if $(ROCM_TOOLKIT),,no HIP headers in ROCM_DIR))
