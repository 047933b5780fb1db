# SPDX-License-Identifier: GPL-2.0-only
# The built-in ops: an image for each processor, which becomes a section of the firmware file, such
# as .ops.trisc0. Any other NAME.c in the tree can be built with the kit's own rules, as
# $(FTT_OUT)NAME.PROCESSOR.elf.

MOVER_IMAGES := $(IMAGES)/ops.brisc.elf $(IMAGES)/ops.ncrisc.elf
TRISC_IMAGES := $(IMAGES)/ops.trisc0.elf $(IMAGES)/ops.trisc1.elf $(IMAGES)/ops.trisc2.elf
OP_IMAGES := $(MOVER_IMAGES) $(TRISC_IMAGES)

$(OP_IMAGES): kernels/ops.lds.S $(FTT_DEPS) $(FTT_SHARED)

$(MOVER_IMAGES): $(IMAGES)/ops.%.elf: $(wildcard kernels/movers/* kernels/ops/*.h)
	$(call ftt_link,$*,kernels/ops.lds.S,$(wildcard kernels/movers/*.c))

$(TRISC_IMAGES): FTT_INDIRECT := _lanes
$(TRISC_IMAGES): $(IMAGES)/ops.%.elf: $(wildcard kernels/ops/*)
	$(call ftt_link,$*,kernels/ops.lds.S,$(wildcard kernels/ops/*.c))

PRODUCT += $(FIRMWARE)/$(FTT_FIRMWARE)
.PHONY: firmware
firmware: $(FIRMWARE)/$(FTT_FIRMWARE)
$(FIRMWARE)/$(FTT_FIRMWARE): $(IMAGES)/resident.elf $(OP_IMAGES)
	$(call say,PACK)
	rm -f $(FIRMWARE)/firmware*.elf
	for image in $(OP_IMAGES); do $(FTT_CROSS)strip $$image -o $$image.bare || exit; done
	$(FTT_CROSS)objcopy $< $@ \
		$(foreach image,$(OP_IMAGES),--add-section .$(basename $(notdir $(image)))=$(image).bare)

include $(wildcard kernels/*/build.mk)
