// SPDX-License-Identifier: GPL-2.0-only
/*
 * Proves at every boot that the coprocessor adds correctly. A core's reset leaves its
 * queued instructions, semaphores and source banks as they were, so a kernel that was
 * cut off can block it or shift its operands by one tile. Then this check hangs or fails.
 */
#include <ftt/compute.h>
#include <ftt/noc.h>

#include "firmware.h"

#define ROUNDS		2
#define INPUT(round)	(FTT_L1_CB_ARENA + (round) * FTT_TILE_BYTES)
#define OUTPUT(round)	INPUT(ROUNDS + (round))
/* Two bf16 values of 2 to the power of @n. */
#define POWER_PAIR(n)	(((127 + (n)) << 7) * (1 << 16 | 1))
/* One word in each row of a face. */
#define SAMPLE_STRIDE	36

#define UNBLOCK_PASSES	8
#define UNBLOCK_PAUSE	16
#define SEMAPHORE_POST	0
#define SEMAPHORE_GET	1

enum step { DRAINED = 1, COMPUTED };

static void pause(void)
{
	for (u32 i = 0; i < UNBLOCK_PAUSE; i++)
		asm volatile("nop");
}

/* Takes every semaphore through one and zero, which ends a wait for either. */
static void unblock(void)
{
	for (u32 n = 0; n < UNBLOCK_PASSES * FTT_TENSIX_SEMAPHORES; n++) {
		volatile u32 *semaphore = &ftt_word(FTT_TENSIX_SEMAPHORE(n % FTT_TENSIX_SEMAPHORES));

		if (!*semaphore)
			*semaphore = SEMAPHORE_POST;
		pause();
		while (*semaphore)
			*semaphore = SEMAPHORE_GET;
		pause();
	}
}

static void add_tiles(u32 processor)
{
	struct ftt_dst dst;

	if (processor == FTT_TRISC0) {
		ftt_unpack_init(FTT_TILE_BF16);
		for (u32 round = 0; round < ROUNDS; round++) {
			ftt_unpack(TT_SRC_A, INPUT(round));
			ftt_unpack(TT_SRC_B, INPUT(round));
		}
	} else if (processor == FTT_TRISC1) {
		dst = ftt_math_init(2);
		ftt_math_select(FTT_MATH_ADD, false);
		for (u32 round = 0; round < ROUNDS; round++) {
			ftt_dst_acquire();
			ftt_dst_select(dst.half, 0);
			ftt_math();
			ftt_dst_commit(&dst);
		}
	} else {
		dst = ftt_pack_init(2);
		for (u32 round = 0; round < ROUNDS; round++) {
			ftt_pack_acquire();
			ftt_pack(&dst, 0, OUTPUT(round));
			ftt_pack_release(&dst);
		}
	}
}

static void finish_step(enum step step)
{
	tt_wait_at(FTT_TENSIX_THREAD_IDLE);
	self->done = step;
}

/* The TRISCs' part. */
void health_assist(u32 processor)
{
	if (processor == FTT_TRISC0 && boot_info->after_fault)
		unblock();
	tt_issue(TT_SETC16(TT_THREAD_BANK, 0));
	/* TRISC2 must not find a count that an earlier kernel left. */
	if (processor == FTT_TRISC1)
		tt_issue(TT_SEMINIT(FTT_DST_SEMAPHORE, 2));
	finish_step(DRAINED);
	await(signals->test_step == DRAINED);
	add_tiles(processor);
	finish_step(COMPUTED);
}

static void await_step(enum step step)
{
	for (u32 processor = FTT_TRISC0; processor <= FTT_TRISC2; processor++)
		ftt_wait(ftt_core->processor[processor].done == step, FTT_WAIT_PROCESSOR,
			 processor);
}

bool health_check(void)
{
	ftt_word(FTT_DST_CLOCK_GATING) = 0;
	await_step(DRAINED);
	for (u32 round = 0; round < ROUNDS; round++)
		ftt_l1_fill(INPUT(round), POWER_PAIR(2 * round), FTT_TILE_BYTES);
	ftt_l1_fill(OUTPUT(0), 0, ROUNDS * FTT_TILE_BYTES);
	signals->test_step = DRAINED;
	await_step(COMPUTED);
	for (u32 round = 0; round < ROUNDS; round++)
		for (u32 at = 0; at < FTT_TILE_BYTES; at += SAMPLE_STRIDE)
			if (ftt_word(OUTPUT(round) + at) != POWER_PAIR(2 * round + 1))
				return false;
	return true;
}
