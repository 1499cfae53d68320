# How C programs are compiled and linked.

STRICT := -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -Iinclude -iquote $(CURDIR) -iquote $(CURDIR)/tests-c
TESTBED := $(wildcard testbed/*.c)
SUPPORT := $(wildcard tests-c/support/*.c)
BENCH := $(wildcard bench/*.c bench/operators/*.c)

# $(call archives,FOLDER) are what a test links, in order.
archives = $(BUILD)/$1/support.a $(BUILD)/$1/testbed.a

# $(call variant,FOLDER,LIBCEED,FLAGS,LIBS) builds any program under $(BUILD)/FOLDER.
# Sources are named by absolute path because libCEED finds a QFunction's text through __FILE__.
define variant
$1_COMPILE := $(CC) $(STRICT) $(CFLAGS) -isystem $2/include $3
$1_LIBS := $(LDFLAGS) -L$2/lib -Wl,-rpath,$2/lib,--allow-shlib-undefined -lceed $4 -pthread -ldl -lm

$(BUILD)/$1/flags: FORCE
	@mkdir -p $$(@D)
	@echo '$$($1_COMPILE) $$($1_LIBS)' | cmp -s - $$@ || echo '$$($1_COMPILE) $$($1_LIBS)' >$$@

$(BUILD)/$1/%.o: %.c $(BUILD)/$1/flags $2/lib/libceed.so
	@mkdir -p $$(@D)
	@$$($1_COMPILE) -MMD -MP -c $$(abspath $$<) -o $$@

$(BUILD)/$1/testbed.a: $(TESTBED:%.c=$(BUILD)/$1/%.o)
$(BUILD)/$1/support.a: $(SUPPORT:%.c=$(BUILD)/$1/%.o)
$(call archives,$1):
	@rm -f $$@ && $(AR) rcs $$@ $$^

$(BUILD)/$1/examples/%.bin: $(BUILD)/$1/examples/%.o
	@$$($1_COMPILE) $$^ $$($1_LIBS) -o $$@

$(BUILD)/$1/tests-c/%.bin: $(BUILD)/$1/tests-c/%.o $(call archives,$1)
	@$$($1_COMPILE) $$^ $$($1_LIBS) -o $$@

$(BUILD)/$1/bench-startup.bin: $(BUILD)/$1/bench/startup/main.o $(BUILD)/$1/bench/clock.o $(BUILD)/$1/testbed.a
	@$$($1_COMPILE) $$^ $$($1_LIBS) -o $$@

$(BUILD)/$1/bench.bin: $(BENCH:%.c=$(BUILD)/$1/%.o) $(BUILD)/$1/testbed.a
	@$$($1_COMPILE) $$^ $$($1_LIBS) -o $$@

-include $(shell find $(BUILD)/$1 -name '*.d' 2>/dev/null)
endef

$(eval $(call variant,main,$(HOST),$(if $(USE_TOOLKIT),$(GPU_FLAGS)),$(if $(USE_TOOLKIT),$$(GPU_LIBS))))
$(eval $(call variant,asan,$(HOST),-fsanitize=address))
$(eval $(call variant,single,$(SINGLE_HOST)))
