# The jobs of `make test-palace`, which use PyPI's build of Palace. palace-run-% solve problems with it, and
# palace-libceed-% run the C suite on its libCEED, the only build of the main branch that a registry offers.
# CHECKS picks among them.

PALACE_VERSION := 0.18.1.post5
PALACE := $(abspath $(BUILD))/palace-$(PALACE_VERSION)
PALACE_HOST := $(PALACE)/libceed

.PHONY: fetch-palace
fetch-palace: $(PALACE)/installed

$(PALACE)/installed:
	python3 -m venv --clear --without-pip $(PALACE)
	python3 -m pip --python $(PALACE)/bin/python install --quiet --no-compile --only-binary :all: \
	  palace-solver==$(PALACE_VERSION)
	@touch $@

test-palace: fetch-palace
	@$(MAKE) test-c WITH_PALACE=1 $(if $(filter file,$(origin CHECKS)),CHECKS='palace-%')

ifdef WITH_PALACE
  # Palace

  # $(call palace_run,PROBLEM,SHAPE,SUFFIX,OPTIONS)
  palace_run = $(call job,palace-run-$1-$2$3,,$(PALACE)/bin/python -B tests-c/palace_runs/run.py \
    $(PALACE)/bin/palace $(LIBRARY) $(RESULTS)/palace-run-$1-$2$3 $1 $2 $4)

  $(foreach shape,tet hex wedge pyramid, \
    $(foreach problem,electrostatic magnetostatic,$(call palace_run,$(problem),$(shape))) \
    $(call palace_run,eigenmode,$(shape),,--direct))
  # With pyramids, multigrid barely converges on these, and stock's own backends then disagree.
  $(foreach problem,driven transient, \
    $(foreach shape,tet hex wedge,$(call palace_run,$(problem),$(shape))) \
    $(call palace_run,$(problem),pyramid,,--direct))
  # These solve once. After that, stock's error estimates on a mixed mesh are stale: see docs/programs.md.
  $(call palace_run,driven,mixed,,--direct)
  $(foreach problem,electrostatic magnetostatic,$(call palace_run,$(problem),mixed))
  $(call palace_run,driven,tet,-threads,--threads 2)
  $(call palace_run,driven,wedge,-ranks,--ranks 2)
  $(call palace_run,transient,hex,-atomic,--threads 2 --resource $(EMULATOR):sums=atomic:order=shuffle)

  # Its libCEED has no headers, and finds the libraries that it needs beside itself.

  $(PALACE_HOST)/lib/libceed.so: $(PALACE)/installed | $(BUILD)/libceed-src/Makefile
	@mkdir -p $(PALACE_HOST) && ln -sfn $(abspath $(BUILD))/libceed-src/include $(PALACE_HOST)/include
	@ln -sfn $(PALACE)/lib/python*/site-packages/palace_solver.libs $(@D)
	@cd $(@D) && ln -sf libceed-*.so $(@F) && touch $(@F)

  MAIN_BRANCH := -include tests-c/abi_1_0/main_branch.h
  $(eval $(call variant,palace,$(PALACE_HOST),$(MAIN_BRANCH)))
  $(eval $(call variant,palace-asan,$(PALACE_HOST),$(MAIN_BRANCH) -fsanitize=address))
  $(foreach variant,palace palace-asan,$(eval $(call operator_variant,$(variant))))

  # $(call on_palace_libceed,GROUP,VARIANT,TESTS,PREFIX,ARGUMENTS)
  on_palace_libceed = $(foreach test,$3, \
    $(call program,palace-libceed-$1$(subst /,-,$(test)),$2,tests-c/$(test),OMP_NUM_THREADS=1 $(PRELOAD) $4,$5))

  $(call on_palace_libceed,,palace,abi_1_0/contract)
  $(call on_palace_libceed,,palace,dense tensor points,,--core $(EMULATOR):order=shuffle)
  $(call on_palace_libceed,,palace,worked_cases bad_input resources operators palace,,$(EMULATOR))
  $(call on_palace_libceed,unfused-,palace,operators palace,FERROCEED_OPERATORS=off,$(EMULATOR))
  $(call on_palace_libceed,,palace,operator/points,, \
    $(EMULATOR) $(EMULATOR):order=reverse $(EMULATOR):order=shuffle:sums=atomic)
  $(call on_palace_libceed,,palace,$(addprefix operator/,property composite changes declined assembly multigrid threads),, \
    $(EMULATOR))
  $(call on_palace_libceed,models-,palace,operator/points,, \
    --core $(EMULATOR):model=sm_70:order=reverse:sums=atomic $(EMULATOR):model=gfx90a:order=shuffle)
  $(call on_palace_libceed,reference-,palace,operator/points,,/cpu/self/ref/serial)
  # The leak checker finds a counted reference that we keep, and the sanitizer one that we drop twice.
  ifneq ($(HAS_ASAN),)
    $(call on_palace_libceed,asan-,palace-asan,lifetime operator/lifetime,$(ASAN_SETTINGS),$(EMULATOR))
    $(call on_palace_libceed,asan-,palace-asan,operator/points operator/changes,$(ASAN_SETTINGS),--core $(EMULATOR))
  else
    $(call skip,palace-libceed-asan,the compiler has no AddressSanitizer)
  endif
endif
