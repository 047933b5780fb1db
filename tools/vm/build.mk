# SPDX-License-Identifier: GPL-2.0-only
# The rig's own program, and the benchmark that needs QEMU to count instructions.

TESTING += $(B)/bin/ftt-relay $(B)/bin/ftt-submit-cost

$(B)/bin/ftt-relay: $(call objects,tools/vm/relay.c)
$(B)/bin/ftt-submit-cost: $(call objects,tools/vm/submit_cost.c) $(SIMCTL_OBJS) $(LIBTT)
$(B)/bin/ftt-relay $(B)/bin/ftt-submit-cost:
	$(call say,LD)
	$(CC) $(LDFLAGS) $^ -o $@

.PHONY: bench-qemu
bench-qemu:
	tools/vm/run --icount -- ftt-submit-cost </dev/null
