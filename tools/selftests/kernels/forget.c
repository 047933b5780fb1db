// SPDX-License-Identifier: GPL-2.0-only
/* Adds or multiplies tiles with one mistake. BRISC fails the job if that blocks a TRISC. */
/* Processors: brisc trisc0 trisc1 trisc2 */
#include <ftt/compute.h>

#include "forget.h"

#define TILE(n)		(FTT_L1_CB_ARENA + (n) * FTT_TILE_BYTES)
#define POLLS		1000

#define for_each_tile(tile) for (u32 tile = 0; tile < args[FORGET_TILES]; tile++)
#define makes(mistake)	(args[FORGET_MISTAKE] == (mistake))
#define makes_at(tile, mistake) \
	(makes(mistake) && (tile) >= args[FORGET_FROM] && (tile) < args[FORGET_UNTIL])

static void unpack(const u32 *args)
{
	if (!makes(NO_UNPACK_INIT))
		ftt_unpack_init(FTT_TILE_BF16);
	for_each_tile(tile) {
		ftt_block_begin();
		if (!makes_at(tile, NO_UNPACK_A) && !makes_at(tile, NO_UNPACKS))
			ftt_unpack(TT_SRC_A, TILE(tile % 2));
		if (makes(MISLEADING_UNPACK))
			tt_configure(TT_CFG_UNPACK(TT_SRC_B, TT_UNPACK_ADDRESS),
				     ftt_tile_address(TILE((tile + 1) % 2)), 0);
		else if (!makes_at(tile, NO_UNPACK_B) && !makes_at(tile, NO_UNPACKS))
			ftt_unpack(TT_SRC_B, TILE(2 + tile % 2));
		tt_drain();
	}
}

static void compute(const u32 *args)
{
	struct ftt_dst dst = makes(NO_MATH_INIT) ? (struct ftt_dst){ .toggle = 1 } : ftt_math_init(2);

	if (!makes(NO_MATH_SELECT))
		ftt_math_select(args[FORGET_MULTIPLIES] ? FTT_MATH_MATMUL : FTT_MATH_ADD, false);
	for_each_tile(tile) {
		if (!makes(NO_BLOCK_BEGIN))
			ftt_block_begin();
		if (!makes_at(tile, NO_DST_ACQUIRE))
			ftt_dst_acquire();
		ftt_dst_select(dst.half, 0);
		if (!makes_at(tile, NO_MATH)) {
			ftt_math();
			if (args[FORGET_MULTIPLIES] && !makes_at(tile, NO_RELEASE_A))
				ftt_release_a();
		}
		if (makes_at(tile, EXTRA_RELEASE_A))
			ftt_release_a();
		if (!makes_at(tile, NO_DST_COMMIT))
			ftt_dst_commit(&dst);
	}
	if (makes(UNFINISHED_RECORDING))
		tt_issue(TT_RECORD(0, 32));
}

static void pack(const u32 *args)
{
	struct ftt_dst dst = makes(NO_PACK_INIT) ? (struct ftt_dst){ .toggle = 1 } : ftt_pack_init(2);

	for_each_tile(tile) {
		ftt_block_begin();
		if (!makes_at(tile, NO_PACK_ACQUIRE))
			ftt_pack_acquire();
		if (!makes_at(tile, NO_PACK))
			ftt_pack(&dst, 0, TILE(4));
		if (!makes_at(tile, NO_PACK_RELEASE))
			ftt_pack_release(&dst);
	}
	if (makes(UNFINISHED_PACK))
		tt_issue(TT_PACR(0, 0));
}

static bool triscs_finish(void)
{
	bool running = true;

	/* The first polls could come before they have started. */
	for (u32 polls = 0; polls < POLLS; polls++) {
		ftt_fence();
		running = false;
		for (u32 processor = FTT_TRISC0; processor <= FTT_TRISC2; processor++)
			running |= ftt_core->processor[processor].state != FTT_STATE_IDLE;
	}
	return !running;
}

u32 entry(const u32 *args)
{
	if (FTT_PROCESSOR == FTT_BRISC)
		return !triscs_finish();
	if (makes(ALL_AWAIT_OPERANDS))
		tt_issue(TT_ELWADD(0, 0));
	else if (FTT_PROCESSOR == FTT_TRISC0)
		unpack(args);
	else if (FTT_PROCESSOR == FTT_TRISC1)
		compute(args);
	else
		pack(args);
	return 0;
}
