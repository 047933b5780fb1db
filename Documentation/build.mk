# SPDX-License-Identifier: GPL-2.0-only
# The manual. Any warning, Sphinx's or kernel-doc's, is an error.

.PHONY: docs
docs:
	tools/deps rig docs
	LINUX_SOURCE=$$(tools/vm/kernel source) srctree=. KDOC_WERROR=1 \
		/usr/bin/python3 -B -m sphinx -q -W --keep-going Documentation $(B)/docs
	echo 'The manual is $(B)/docs/index.html'

# The table in ops.rst, which is its last lines, comes from the driver's.
TESTING += $(B)/bin/ftt-op-table
$(B)/bin/ftt-op-table: $(call objects,Documentation/op_table.c) $(OP_TABLE)
	$(call say,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

.PHONY: op-table
op-table: $(B)/bin/ftt-op-table
	sed -i '/^\.\. "make op-table"/q' Documentation/ops.rst
	{ echo; $<; } >>Documentation/ops.rst
