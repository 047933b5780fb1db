/* SPDX-License-Identifier: GPL-2.0-only */
/* A script that knows only the address of BRISC's slab, and leaves the variables there. */
ENTRY(entry)
PHDRS { text PT_LOAD; data PT_LOAD; }
SECTIONS {
	. = 0x15000;
	.text : { *(.text*) *(.rodata*) } :text
	.data : { *(.data* .sdata*) . = ALIGN(4); } :data
	.bss : { *(.sbss* .bss*) } :data
}
