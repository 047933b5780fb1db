/* SPDX-License-Identifier: MIT */
/* Links a kernel at its processor's slab, with its variables in private RAM. */
#include <foundry_tt/l1.h>

#define DATA_LIMIT (FTT_PRIVATE_BYTES(FTT_PROCESSOR) - FTT_MIN_STACK_BYTES)

ENTRY(entry)

PHDRS {
	text PT_LOAD FLAGS(5);
	data PT_LOAD FLAGS(6);
}

SECTIONS {
	.text FTT_L1_SLAB(FTT_PROCESSOR) : {
		*(.text.entry .text.*.entry)
		*(.text .text.* .rodata .rodata.* .srodata .srodata.*)
#ifdef FTT_MORE_TEXT	/* from a script that includes this one */
		FTT_MORE_TEXT
#endif
		. = ALIGN(16);
	} :text
	. = FTT_PRIVATE_RAM;
	.data : AT(ADDR(.text) + SIZEOF(.text)) {
		*(.data .data.* .sdata .sdata.*)
		. = ALIGN(4);
	} :data
	.bss : {
		*(.sbss .sbss.* .bss .bss.* COMMON)
		/* An empty segment would have no address to match its record below. */
		. += SIZEOF(.data) || ABSOLUTE(.) > FTT_PRIVATE_RAM ? 0 : 4;
		. = ALIGN(4);
	} :data
	.segments 0 (INFO) : {
		LONG(ADDR(.text)) LONG(ADDR(.text)) LONG(FTT_SLAB_BYTES)
		LONG(ADDR(.data)) LONG(ADDR(.data)) LONG(DATA_LIMIT)
	}
	.ftt_protocol 0 (INFO) : { KEEP(*(.ftt_protocol)) }
	/DISCARD/ : { *(.eh_frame) }
}

ASSERT(SIZEOF(.text) + SIZEOF(.data) <= FTT_SLAB_BYTES, "the kernel does not fit its 12 KiB slab")
ASSERT(SIZEOF(.data) + SIZEOF(.bss) <= DATA_LIMIT, "the variables leave no room for a stack")
