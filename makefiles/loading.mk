# Jobs for the ways to load ferroceed, and for the kinds of libCEED that it may find.
# They link the objects of the one libCEED anew, so they need those, in its build folder.
#
# FERROCEED_ARCHIVE  a libferroceed.a to use instead of running cargo
# WHEEL_PYTHON       a Python that has the libceed wheel

LOADING := $(abspath $(BUILD))/loading
LAYER := $(abspath $(BUILD))/libceed-layer
HOST_HAS_OBJECTS := $(if $(CEED_DIR),$(wildcard $(HOST)/build/interface/ceed.o),built here)
HOST_IS_0_12 := $(if $(CEED_DIR)$(CEED_SRC),$(shell grep -Eqs 'define CEED_VERSION_RELEASE +true' \
  $(or $(CEED_DIR),$(CEED_SRC))/include/ceed/ceed.h && grep -Eq 'define CEED_VERSION_MINOR +12' \
  $(or $(CEED_DIR),$(CEED_SRC))/include/ceed/ceed.h && echo 1),1)
NO_OBJECTS := CEED_DIR has no build folder

ifdef FERROCEED_ARCHIVE
  ARCHIVE := $(abspath $(FERROCEED_ARCHIVE))
else ifndef FERROCEED_LIB
  ARCHIVE := $(LIBRARY:.so=.a)
  $(ARCHIVE): static ;
endif

# Other builds of libCEED

$(LOADING)/libceed.a: $(HOST)/lib/libceed.so $(BUILD)/main/flags
	@AR=$(AR) scripts/archive-libceed.sh $(HOST) $(@D)

relink = $(main_COMPILE) -shared -fPIC -o $@ -Wl,--whole-archive $(filter %.a,$^) \
  -Wl,--no-whole-archive $(filter %.c,$^) @$(LOADING)/libraries

SYMBOLIC := -Wl,-Bsymbolic-functions
$(LOADING)/libceed-symbolic.so: $(LOADING)/libceed.a
	@$(relink) $(SYMBOLIC)
$(LOADING)/libceed-crowded.so: $(LOADING)/libceed.a tests-c/loading/two_vendors.c
	@$(relink)
$(LOADING)/libceed-crowded-symbolic.so: $(LOADING)/libceed.a tests-c/loading/two_vendors.c
	@$(relink) $(SYMBOLIC)
$(LOADING)/libceed-without-%.so: $(LOADING)/libceed.a
	@echo '{ local: $*; };' >$@.map
	@$(relink) -Wl,--version-script=$@.map
$(LOADING)/libCHIP.so: tests-c/loading/chipstar.c $(LOADING)/libceed.a
	@$(main_COMPILE) -shared -fPIC -DRUNTIME -o $@ $<
$(LOADING)/libceed-chipstar.so: $(LOADING)/libceed.a tests-c/loading/chipstar.c $(LOADING)/libCHIP.so
	@$(relink) $(filter %.so,$^)
HIDDEN := CeedBasisGetTopology CeedRegisterImpl CeedRegisterAll CeedSetDelegate

$(LOADING)/module-%.so: tests-c/loading/module.c $(LOADING)/libceed-%.so
	@$(main_COMPILE) -shared -fPIC -o $@ $^
$(LOADING)/module-at_load.so: $(addprefix tests-c/loading/,module.c at_load.c) $(LOADING)/libceed-first.so
	@$(main_COMPILE) -shared -fPIC -pthread -o $@ $^
$(LOADING)/libceed-second.so $(LOADING)/libceed-first.so: $(LOADING)/libceed.a
	@$(relink)
$(LOADING)/open_each.bin: tests-c/loading/open_each.c $(LOADING)/libceed.a
	@$(main_COMPILE) -o $@ $< -ldl

$(LOADING)/libceed-renamed.a: $(LOADING)/libceed.a tests-c/abi_1_0/renamed.txt
	@objcopy --redefine-syms=$(filter %.txt,$^) $< $@
$(LAYER)/lib/libceed.so: $(LOADING)/libceed-renamed.a $(addprefix tests-c/abi_1_0/layer,.c .h)
	@mkdir -p $(@D) && ln -sfn $(HOST)/include $(LAYER)/include
	@$(relink) -pthread

$(LOADING)/libceed-release.so: $(LOADING)/libceed-renamed.a $(addprefix tests-c/abi_1_0/layer,.c .h) \
    tests-c/loading/two_vendors.c
	@$(relink) -pthread

$(eval $(call variant,layer,$(LAYER),-include tests-c/abi_1_0/layer.h))

# Programs

# $(call linked,NAME,SOURCE,LIBRARIES IN ORDER,LINKER OPTIONS,VARIANT) builds $(LOADING)/NAME.bin.
define linked_rule
$(LOADING)/$1.bin: $(BUILD)/$5/tests-c/loading/$2.o $(call archives,$5) $3
	@mkdir -p $$(@D)
	@$$(main_COMPILE) -Wl,-rpath,$(HOST)/lib,-rpath,$(dir $(LIBRARY)),--allow-shlib-undefined \
	  $$(wordlist 1,3,$$^) $$($4) $3 $(if $(filter %.a,$3),@$(LOADING)/libraries) -pthread -ldl -lm -o $$@
endef
linked = $(eval $(call linked_rule,$1,$2,$3,$(strip $4),$(or $5,main)))

AS_NEEDED := -Wl,--as-needed
# The stand-ins, which these programs never start, call a hidden function.
NO_DELEGATE := -Wl,--wrap=CeedSetDelegate,--defsym=__wrap_CeedSetDelegate=main
KEEP_ALL := -Wl,--no-as-needed
# The second line is only for testbed/plugin.c, which looks our functions up by name.
WRAP := -Wl,--wrap=CeedRegister,--wrap=CeedRegisterImpl \
  -rdynamic -Wl,-u,FerroceedGetLaunchCount,-u,FerroceedGetFusedApplyCount

$(call linked,before,served,$(LIBRARY) $(HOST)/lib/libceed.so,AS_NEEDED)
$(call linked,after,served,$(HOST)/lib/libceed.so $(LIBRARY),KEEP_ALL)
$(call linked,symbolic,served,$(LOADING)/libceed-symbolic.so)
$(call linked,static,served,$(LOADING)/libceed.a $(ARCHIVE),WRAP)
$(call linked,who-after,who_answers,$(LOADING)/libceed-crowded.so $(LIBRARY),KEEP_ALL)
$(call linked,who-crowded,who_answers,$(LOADING)/libceed-crowded.so)
$(call linked,who-symbolic,who_answers,$(LOADING)/libceed-crowded-symbolic.so)
$(call linked,who-release,who_answers,$(LOADING)/libceed-release.so $(LIBRARY),KEEP_ALL,layer)
$(call linked,who-chipstar,who_answers,$(LOADING)/libceed-chipstar.so)
$(call linked,who-whole,who_answers,$(HOST)/lib/libceed.so)
$(foreach name,$(HIDDEN), \
  $(call linked,who-without-$(name),who_answers,$(LOADING)/libceed-without-$(name).so,NO_DELEGATE))

# Jobs

# $(call header,STANDARD,COMPILER,LANGUAGE)
header = $(call job,header-$1,$(HOST)/lib/libceed.so, \
  $2 -x $3 -std=$1 -pedantic-errors -Wall -Wextra -Werror -isystem $(HOST)/include -fsyntax-only include/ferroceed.h)
$(call header,c99,$(CC),c)
$(call header,c++11,$(CXX),c++)

# $(call load,GROUP,MODE,PREFIX,RESOURCES,WHY NOT)
load = $(if $(strip $5),$(call skip,$1-load-$2,$5), \
  $(call job,$1-load-$2,$(LOADING)/$2.bin,$3 $(LOADING)/$2.bin $4))
NEEDS_OBJECTS := $(if $(HOST_HAS_OBJECTS),,$(NO_OBJECTS))

# $(call every_mode,GROUP,RESOURCES,WHY NOT WHEN LINKED AFTER)
every_mode = \
  $(call load,$1,before,GEN_IS_FUSED=1,$2) \
  $(call load,$1,after,,$2,$3) \
  $(call load,$1,symbolic,$(PRELOAD) GEN_IS_FUSED=1,$2,$(NEEDS_OBJECTS)) \
  $(call load,$1,static,GEN_IS_FUSED=1,$2,$(or $(NEEDS_OBJECTS),$(if $(ARCHIVE),,with FERROCEED_LIB it needs FERROCEED_ARCHIVE)))

ifneq ($(ON_GPU),)
  $(call every_mode,gpu,$(ON_GPU))
endif

ifneq ($(ON_CPU),)
  $(call every_mode,emulator,$(firstword $(ON_CPU)), \
    $(and $(HOST_HAS_GPU),$(HOST_IS_0_12),the GPU names take all three slots of libCEED 0.12))

  ifdef WHEEL_PYTHON
    $(call job,wheel-preloaded,,$(PRELOAD) $(WHEEL_PYTHON) tests-c/loading/wheel.py preloaded $(LIBRARY))
    $(call job,wheel-opened,,$(WHEEL_PYTHON) tests-c/loading/wheel.py opened $(LIBRARY))
  else
    $(call skip,wheel,WHEEL_PYTHON is not set)
  endif

  ifeq ($(HOST_IS_0_12),)
    $(call program,contract,main,tests-c/abi_1_0/contract)
    $(foreach name,hosts layer,$(call skip,$(name),it is built on libCEED 0.12))
  else ifeq ($(HOST_HAS_OBJECTS),)
    $(foreach name,hosts layer,$(call skip,$(name),$(NO_OBJECTS)))
  else
    $(call job,hosts,$(patsubst %,$(LOADING)/who-%.bin,after crowded symbolic whole release \
        $(if $(HOST_HAS_GPU),,chipstar) $(HIDDEN:%=without-%)) \
      $(addprefix $(LOADING)/,open_each.bin module-first.so module-second.so module-at_load.so), \
      tests-c/loading/hosts.sh $(LIBRARY) $(LOADING))
    $(call program,layer-contract,layer,tests-c/abi_1_0/contract)
    $(call core,layer,,dense tensor points worked_cases bad_input lifetime resources)
    $(call program,layer-stand_in_cuda,layer,tests-c/cuda_driver_calls,$(WITH_STAND_IN_CUDA))
    $(RESULTS)/layer-stand_in_cuda.log: $(STAND_IN_CUDA_FILES)
    $(call job,layer-self_test,$(BUILD)/layer/tests-c/loading/who_answers.bin, \
      tests-c/abi_1_0/self_test.sh $(LIBRARY) $(BUILD)/layer/tests-c/loading/who_answers.bin)
    $(call under_valgrind,layer,lifetime)
  endif
endif
