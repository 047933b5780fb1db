// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rotates one row of query, key and value heads by the position's angles, then puts the
 * queries in their bundles and appends the keys and values to the cache.
 */
#include "pairs.h"

enum vector_register { EVEN, ODD, COSINE, SINE, X, Y };

static void read_pair(const u32 *args, u32 pair, u32 first, u32 second)
{
	const u32 *cache = args + ROPE_CACHE;
	u32 width = cache[CACHE_HEAD_TILES], position = arg_step(cache[CACHE_STEP])->position;

	/* Values must not turn, and the angles of position 0 leave them exactly as they are. */
	if (pair / width >= cache[CACHE_HEADS] + cache[CACHE_KV_HEADS])
		position = 0;
	read_row(args[PAIRS_IN], pair * TILE_BYTES, first);
	read_row(args[ROPE_ANGLES], row_offset(position * ROWS_PER_ANGLE, pair % width, 0, width),
		 second);
}

/* Neighbouring columns turn together, and loads put such neighbours in the same lane. */
static void combine(void)
{
	for (u32 even = 0; even < FTT_VECTOR_QUARTERS; even += 2) {
		ftt_vector_load(EVEN, ftt_vector_place(0, 0, even));
		ftt_vector_load(ODD, ftt_vector_place(0, 0, even + 1));
		ftt_vector_load(COSINE, ftt_vector_place(1, 0, even));
		ftt_vector_load(SINE, ftt_vector_place(1, 0, even + 1));
		ftt_vector_mad(X, EVEN, COSINE, TT_ZERO);
		ftt_vector_mad_minus(X, ODD, SINE, X);
		ftt_vector_mad(Y, EVEN, SINE, TT_ZERO);
		ftt_vector_mad(Y, ODD, COSINE, Y);
		ftt_vector_store(X, ftt_vector_place(0, 0, even));
		ftt_vector_store(Y, ftt_vector_place(0, 0, even + 1));
	}
}

static void write_result(const u32 *args, u32 pair, u32 tile)
{
	const u32 *cache = args + ROPE_CACHE;
	u32 width = cache[CACHE_HEAD_TILES], position = arg_step(cache[CACHE_STEP])->position;
	u32 head = pair / width, bundle = cache[CACHE_BUNDLE], kv_head = head - cache[CACHE_HEADS];
	u32 target = args[PAIRS_OUT], row = position, gap = FACE_BYTES;
	u64 offset = 0;

	if (head < cache[CACHE_HEADS]) {
		row = head / bundle * TILE_SIDE + head % bundle;
	} else if (kv_head < cache[CACHE_KV_HEADS]) {
		/* Keys are unpacked transposed, so their second and third faces trade places. */
		target = cache[CACHE_KEYS];
		offset = (u64)kv_head * cache[CACHE_HEAD_BYTES] -
			 position / FACE_SIDE % 2 * FACE_BYTES;
		gap = 2 * FACE_BYTES;
	} else {
		target = cache[CACHE_VALUES];
		offset = (u64)(kv_head - cache[CACHE_KV_HEADS]) * cache[CACHE_HEAD_BYTES];
	}
	write_row(target, offset + row_offset(row, pair % width, 0, width), gap, tile);
}
