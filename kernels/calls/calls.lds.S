/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adds the dispatch table and the overlays to a kernel's script. Every overlay is linked at one
 * address, in a section that no segment loads; the driver finds it by name.
 */
#include <foundry_tt/dispatch.h>

#if FTT_OVERLAYS != 8
#error "EACH_OVERLAY must name them all"
#endif
#define EACH_OVERLAY(X)	X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
#define NAME(n)		.overlay##n
#define BYTES(n)	LONG(SIZEOF(NAME(n)))
#define SECTION(n)	NAME(n) FTT_L1_OVERLAY (COPY) : { *(NAME(n).text NAME(n).rodata) }
#define FITS(n)		ASSERT(SIZEOF(NAME(n)) <= FTT_OVERLAY_BYTES, "an overlay exceeds 12 KiB")

#define FTT_MORE_TEXT				\
	. = ALIGN(4);				\
	calls_start = .;			\
	KEEP(*(.calls))				\
	calls_end = .;				\
	overlay_bytes = .;			\
	EACH_OVERLAY(BYTES)

#include "../kit/kernel.lds.S"

SECTIONS {
	EACH_OVERLAY(SECTION)
}

EACH_OVERLAY(FITS)
NOCROSSREFS(EACH_OVERLAY(NAME))
