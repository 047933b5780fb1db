# SPDX-License-Identifier: GPL-2.0-only
# The version of the firmware is a checksum of the files beside this one, which hold all that it
# shares with the driver. So no change to a layout can forget to raise it. Kbuild reads this too.

FTT_SHARED := $(sort $(wildcard $(addprefix $(dir $(lastword $(MAKEFILE_LIST))),*.h *.def)))
FTT_VERSION := $(shell printf %08x $(firstword $(shell cat $(FTT_SHARED) | cksum)))
FTT_FIRMWARE := firmware-$(FTT_VERSION).elf
FTT_VERSION_FLAGS := -DFTT_PROTOCOL=0x$(FTT_VERSION) -DFTT_FIRMWARE='"$(FTT_FIRMWARE)"'
