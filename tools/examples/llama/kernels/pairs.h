/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All five processors of a program that turns pairs of 32-column rows into single ones on
 * the vector unit. The file that includes this supplies the three functions declared first.
 */
#ifndef LLAMA_PAIRS_H
#define LLAMA_PAIRS_H

#include <ftt/vector.h>

#include "rows.h"

/* Starts reading a pair into row 0 of two tiles. */
static void read_pair(const u32 *args, u32 pair, u32 first, u32 second);
/* Replaces row 0 of Dst's tile 0 with a function of it and of tile 1's. */
static void combine(void);
/* Starts writing row 0 of that tile. */
static void write_result(const u32 *args, u32 pair, u32 tile);

ftt_inline bool ends_batch(const struct ftt_cb *cb, u32 pair, u32 count)
{
	return cb->count % PAIRS_BATCH == 0 || pair + ftt_group->cores >= count;
}

static void read_pairs(const u32 *args)
{
	struct ftt_cb pairs = ftt_cb_open(CB_PAIRS);

	for_each_own(pair, args[PAIRS_COUNT]) {
		u32 page = ftt_cb_reserve(&pairs);

		read_pair(args, pair, page, page + TILE_BYTES);
		if (ends_batch(&pairs, pair, args[PAIRS_COUNT])) {
			ftt_read_wait();
			ftt_cb_push(&pairs);
		}
	}
}

/* The vector unit sees only Dst, and a tile gets there by having zeros added to it. */
static void unpack_pairs(const u32 *args)
{
	u32 zeros = ftt_buffer_l1(ftt_arg_buffer(args[PAIRS_ZEROS]));
	struct ftt_cb pairs = ftt_cb_open(CB_PAIRS);

	ftt_unpack_init(FTT_TILE_BF16);
	ftt_unpack_thin(TT_SRC_A);
	ftt_unpack_thin(TT_SRC_B);
	for_each_own(pair, args[PAIRS_COUNT]) {
		u32 page = ftt_cb_take(&pairs);

		ftt_block_begin();
		for (u32 tile = 0; tile < 2; tile++) {
			ftt_unpack(TT_SRC_A, page + tile * TILE_BYTES);
			ftt_unpack(TT_SRC_B, zeros);
		}
		tt_drain();
		ftt_cb_pop(&pairs);
	}
}

static void combine_pairs(const u32 *args)
{
	struct ftt_dst dst = ftt_math_init(2);

	ftt_math_select(FTT_MATH_ADD, true);
	for_each_own(pair, args[PAIRS_COUNT]) {
		ftt_block_begin();
		ftt_dst_acquire();
		for (u32 tile = 0; tile < 2; tile++) {
			ftt_dst_select(dst.half, tile);
			ftt_math();
		}
		tt_issue(TT_STALLWAIT(TT_MATRIX));
		ftt_dst_select(dst.half, 0);
		combine();
		ftt_dst_commit(&dst);
	}
}

static void pack_results(const u32 *args)
{
	struct ftt_cb results = ftt_cb_open(CB_RESULTS);
	struct ftt_dst dst = ftt_pack_init(2);

	for_each_own(pair, args[PAIRS_COUNT]) {
		ftt_block_begin();
		ftt_pack_acquire();
		ftt_pack(&dst, 0, ftt_cb_reserve(&results));
		ftt_pack_release(&dst);
		ftt_cb_push(&results);
	}
}

static void write_results(const u32 *args)
{
	struct ftt_cb results = ftt_cb_open(CB_RESULTS);

	for_each_own(pair, args[PAIRS_COUNT]) {
		write_result(args, pair, ftt_cb_take(&results));
		if (ends_batch(&results, pair, args[PAIRS_COUNT])) {
			ftt_write_wait();
			ftt_cb_pop(&results);
		}
	}
}

u32 entry(const u32 *args)
{
	if (FTT_PROCESSOR == FTT_BRISC)
		read_pairs(args);
	else if (FTT_PROCESSOR == FTT_TRISC0)
		unpack_pairs(args);
	else if (FTT_PROCESSOR == FTT_TRISC1)
		combine_pairs(args);
	else if (FTT_PROCESSOR == FTT_TRISC2)
		pack_results(args);
	else
		write_results(args);
	return 0;
}

#endif
