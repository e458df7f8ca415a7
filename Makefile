# Everything is written under build/. `make` builds build/hotgate and installs nothing.

BUILD ?= build
CFLAGS ?= -O2 -g
VERSION := 0.1.0

LIBRARIES := glib-2.0 libdw libelf jansson gsl zlib libzstd liblzma libprotobuf-c libxxhash \
	libisal
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wwrite-strings -Wvla -Wundef -Wpointer-arith
# A warning from another compiler must not stop a user's build; test and lint set this.
WERROR ?=
GENERATED := build/generated
INCLUDES := -I. -isystem $(GENERATED) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -DHOTGATE_VERSION='"$(VERSION)"' $(INCLUDES)
# Bound at the start, so that a forked child looks up no symbol within the measured time.
LDLIBS := -Wl,--as-needed,-z,now $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -liberty -lm \
	-pthread
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

# For a sub-make: all cores, unless the caller chose a number of jobs.
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

files = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
MAIN := harness/cli/main.c
SOURCES := $(filter-out $(MAIN),$(call files,analyzers harness,*.c))
PROTOCOLS := $(patsubst %.proto,$(GENERATED)/%.pb-c.c,$(call files,analyzers,*.proto))
OBJECTS := $(patsubst %.c,$(BUILD)/objects/%.o,$(SOURCES) $(PROTOCOLS))
SUPPORT := $(patsubst %.c,$(BUILD)/objects/%.o,$(wildcard tests/support/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(call files,tests/unit,test_*.c))

.PHONY: all clean test test-programs lint lint-all format
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/hotgate

build/dependencies.ok:
	@ci/install-deps.sh --check build
	@mkdir -p $(@D) && touch $@

$(BUILD)/hotgate: $(BUILD)/objects/$(MAIN:.c=.o) $(BUILD)/libhotgate.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/libhotgate.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/objects/%.o: %.c | build/dependencies.ok $(PROTOCOLS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(WERROR) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/objects/$(GENERATED)/%.o: WARNINGS :=
$(BUILD)/objects/tests/%.o: WARNINGS := -Wall -Wextra -Wno-unused-parameter

$(GENERATED)/%.pb-c.c: %.proto | build/dependencies.ok
	@mkdir -p $(GENERATED)
	protoc-c --c_out=$(GENERATED) $<

# The assembler embeds these, so the compiler does not list them as prerequisites.
$(BUILD)/objects/harness/report/html_assets.o: $(wildcard harness/report/assets/*)

$(BUILD)/tests/unit/%: $(BUILD)/objects/tests/unit/%.o $(SUPPORT) $(BUILD)/libhotgate.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(LDLIBS)

test-programs: $(BUILD)/hotgate $(UNIT_TESTS)

test:
	@ci/install-deps.sh build test
	@$(MAKE) $(PARALLEL) WERROR=-Werror test-programs workloads
	@$(MAKE) $(PARALLEL) WERROR=-Werror test-programs BUILD=build/sanitize CFLAGS='$(SANITIZE)'
	tests/run.sh build build/sanitize

C_FILES := $(call files,analyzers harness tests workloads ci,*.[ch])
SCRIPTS := $(call files,ci tests workloads,*.sh) .ci/run $(wildcard ci/hooks/*)
PYTHON := $(call files,ci workloads,*.py)

build/lint/%.c.ok: %.c .clang-tidy $(filter %.h,$(C_FILES)) | $(PROTOCOLS)
	@mkdir -p $(@D)
	@echo "TIDY $<"
	@clang-tidy --quiet $< -- $(LANGUAGE) >$@ 2>&1 || { cat $@; exit 1; }

lint:
	@ci/install-deps.sh build lint
	@$(MAKE) $(PARALLEL) WERROR=-Werror lint-all

# SC2317 takes the test functions, which run_tests finds by name, for unreachable code.
lint-all: $(BUILD)/hotgate workloads $(patsubst %,build/lint/%.ok,$(filter %.c,$(C_FILES)))
	@clang-format --dry-run --Werror $(C_FILES)
	@shellcheck --external-sources --exclude=SC2317 $(SCRIPTS)
	@black --quiet --check --diff --line-length 100 $(PYTHON)
	@mypy --strict --no-error-summary --cache-dir build/mypy $(PYTHON)

format:
	@clang-format -i $(C_FILES)
	@black --quiet --line-length 100 $(PYTHON)

clean:
	rm -rf build

include workloads/rules.mk ci/accuracy/rules.mk ci/bench/rules.mk ci/package/rules.mk \
	tests/fuzz/rules.mk

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
