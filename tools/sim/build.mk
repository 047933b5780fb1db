# SPDX-License-Identifier: GPL-2.0-only
# The simulated card: the chip model, and the bridge that shows it to a guest.

include $(wildcard tools/sim/model/build.mk)

SIMCTL_OBJS := $(call objects,tools/sim/simctl.c)
TESTING += $(B)/bin/ftt-bridge $(B)/bin/simctl

$(B)/bin/ftt-bridge: $(call objects,$(wildcard tools/sim/bridge/*.c))
$(B)/bin/simctl: $(call objects,tools/sim/simctl_main.c) $(SIMCTL_OBJS)
$(B)/bin/ftt-bridge $(B)/bin/simctl:
	$(call say,LD)
	$(CC) $(LDFLAGS) $^ -o $@
