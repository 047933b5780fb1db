/* SPDX-License-Identifier: MIT */
/*
 * Turns traps into failures. The processors have no trap handler: ebreak only parks one, which
 * looks like a hang. kit.mk includes this in every source, so that the traps which the compiler
 * adds by itself, as for a division by a constant zero, are caught too.
 */
#ifndef FTT_TRAP_H
#define FTT_TRAP_H
#ifndef __ASSEMBLER__

/* The call is as long as the instruction. With -flto, one file holds several copies of this. */
__asm__(".ifndef .Lftt_trap\n"
	".set .Lftt_trap, 1\n"
	".macro ebreak\n"
	"jal ftt_trapped\n"
	".endm\n"
	".endif");

/* The compiler would merge a function's traps, and so their addresses, unless they differ. */
#define __builtin_trap() ({						\
	__asm__ volatile("ebreak # %0" :: "i"(__COUNTER__) : "memory");	\
	__builtin_unreachable();					\
})

#endif
#endif
