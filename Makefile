# Everything is written under build/. `make` builds build/hotgate and installs nothing.

BUILD ?= build
CFLAGS ?= -O2 -g
VERSION := 0.1.0

LIBRARIES := glib-2.0 libdw libelf jansson gsl zlib libzstd liblzma libprotobuf-c libxxhash
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wwrite-strings -Wvla -Wundef -Wpointer-arith
WERROR ?= -Werror
GENERATED := build/generated
INCLUDES := -I. -isystem $(GENERATED) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -DHOTGATE_VERSION='"$(VERSION)"' $(INCLUDES)
LDLIBS := -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -liberty -lm -pthread
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

files = $(sort $(shell find $(1) -name '$(2)'))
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

$(BUILD)/hotgate: $(BUILD)/objects/$(MAIN:.c=.o) $(BUILD)/libhotgate.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/libhotgate.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/objects/%.o: %.c | $(PROTOCOLS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(WERROR) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/objects/$(GENERATED)/%.o: WARNINGS :=
$(BUILD)/objects/tests/%.o: WARNINGS := -Wall -Wextra -Wno-unused-parameter

$(GENERATED)/%.pb-c.c: %.proto
	@mkdir -p $(GENERATED)
	protoc-c --c_out=$(GENERATED) $<

# The assembler embeds these, so the compiler does not list them as prerequisites.
$(BUILD)/objects/harness/report/html_assets.o: $(wildcard harness/report/assets/*)

$(BUILD)/tests/unit/%: $(BUILD)/objects/tests/unit/%.o $(SUPPORT) $(BUILD)/libhotgate.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(LDLIBS)

test-programs: $(BUILD)/hotgate $(UNIT_TESTS)

test:
	$(MAKE) test-programs
	$(MAKE) test-programs BUILD=build/sanitize CFLAGS='$(SANITIZE)'
	tests/run.sh build build/sanitize

C_FILES := $(call files,analyzers harness tests workloads ci,*.[ch])
SCRIPTS := $(call files,ci tests workloads,*.sh) $(wildcard .ci/run)

build/lint/%.c.ok: %.c .clang-tidy $(filter %.h,$(C_FILES)) | $(PROTOCOLS)
	@mkdir -p $(@D)
	@echo "TIDY $<"
	@clang-tidy --quiet $< -- $(LANGUAGE) >$@ 2>&1 || { cat $@; exit 1; }

lint: $(patsubst %,build/lint/%.ok,$(filter %.c,$(C_FILES)))
	@clang-format --dry-run --Werror $(C_FILES)
	@shellcheck --external-sources $(SCRIPTS)

format:
	@clang-format -i $(C_FILES)

clean:
	rm -rf build

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
