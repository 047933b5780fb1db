/* SPDX-License-Identifier: GPL-2.0-only */
/* Links the firmware between the mailboxes and the staging area. */
#include <foundry_tt/l1.h>

ENTRY(vectors)

PHDRS {
	text PT_LOAD FLAGS(5);
}

SECTIONS {
	.text FTT_L1_FIRMWARE : {
		KEEP(*(.text.vectors))
		*(.text .text.* .rodata .rodata.* .srodata .srodata.*)
		. = ALIGN(16);
	} :text
	.data : { *(.data .data.* .sdata .sdata.* .sbss .sbss.* .bss .bss.* COMMON) }
	.ftt_protocol 0 (INFO) : { KEEP(*(.ftt_protocol)) }
	/DISCARD/ : { *(.eh_frame) }
}

ASSERT(ADDR(.text) + SIZEOF(.text) <= FTT_L1_STAGING, "the firmware is too large")
ASSERT(SIZEOF(.data) == 0, "five processors share this image, so it can have no variables")
