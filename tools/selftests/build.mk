# SPDX-License-Identifier: GPL-2.0-only
# ftt-selftest, from every source here, and the kernels that it loads. A kernel is built for
# BRISC, unless a line of it reads "/* Processors: NAME... */".

SELFTEST_OBJECTS := $(call objects,$(sort $(wildcard tools/selftests/*.c)))
SELFTEST_IMAGES := $(shell awk 'FNR == 1 { on[FILENAME] = "brisc" } \
	$$2 == "Processors:" { $$1 = $$2 = $$NF = ""; on[FILENAME] = $$0 } \
	END { for (file in on) for (n = split(on[file], names); n; n--) \
		print substr(file, 1, length(file) - 1) names[n] ".elf" }' tools/selftests/kernels/*.c)

TESTING += $(B)/bin/ftt-selftest $(addprefix $(FTT_OUT),$(SELFTEST_IMAGES))

# A test's options follow their defaults in one initialiser.
$(SELFTEST_OBJECTS): HOST_CFLAGS += -Wno-override-init -Wno-missing-field-initializers \
	-D_FILE_OFFSET_BITS=64 $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libnl-genl-3.0))

# The property test finds its ops in the driver's own table.
$(B)/bin/ftt-selftest: $(SELFTEST_OBJECTS) $(OP_TABLE) $(call objects,tools/sim/simctl.c) \
	 $(B)/lib/libtt.a
	$(call say,LD)
	$(CC) $(LDFLAGS) $^ $$(pkg-config --libs libnl-genl-3.0) -lm -pthread -o $@

SELFTEST_KERNELS := $(FTT_OUT)tools/selftests/kernels
$(SELFTEST_KERNELS)/overflow_unchecked.%.elf: FTT_STACK_CHECK := 0

TESTING += $(SELFTEST_KERNELS)/map/vector.ftt
$(FTT_PROCESSORS:%=$(SELFTEST_KERNELS)/map/vector.%.elf): tools/selftests/kernels/map/vector.h

# Images that owe nothing to the kit.
TESTING += $(SELFTEST_KERNELS)/plain/debug.brisc.elf $(SELFTEST_KERNELS)/plain/stripped.brisc.elf
$(SELFTEST_KERNELS)/plain/%.brisc.elf: $(addprefix tools/selftests/kernels/,plain/plain.ld variables.c)
	$(call say,KERNEL)
	$(FTT_CROSS)gcc -march=rv32im -mabi=ilp32 -O2 -nostdlib $(if $(filter debug,$*),-g3,-s) -T $^ -o $@

# The dispatcher with the tests' own operations, in a directory that firmware can be loaded from.
TESTING += $(SELFTEST_KERNELS)/foundry_tt/calls.elf
$(SELFTEST_KERNELS)/foundry_tt/calls.elf: $(CALLS_DEPS) $(wildcard tools/selftests/kernels/calls/*)
	$(link_calls)
