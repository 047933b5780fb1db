# SPDX-License-Identifier: GPL-2.0-only
# The resident firmware. It is built with the kernel kit, for BRISC.

FTT_OUT := $(B)/kernels/
FIRMWARE := $(B)/firmware/foundry_tt
include kernels/kit/kit.mk

PRODUCT += $(FIRMWARE)/firmware.elf
$(FIRMWARE)/%.elf: FTT_STACK_CHECK := 0
$(FIRMWARE)/%.elf: FTT_CFLAGS += -Wshadow -Wmissing-prototypes $(WERROR)

$(FIRMWARE)/firmware.elf: $(wildcard firmware/*.[chS]) $(FTT_DEPS)
	$(call ftt_link,brisc,firmware/firmware.lds.S,firmware/start.S $(wildcard firmware/*.c))
