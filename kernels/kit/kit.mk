# SPDX-License-Identifier: MIT
# Rules that build kernels. After `include .../kit.mk`, NAME.PROCESSOR.elf is made from
# NAME.c, for brisc, ncrisc, trisc0, trisc1 or trisc2. One source can serve several:
# FTT_PROCESSOR tells it which. NAME.ftt is a program file, which holds all five.
#
#   FTT_CFLAGS        more compiler flags
#   FTT_STACK_CHECK   1 checks the stack at every call; 0 only when the kernel returns
#   FTT_INDIRECT      a pattern for functions called through pointers, to count their stack
#   FTT_OUT           a prefix for the images, such as build/

FTT_KIT := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
# The headers in foundry_tt/ lie in the kit once it is installed.
FTT_INCLUDE := $(if $(wildcard $(FTT_KIT)/foundry_tt),$(FTT_KIT),$(FTT_KIT)/../../include)
FTT_CROSS ?= riscv64-unknown-elf-
FTT_STACK_CHECK ?= 1

# The cores have no compressed instructions, and address 0 is memory like any other.
FTT_ARCH := -misa-spec=2.2 -march=rv32im_zba_zbb -mabi=ilp32 -mstrict-align \
	-fno-delete-null-pointer-checks --param=min-pagesize=0
FTT_CC = $(FTT_CROSS)gcc $(FTT_ARCH) -std=gnu11 -O2 -g -ffreestanding -fno-strict-aliasing \
	-U__UINT32_TYPE__ -D__UINT32_TYPE__=unsigned -U__INT32_TYPE__ -D__INT32_TYPE__=int \
	-fno-tree-loop-distribute-patterns -ffunction-sections -fdata-sections \
	-Wall -Wextra -Wno-unused-parameter -I$(FTT_KIT) -I$(FTT_INCLUDE) $(FTT_UNFOLDED) \
	-include $(FTT_KIT)/ftt/trap.h
# At -Og the compiler cannot read a format to its end; see ftt/log.h.
FTT_UNFOLDED = $(if $(filter -Og,$(FTT_CFLAGS)),-DFTT_PRINTF_OUT_OF_LINE)
# For that -march, -lgcc would pick the 64-bit library.
FTT_LIBGCC = $(shell $(FTT_CROSS)gcc -march=rv32im -mabi=ilp32 -print-libgcc-file-name)
FTT_LDFLAGS := -nostdlib -Wl,--gc-sections,--nmagic,--no-warn-rwx-segments
FTT_CHECK_1 = -finstrument-functions \
	-finstrument-functions-exclude-file-list=$(FTT_KIT)/,foundry_tt/
FTT_SOURCES := $(wildcard $(FTT_KIT)/*.c)
FTT_DEPS := $(FTT_SOURCES) $(wildcard $(FTT_KIT)/*.h $(FTT_KIT)/ftt/*.h) \
	$(wildcard $(FTT_INCLUDE)/foundry_tt/*.h) \
	$(addprefix $(FTT_KIT)/,kernel.lds.S kit.mk usage.awk excess.awk)
FTT_PROCESSORS := brisc ncrisc trisc0 trisc1 trisc2
ftt_number_brisc := 0
ftt_number_ncrisc := 1
ftt_number_trisc0 := 2
ftt_number_trisc1 := 3
ftt_number_trisc2 := 4

# $(call ftt_link,PROCESSOR,SCRIPT,SOURCES): the recipe of an image, which prints its sizes.
# If the image does not link, the linker's map of it is kept.
define ftt_link
	@trap 'rm -rf $@.tmp' EXIT; trap 'exit 1' HUP INT TERM; set -e; \
	rm -rf $@.tmp $(basename $@).map; mkdir -p $@.tmp; \
	$(FTT_CROSS)cpp -P -undef -D__ASSEMBLER__ -DFTT_PROCESSOR=$(ftt_number_$(1)) \
		-I$(FTT_INCLUDE) $(2) -o $@.tmp/link.lds; \
	if ! $(FTT_CC) -DFTT_PROCESSOR=$(ftt_number_$(1)) $(FTT_CHECK_$(FTT_STACK_CHECK)) \
		-Wl,-Map=$@.tmp/map $(FTT_CFLAGS) -fcallgraph-info=su -dumpdir $@.tmp/ $(3) \
		$(FTT_SOURCES) $(FTT_LDFLAGS) -T $@.tmp/link.lds $(FTT_LIBGCC) -o $@; then \
		test -s $@.tmp/map; \
		mv $@.tmp/map $(basename $@).map; \
		awk -v image=$@ -f $(FTT_KIT)/excess.awk $(basename $@).map >&2; \
		exit 1; \
	fi; \
	$(FTT_CROSS)size -A $@ | awk -v image=$@ -v indirect='$(FTT_INDIRECT)' \
		-f $(FTT_KIT)/usage.awk - $@.tmp/*.ci
endef

# Code that is merged has no one line for a crash dump to name.
FTT_UNMERGED := -fno-crossjumping -fno-tree-tail-merge

define ftt_rule
$$(FTT_OUT)%.$(1).elf: %.c $$(FTT_DEPS)
	$$(call ftt_link,$(1),$$(FTT_KIT)/kernel.lds.S,$$(FTT_UNMERGED) \
		$$(filter-out $$(FTT_DEPS) %.h,$$^))
endef
$(foreach processor,$(FTT_PROCESSORS),$(eval $(call ftt_rule,$(processor))))

# An archive of PROCESSOR.elf. It starts with "map", which is empty unless the source has FTT_MAP().
$(FTT_OUT)%.ftt: $(foreach processor,$(FTT_PROCESSORS),$(FTT_OUT)%.$(processor).elf)
	@trap 'rm -rf $@.tmp' EXIT; trap 'exit 1' HUP INT TERM; set -e; \
	rm -rf $@.tmp; mkdir $@.tmp; \
	$(FTT_CROSS)objcopy -O binary -j .ftt_map --set-section-flags .ftt_map=alloc,load $< $@.tmp/map; \
	for processor in $(FTT_PROCESSORS); do \
		cp $(basename $@).$$processor.elf $@.tmp/$$processor.elf; \
	done; \
	$(FTT_CROSS)ar rcDS $@.tmp/archive $@.tmp/map $(FTT_PROCESSORS:%=$@.tmp/%.elf); \
	mv $@.tmp/archive $@
