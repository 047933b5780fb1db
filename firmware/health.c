// SPDX-License-Identifier: GPL-2.0-only
/*
 * Proves at every boot that the coprocessor adds correctly, once it has been unblocked and its
 * configuration restored. The two sums differ, which shows operands that are shifted by a tile.
 * One is negative, which shows ReLU, and both overwrite other numbers, which shows accumulation.
 */
#include <ftt/noc.h>

#include "orders.h"

#define ROUNDS		2
/* Kernels do not pack to the slabs, so what is left of an earlier one's tile cannot land here. */
#define INPUT(round)	(FTT_L1_SLAB(0) + (round) * FTT_TILE_BYTES)
#define OUTPUT(round)	INPUT(ROUNDS + (round))
/* Two bf16 values of 2 to the power of @n, which are negative in odd rounds. */
#define POWER_PAIR(round, n)	(((round) % 2 << 15 | (127 + (n)) << 7) * (1U << 16 | 1))
/* One word in each row of a face. */
#define SAMPLE_STRIDE	36

/* A packer that was cut off in mid-tile ignores a new address until it is told that the tile ends. */
static void end_packers_tile(void)
{
	tt_configure(TT_CFG_PACK_ADDRESS, ftt_tile_address(OUTPUT(ROUNDS)), TT_PACKER);
	tt_issue(TT_PACR(1, 1));
}

void add_tiles(enum thread thread)
{
	struct ftt_dst dst;

	if (thread == UNPACK) {
		ftt_unpack_init(FTT_TILE_BF16);
		for (u32 round = 0; round < ROUNDS; round++) {
			ftt_unpack(TT_SRC_A, INPUT(round));
			ftt_unpack(TT_SRC_B, INPUT(round));
		}
	} else if (thread == MATH) {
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
			if (!round)
				end_packers_tile();
			ftt_pack(&dst, 0, OUTPUT(round));
			ftt_pack_release(&dst);
		}
	}
}

static void await_thread(enum thread thread)
{
	ftt_wait(is_idle(thread), FTT_WAIT_PROCESSOR, FTT_TRISC0 + thread);
}

static bool adds_correctly(void)
{
	give_order(MATH, ORDER_CLEAR);
	for (u32 round = 0; round < ROUNDS; round++)
		ftt_l1_fill(INPUT(round), POWER_PAIR(round, 2 * round), FTT_TILE_BYTES);
	ftt_l1_fill(OUTPUT(0), POWER_PAIR(0, 0), ROUNDS * FTT_TILE_BYTES);
	await_thread(MATH);
	for (enum thread thread = UNPACK; thread < THREADS; thread++)
		give_order(thread, ORDER_ADD);
	for (enum thread thread = UNPACK; thread < THREADS; thread++)
		await_thread(thread);
	for (u32 round = 0; round < ROUNDS; round++)
		for (u32 at = 0; at < FTT_TILE_BYTES; at += SAMPLE_STRIDE)
			if (ftt_word(OUTPUT(round) + at) != POWER_PAIR(round, 2 * round + 1))
				return false;
	return true;
}

bool health_check(void)
{
	if (!unblock())
		return false;
	/* A kernel that gave back a bank it did not have can leave one that unblock() cannot reach. */
	if (!adds_correctly()) {
		reset_banks();
		if (!adds_correctly())
			return false;
	}
	for (enum thread thread = UNPACK; thread < THREADS; thread++)
		give_order(thread, ORDER_SERVE);
	return true;
}
