# SPDX-License-Identifier: GPL-2.0-only
# The dispatcher and the operations of in-kernel clients: one image, from every source here.

CALLS_DEPS := $(wildcard kernels/calls/*) firmware/ring.h firmware/channel.c $(FTT_DEPS) \
	$(FTT_SHARED)
# The recipe of such an image, from the sources among its prerequisites.
link_calls = $(call ftt_link,brisc,kernels/calls/calls.lds.S,$(filter-out $(FTT_DEPS),$(filter %.c,$^)))

%/calls.elf: FTT_CFLAGS += $(FTT_VERSION_FLAGS)
%/calls.elf: FTT_INDIRECT := :operation_
%/calls.elf: FTT_CFLAGS += -finstrument-functions-exclude-file-list=/dispatch.c,/ring.h,/channel.c

PRODUCT += $(FIRMWARE)/calls.elf
$(FIRMWARE)/calls.elf: FTT_STACK_CHECK := 1
$(FIRMWARE)/calls.elf: $(CALLS_DEPS)
	$(link_calls)
