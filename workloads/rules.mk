# The bundled workloads. Each is built healthy, as NAME, and with -DREGRESSED, as NAME-regressed.

WORKLOADS := extent-alloc clock-sort lock-queue ring-writer
# An ordinary release build, whatever hotgate itself is built with.
PROGRAM_FLAGS = -std=gnu11 -D_GNU_SOURCE -I. $(WARNINGS) $(WERROR) -O2 -pthread

.PHONY: workloads demo perfcheck

workloads: $(foreach name,$(WORKLOADS),build/workloads/$(name) build/workloads/$(name)-regressed) \
	build/workloads/btrfs-churn

# $(1): the program; $(2): its folder; $(3): further flags.
define workload_rule
build/workloads/$(1): $(wildcard workloads/$(2)/*.[ch] workloads/common/*.h)
	@mkdir -p $$(@D)
	@echo "CC $$@"
	@$$(CC) $$(PROGRAM_FLAGS) -g $(3) -o $$@ $$(filter %.c,$$^)
endef
$(foreach name,$(WORKLOADS),$(eval $(call workload_rule,$(name),$(name))))
$(foreach name,$(WORKLOADS),$(eval $(call workload_rule,$(name)-regressed,$(name),-DREGRESSED)))
$(eval $(call workload_rule,btrfs-churn,btrfs))

demo:
	@ci/install-deps.sh build
	@$(MAKE) $(PARALLEL) --silent all build/workloads/extent-alloc-regressed \
		build/workloads/extent-alloc
	@ci/demo.sh $(BUILD)/hotgate

build/workloads/profiles/complete: workloads/self/generate.py
	python3 $< $(@D)
	@touch $@

perfcheck: $(BUILD)/hotgate
	$< check $(basename $(notdir $(wildcard workloads/self-*.json)))
