# The speed benchmark. BENCH holds the driver's arguments, e.g. BENCH="'peers/*' --rounds 5".

.PHONY: bench

bench:
	@ci/install-deps.sh build bench
	@$(MAKE) $(PARALLEL) all
	python3 -B ci/bench/bench.py $(BENCH)
	$(if $(BENCH),,@$(MAKE) --no-print-directory bench-verdicts)
