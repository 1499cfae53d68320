# The jobs for whole operators, whose programs are in tests-c/operator. CHECKS='gpu-operator-%' picks
# those on a GPU, and CHECKS='operator-%' the others.
#
# SEED, CASES  the first of the operators that the property test draws, and how many

OPERATOR_MODEL := $(wildcard tests-c/operator/model/*.c)
OPERATOR_PROGRAMS := $(basename $(wildcard tests-c/operator/*.c))

# The programs are listed, or after an interrupted build make would link one by the rule for all programs.
define operator_variant
$(OPERATOR_PROGRAMS:%=$(BUILD)/$1/%.bin): %.bin: %.o $(OPERATOR_MODEL:%.c=$(BUILD)/$1/%.o) $(call archives,$1)
	@$$($1_COMPILE) $$^ $$($1_LIBS) -o $$@
endef
$(foreach variant,main asan single layer,$(eval $(call operator_variant,$(variant))))

# $(call operator,GROUP,VARIANT,TESTS,PREFIX,ARGUMENTS)
operator = $(foreach test,$3, \
  $(call program,$1-$(test),$2,tests-c/operator/$(test),$(PRELOAD) $4,$5))

# --core leaves too few cases to split.
# $(call operator_shards,GROUP,SHARDS,TESTS,PREFIX,RESOURCES)
operator_shards = $(if $(filter 1 --core,$2 $(TEST_ARGS)),$(call operator,$1,main,$3,$4,$(TEST_ARGS) $5), \
  $(foreach test,$3,$(foreach i,$(wordlist 1,$2,0 1 2 3 4 5), \
    $(call program,$1-$(test)-$i,main,tests-c/operator/$(test),$(PRELOAD) $4,--shard $i/$2 $(TEST_ARGS) $5))))

SCENARIO := $(BUILD)/main/tests-c/operator/scenario.bin
# $(call operator_script,GROUP,SCRIPT,ARGUMENTS)
operator_script = $(call job,$1-$2,$(SCENARIO),tests-c/operator/$2.sh $(LIBRARY) $(SCENARIO) $3)

MERGED := tests-c/operator/merged.sh
OPERATOR_SHAPES := tensor dense fields points

ifneq ($(ON_GPU),)
  GEN := /gpu/$(GPU_VENDOR)/gen
  # Compiling takes nearly all the time, so each job has about as many operators.
  $(call operator_shards,gpu-operator,5,tensor,$(RUNNER),$(GEN) $(ON_GPU))
  $(call operator_shards,gpu-operator,4,dense fields assembly,$(RUNNER),$(GEN) $(ON_GPU))
  $(call operator_shards,gpu-operator,3,points property sources composite declined,$(RUNNER),$(GEN) $(ON_GPU))
  $(call operator_shards,gpu-operator,2,changes lifetime multigrid,$(RUNNER),$(GEN) $(ON_GPU))
  $(call operator,gpu-operator-ordered,main,tensor dense points,FERROCEED_OPERATORS=ordered $(RUNNER), \
    --core $(GEN) $(filter %/magma,$(ON_GPU)))
  $(call operator,gpu-operator,main,clearing,$(RUNNER),$(TEST_ARGS) $(GEN))
  $(call operator,gpu-operator,main,merging,$(MERGED) all $(RUNNER),$(TEST_ARGS) $(GEN) $(firstword $(ON_GPU)))
  $(call operator,gpu-operator,main,own_kernel,$(RUNNER),$(firstword $(ON_GPU)))
  $(call operator_script,gpu-operator,compiling,$(firstword $(ON_GPU)))
  $(call operator_script,gpu-operator,wrong_gen,$(GEN))
  ifeq ($(GPU_VENDOR),hip)
    $(call operator,gpu-operator,main,device_use,,$(GEN) $(ON_GPU))
  endif
  ifeq ($(and $(USE_TOOLKIT),$(HUGE)),1)
    $(call operator,gpu-operator,main,huge,$(RUNNER),$(GEN) $(firstword $(ON_GPU)))
  else
    $(call skip,gpu-operator-huge,it needs HUGE=1 and the GPU toolkit)
  endif
endif

# A process compiles a kernel once for all thread orders, but anew for each way to sum and each model.
ifneq ($(ON_CPU),)
  ONE_EMULATOR := $(firstword $(ON_CPU))
  EVERY_EMULATOR := $(if $(OLDER_MODELS),$(EMULATOR) $(EMULATOR):order=reverse $(EMULATOR):order=shuffle:sums=atomic,$(ON_CPU))
  BOTH_SUMS := $(sort $(ONE_EMULATOR) $(lastword $(EVERY_EMULATOR)))

  $(call operator_shards,operator-emulator,2,$(OPERATOR_SHAPES),,$(EVERY_EMULATOR))
  $(call operator_shards,operator-emulator,1,property composite changes lifetime threads,,$(BOTH_SUMS))
  $(call operator_shards,operator-emulator,1,declined assembly multigrid huge,,$(ONE_EMULATOR))
  $(call operator,operator-emulator,main,clearing,$(MERGED) some,$(TEST_ARGS) $(EMULATOR):sums=atomic)
  $(call operator,operator-emulator,main,merging,$(MERGED) all,$(TEST_ARGS) $(BOTH_SUMS))
  $(call operator,operator-self_check,main,fields,FERROCEED_SELF_CHECK=1,--core $(ONE_EMULATOR))
  $(call operator_script,operator-emulator,log)
  ifneq ($(OLDER_MODELS),)
    $(call operator,operator-models,main,$(OPERATOR_SHAPES),,--core $(addprefix $(EMULATOR):, \
      model=sm_80:order=shuffle model=sm_70:order=reverse:sums=atomic model=gfx90a:order=shuffle:sums=atomic))
  endif
  ifneq ($(HAS_ASAN),)
    $(call operator,operator-asan,asan,$(OPERATOR_SHAPES) merging composite changes lifetime,$(ASAN_SETTINGS),--core $(ONE_EMULATOR))
    $(call operator,operator-asan-atomic,asan,clearing merging,$(ASAN_SETTINGS),--core $(EMULATOR):sums=atomic)
  endif
  ifneq ($(HAS_SINGLE),)
    $(call operator,operator-single,single,$(OPERATOR_SHAPES) merging bounds,,--core $(lastword $(EVERY_EMULATOR)))
    $(call operator,operator-single,single,clearing,,--core $(EMULATOR):sums=atomic)
  endif

  ifneq ($(and $(HOST_IS_0_12),$(HOST_HAS_OBJECTS)),)
    $(call operator,layer-operator,layer,changes composite lifetime,,--core $(ONE_EMULATOR))
  endif

  # The predictions themselves, against libCEED's own operator.
  $(call operator,operator-reference,main,$(OPERATOR_SHAPES) property assembly multigrid bounds,,/cpu/self/ref/serial)
endif
