/* SPDX-License-Identifier: GPL-2.0-only */
/* The firmware's vectors, which set up the stack and tp before any C runs. */
#include <foundry_tt/queue.h>
#include <foundry_tt/l1.h>

	.section .ftt_protocol, ""
	.word	FTT_PROTOCOL

	.section .text.vectors, "ax"
	.globl	vectors
vectors:
	.irp	p, 0, 1, 2, 3, 4
	j	boot\p
	.endr
	j	abort
	j	flush_log

	.irp	p, 0, 1, 2, 3, 4
boot\p:
	li	a0, \p
	li	tp, FTT_L1_PROCESSOR(\p)
	jal	reset_stack
	.if	\p == FTT_BRISC
	j	entry_brisc
	.else
	j	entry_worker
	.endif
	.endr

/* A kernel that ends this way is not resumed, and its stack may have overflowed. */
abort:
	jal	reset_stack
	j	abort_kernel

reset_stack:
	li	sp, FTT_PRIVATE_RAM + FTT_MOVER_RAM_BYTES
	li	t0, FTT_L1_PROCESSOR(FTT_TRISC0)
	bltu	tp, t0, 1f
	li	sp, FTT_PRIVATE_RAM + FTT_TRISC_RAM_BYTES
1:	ret
