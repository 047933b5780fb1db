/* SPDX-License-Identifier: GPL-2.0-only */
/* What the two halves of MATMUL's planner share: a product, and a way to cut it. */
#ifndef FTT_OPS_MATMUL_H
#define FTT_OPS_MATMUL_H

#include <foundry_tt/matmul.h>

#include "../plan.h"

/* A reader that keeps fewer in flight leaves DRAM idle. */
#define FTT_MIN_STREAM_TILES 16

/**
 * struct ftt_product - What matters of a product for how it is cut.
 * @shape: The group.
 * @room: L1 for the pages of A and B.
 * @a_bytes: The size of a page of A.
 * @b_bytes: That of a tile of B.
 * @out_bytes: That of a tile of the result.
 * @flags: Bits of &enum ftt_matmul_flag.
 * @one_b: All its matrices have the same B.
 * @short_b: B takes two phases in SrcA.
 * @b_in_runs: The tiles of a column of B follow one another.
 * @plain: It is one matrix, whose operands all move as whole tiles that need no padding.
 */
struct ftt_product {
	const struct ftt_shape *shape;
	u32 room;
	u32 a_bytes, b_bytes, out_bytes;
	u32 flags;
	bool one_b, short_b, b_in_runs, plain;
};

/**
 * struct ftt_cut - A way to divide a product.
 * @tiles: Its parts. In a grid, cores that have the same columns share B.
 * @a_sharers: How many cores share A, which is the length of the grid's lines; or 1.
 * @clocks: About how long it takes.
 */
struct ftt_cut {
	struct ftt_tile_plan tiles;
	u32 a_sharers;
	u64 clocks;
};

static inline u32 ftt_b_sharers(const struct ftt_tile_plan *tiles)
{
	return tiles->multicast ? tiles->parts_m : 1;
}

static inline bool ftt_is_direct(const struct ftt_product *product, const struct ftt_cut *cut)
{
	return product->plain && cut->tiles.multicast;
}

/* How many tiles of sums wait from one slice to the next. */
static inline u32 ftt_waiting_sums(const struct ftt_tile_plan *tiles)
{
	return tiles->keep_a && tiles->keep_a < tiles->kt ? tiles->panel * tiles->per_n : 0;
}

/* Whether each core's BRISC starts with a run of weights that only it needs. */
static inline bool ftt_reads_ahead(const struct ftt_product *product,
				   const struct ftt_tile_plan *tiles)
{
	return product->plain && product->b_in_runs && tiles->multicast == FTT_ROWS_DOWN &&
	       tiles->parts_m == 1 && !(product->flags & FTT_MATMUL_EXCHANGED) &&
	       !ftt_waiting_sums(tiles);
}

u32 ftt_noc0_rows(const struct ftt_product *product, const struct ftt_cut *cut);
struct ftt_cut ftt_cut_product(const struct ftt_product *product, const struct ftt_tile_plan *work);

#endif
