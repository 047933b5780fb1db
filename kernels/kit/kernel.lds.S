/* SPDX-License-Identifier: MIT */
/* Links a kernel at its processor's slab, with its variables in private RAM. */
#include <foundry_tt/l1.h>

#ifndef FTT_HOME	/* from a script that includes this one */
#define FTT_HOME	FTT_L1_SLAB(FTT_PROCESSOR)
#define FTT_HOME_BYTES	FTT_SLAB_BYTES
#endif
#define DATA_LIMIT (FTT_PRIVATE_BYTES(FTT_PROCESSOR) - FTT_MIN_STACK_BYTES)

ENTRY(entry)

PHDRS {
	text PT_LOAD FLAGS(5);
	data PT_LOAD FLAGS(6);
}

SECTIONS {
	.text FTT_HOME : {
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
		LONG(ADDR(.text)) LONG(ADDR(.text)) LONG(FTT_HOME_BYTES)
		LONG(ADDR(.data)) LONG(ADDR(.data)) LONG(DATA_LIMIT)
	}
	.ftt_protocol 0 (INFO) : { KEEP(*(.ftt_protocol)) }
	.ftt_map 0 (INFO) : { KEEP(*(.ftt_map)) }
	/DISCARD/ : { *(.eh_frame) }
}

/* excess.awk reads these from the map. */
ftt_slab_used = SIZEOF(.text) + SIZEOF(.data);
ftt_slab_limit = FTT_HOME_BYTES;
ftt_ram_used = SIZEOF(.data) + SIZEOF(.bss);
ftt_ram_limit = DATA_LIMIT;

ASSERT(ftt_slab_used <= ftt_slab_limit, "the kernel does not fit its slab")
ASSERT(ftt_ram_used <= ftt_ram_limit, "the variables leave no room for a stack")
