# SPDX-License-Identifier: GPL-2.0-only
# The rig's one program.

TESTING += $(B)/bin/ftt-relay

$(B)/bin/ftt-relay: $(call objects,tools/vm/relay.c)
	$(call say,LD)
	$(CC) $(LDFLAGS) $^ -o $@
