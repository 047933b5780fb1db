# SPDX-License-Identifier: GPL-2.0-only
# The built-in ops: an image for each mover, and for each TRISC in each bundle that ops.def names.
# Each becomes a section of the firmware file, such as .DECODE.trisc0. Any other NAME.c in the
# tree can be built with the kit's own rules, as $(FTT_OUT)NAME.PROCESSOR.elf.

TRISCS := trisc0 trisc1 trisc2
BUNDLES := $(filter-out NONE,$(sort \
	$(shell sed -n 's/^FTT_OP.*, \(\w*\).$$/\1/p' include/foundry_tt/ops.def)))
MOVER_IMAGES := $(IMAGES)/movers.brisc.elf $(IMAGES)/movers.ncrisc.elf
OP_IMAGES := $(MOVER_IMAGES) $(foreach bundle,$(BUNDLES),$(TRISCS:%=$(IMAGES)/$(bundle).%.elf))

# Saving registers through shared routines frees a twentieth of the slab.
$(MOVER_IMAGES): FTT_CFLAGS += -msave-restore
$(MOVER_IMAGES): $(IMAGES)/movers.%.elf: $(wildcard kernels/movers/*) kernels/ops/ops.h \
		$(FTT_DEPS) $(FTT_SHARED)
	$(call ftt_link,$*,$(FTT_KIT)/kernel.lds.S,$(wildcard kernels/movers/*.c))

define bundle_rule
$(IMAGES)/$(1).%.elf: FTT_CFLAGS += -DFTT_BUNDLE=FTT_BUNDLE_$(1)
$(IMAGES)/$(1).%.elf: $(wildcard kernels/ops/*) $(FTT_DEPS) $(FTT_SHARED)
	$$(call ftt_link,$$*,$(FTT_KIT)/kernel.lds.S,$(wildcard kernels/ops/*.c))
endef
$(foreach bundle,$(BUNDLES),$(eval $(call bundle_rule,$(bundle))))

# $(call check_prefetch,BUNDLE): a recipe that fails unless the leader can fetch it ahead.
define check_prefetch
	$(FTT_CROSS)size -t $(TRISCS:%=$(IMAGES)/$(1).%.elf) | \
		awk 'END { print "FTT_ASSERT_PREFETCHED($(1), " $$1 + $$2 ");" }' | \
		$(FTT_CC) -include foundry_tt/queue.h -fsyntax-only -xc -

endef

PRODUCT += $(FIRMWARE)/$(FTT_FIRMWARE)
.PHONY: firmware
firmware: $(FIRMWARE)/$(FTT_FIRMWARE)
$(FIRMWARE)/$(FTT_FIRMWARE): $(IMAGES)/resident.elf $(OP_IMAGES)
	$(call say,PACK)
	$(foreach bundle,$(BUNDLES),$(call check_prefetch,$(bundle)))
	rm -f $(FIRMWARE)/firmware*.elf
	for image in $(OP_IMAGES); do $(FTT_CROSS)strip $$image -o $$image.bare || exit; done
	$(FTT_CROSS)objcopy $< $@ \
		$(foreach image,$(OP_IMAGES),--add-section .$(basename $(notdir $(image)))=$(image).bare)

include $(wildcard kernels/*/build.mk)
