# SPDX-License-Identifier: GPL-2.0-only
# The five images of the built-in ops. Any other NAME.c in the tree can be built with the
# kit's own rules, as $(FTT_OUT)NAME.PROCESSOR.elf.

ops_brisc := reader.c stream.c move.c
ops_ncrisc := $(ops_brisc)
ops_trisc0 := $(filter-out $(ops_brisc),$(notdir $(wildcard kernels/ops/*.c)))
ops_trisc1 := $(ops_trisc0)
ops_trisc2 := $(ops_trisc0)

PRODUCT += $(FTT_PROCESSORS:%=$(FIRMWARE)/ops-%.elf)
$(FIRMWARE)/ops-%.elf: $(wildcard kernels/ops/*) $(FTT_DEPS)
	$(call ftt_link,$*,$(FTT_KIT)/kernel.lds.S,$(addprefix kernels/ops/,$(ops_$*)))

include $(wildcard kernels/*/build.mk)
