# libFuzzer targets. FUZZ names some of them, e.g. FUZZ='elf unwinder'; the default is all.

FUZZ_SECONDS ?= 300
FUZZ_CC ?= clang
FUZZERS := $(patsubst tests/fuzz/targets/%.c,$(BUILD)/bin/%,$(wildcard tests/fuzz/targets/*.c))

.PHONY: fuzz fuzzers

fuzz:
	@ci/install-deps.sh build fuzz
	@$(MAKE) $(PARALLEL) all
	@$(MAKE) $(PARALLEL) fuzzers BUILD=build/fuzz CC='$(FUZZ_CC)' \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'
	tests/fuzz/seed.sh $(BUILD)/hotgate build/fuzz/seeds
	tests/fuzz/run.sh build/fuzz $(FUZZ_SECONDS) $(FUZZ)

fuzzers: $(FUZZERS)

$(BUILD)/bin/%: $(BUILD)/objects/tests/fuzz/targets/%.o $(BUILD)/objects/tests/fuzz/fuzz.o \
		$(BUILD)/libhotgate.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LDLIBS)
