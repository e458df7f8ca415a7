# The accuracy benchmark. ACCURACY holds the driver's options, e.g. ACCURACY='--trials 20'.

ACCURACY_SOURCE := ci/accuracy/programs
ACCURACY_PROGRAMS := compute memory threads interpreter
ACCURACY_REBUILDS := plain renamed split lto inlined shared

rebuild_renamed := -Ddigest=fingerprint -Descape_times=iterate_points -Dchase_links=follow_links \
	-Dfind_matches=search_window -Dexecute=run_bytecode
rebuild_split := -DSPLIT
rebuild_lto := -flto
rebuild_inlined := -DINLINE_MORE
rebuild_shared := -Wl,-rpath,'$$ORIGIN'
debug_g := -g

.PHONY: accuracy accuracy-bisect accuracy-programs bench-verdicts

# Builds build/accuracy/REBUILD-DEBUG/PROGRAM. $(1): the rebuild; $(2): "g" or "nog".
define accuracy_rule
ACCURACY_BINARIES += $(addprefix build/accuracy/$(1)-$(2)/,$(ACCURACY_PROGRAMS))
build/accuracy/$(1)-$(2)/%: $(ACCURACY_SOURCE)/%.c $(ACCURACY_SOURCE)/knobs.c \
		$(if $(filter shared,$(1)),build/accuracy/shared-$(2)/libdigest.so,$(ACCURACY_SOURCE)/digest.c) \
		$(ACCURACY_SOURCE)/knobs.h workloads/common/workload.h
	@mkdir -p $$(@D)
	@echo "CC $$@"
	@$$(CC) $$(PROGRAM_FLAGS) $(debug_$(2)) $$(rebuild_$(1)) -o $$@ $$(filter-out %.h,$$^) -lm
endef
$(foreach rebuild,$(ACCURACY_REBUILDS),$(foreach debug,g nog, \
	$(eval $(call accuracy_rule,$(rebuild),$(debug)))))

build/accuracy/shared-%/libdigest.so: $(ACCURACY_SOURCE)/digest.c workloads/common/workload.h
	@mkdir -p $(@D)
	@$(CC) $(PROGRAM_FLAGS) $(debug_$*) -shared -fPIC -Wl,-soname,$(@F) -o $@ $<

build/accuracy/neighbour: $(ACCURACY_SOURCE)/neighbour.c workloads/common/workload.h
	@mkdir -p $(@D)
	@$(CC) $(PROGRAM_FLAGS) -o $@ $<

build/accuracy/scaled: $(ACCURACY_SOURCE)/scaled.c workloads/common/workload.h
	@mkdir -p $(@D)
	@$(CC) $(PROGRAM_FLAGS) -g -o $@ $<

accuracy-programs: $(ACCURACY_BINARIES) build/accuracy/scaled build/accuracy/neighbour workloads

accuracy:
	@ci/install-deps.sh build accuracy
	@$(MAKE) $(PARALLEL) all accuracy-programs
	python3 -B ci/accuracy/accuracy.py $(ACCURACY)
	$(if $(ACCURACY),,@$(MAKE) --no-print-directory accuracy-bisect)

# BISECT holds this driver's options, as ACCURACY does the other's.
accuracy-bisect:
	@$(MAKE) $(PARALLEL) all build/accuracy/plain-g/compute build/accuracy/neighbour
	python3 -B ci/accuracy/bisection.py $(BISECT)

bench-verdicts:
	@ci/install-deps.sh build accuracy
	@$(MAKE) $(PARALLEL) all $(addprefix build/accuracy/plain-g/,$(ACCURACY_PROGRAMS))
	python3 -B ci/accuracy/soonest.py $(VERDICTS)
