# SPDX-License-Identifier: GPL-2.0-only
# The resident firmware. It is built with the kernel kit, for BRISC. kernels/build.mk adds the
# built-in ops to it, to make the one file that the driver loads.

FTT_OUT := $(B)/kernels/
FIRMWARE := $(B)/firmware/foundry_tt
IMAGES := $(B)/images
include kernels/kit/kit.mk include/foundry_tt/protocol.mk

$(IMAGES)/%.elf: FTT_STACK_CHECK := 0
$(IMAGES)/%.elf $(FIRMWARE)/%.elf: FTT_CFLAGS += -Wshadow -Wmissing-prototypes $(WERROR)

$(IMAGES)/resident.elf: FTT_CFLAGS += $(FTT_VERSION_FLAGS)
$(IMAGES)/resident.elf: $(wildcard firmware/*.[chS]) $(FTT_DEPS) $(FTT_SHARED)
	$(call ftt_link,brisc,firmware/firmware.lds.S,firmware/start.S $(wildcard firmware/*.c))
