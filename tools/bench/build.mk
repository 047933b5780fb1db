# SPDX-License-Identifier: GPL-2.0-only
# The benchmarks. PARTS='words' picks some by name; CHIP=library adds the comparison with it.

BENCH_KERNELS := $(FTT_PROCESSORS:%=$(FTT_OUT)tools/bench/kernels/empty.%.elf)
$(BENCH_KERNELS): FTT_STACK_CHECK := 0
TESTING += $(B)/bin/ftt-bench $(BENCH_KERNELS)

$(B)/bin/ftt-bench: $(call objects,$(wildcard tools/bench/*.c)) $(SIMCTL_OBJS) $(LIBTT)
	$(call say,LD)
	$(CC) $(LDFLAGS) $(filter %.o,$^) $(LIBTT) -lm -o $@

.PHONY: bench figures
bench:
	tools/bench/run $(PARTS)

# Measures afresh and rewrites the manual's tables, in which a missed target is shown as missed.
figures:
	rm -rf build/bench
	-tools/bench/run $(PARTS)
	tools/bench/publish build/bench Documentation/performance.rst Documentation/timing.rst
