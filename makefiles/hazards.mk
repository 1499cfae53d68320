# Jobs for what a host may do to us: constructors, forks, cancellations, limits and mistaken settings.

HAZARDS := $(BUILD)/main/tests-c/hazards

# The constructor's library needs a symbol of the program.
$(HAZARDS)/%.bin: $(HAZARDS)/%.o $(HAZARDS)/work.o $(call archives,main)
	@$(main_COMPILE) -rdynamic $^ $(main_LIBS) -o $@
$(SHIMS)/calling_back.so: tests-c/hazards/calling_back.c
	@$(BUILD_SHIM)
$(SHIMS)/cuda_stub.so: tests-c/stand_ins/cuda/stub.c
	@$(BUILD_SHIM)

hazard = $(call program,hazard-$1,main,tests-c/hazards/$1,$2,$3)

$(call hazard,constructors,$(WITH_STAND_IN_CUDA),$(SHIMS)/calling_back.so)
$(RESULTS)/hazard-constructors.log: $(SHIMS)/calling_back.so $(STAND_IN_CUDA_FILES)
$(call hazard,interruptions,$(PRELOAD) FERROCEED_CACHE_DIR=off CXX=$(CURDIR)/tests-c/hazards/gated-c++.sh)
$(call hazard,file_limits,$(PRELOAD) FERROCEED_CACHE_DIR=off)
$(call hazard,host_memory,$(PRELOAD))
$(call job,hazard-mistakes,$(HAZARDS)/one_apply.bin $(STAND_IN_CUDA_FILES) $(SHIMS)/cuda_stub.so, \
  tests-c/hazards/mistakes.sh $(LIBRARY) $(HAZARDS)/one_apply.bin $(STAND_IN_CUDA) $(SHIMS)/cuda_stub.so)
