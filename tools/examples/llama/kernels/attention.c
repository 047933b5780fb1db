// SPDX-License-Identifier: GPL-2.0-only
/*
 * softmax(Q K^T / sqrt(head size)) V for each bundle of heads, in one pass over the cache.
 *
 * A span of positions at a time, scores form in the lower half of Dst and become shares,
 * 2^(scale * (score - the peak so far)). Those go through L1 to multiply the values into the
 * upper half, which shrinks whenever the peak rises and is finally divided by the shares'
 * total. So scores never leave fp32, and L1 does not limit the context.
 */
#include <ftt/vector.h>

#include "rows.h"

enum { SCORES, OUTPUT };
enum vector_register { X, LIMIT, SCRATCH, PEAK = 4, TOTAL, FACTOR, SCALE };

/* Beyond any score, with room left to subtract one. */
#define HUGE_SCORE	1e30f
#define SIGN_BIT	31
/* A shift by this leaves a column of a face. */
#define COLUMN_SHIFT	28

struct work {
	u32 bundles;
	u32 width;		/* of a head, in tiles */
	u32 position;
	u32 tiles;		/* rows of tiles in the cache, up to the position */
};

/* @count is how many rows of tiles the span has. */
#define for_each_span(at, count, work) \
	for (u32 at = 0, count; (count = ftt_min((work)->tiles - at, SPAN_TILES)); at += count)

static void read_page(struct ftt_cb *cb, u32 arg, u64 offset, u32 bytes)
{
	ftt_read(ftt_arg_buffer(arg), offset, ftt_cb_reserve(cb), bytes);
	ftt_read_wait();
	ftt_cb_push(cb);
}

static void read_cache(const u32 *args, const struct work *work, u32 bundle, struct ftt_cb *cb,
		       u32 arg)
{
	u32 kv_head = bundle * args[CACHE_KV_HEADS] / work->bundles;
	u32 bytes = work->width * TILE_BYTES;

	for_each_span(at, count, work)
		read_page(cb, arg, (u64)kv_head * args[CACHE_HEAD_BYTES] + at * bytes, count * bytes);
}

static void read_queries_and_keys(const u32 *args, const struct work *work)
{
	struct ftt_cb queries = ftt_cb_open(CB_QUERIES), keys = ftt_cb_open(CB_KEYS);
	u32 bytes = queries.page_bytes;

	for_each_own(bundle, work->bundles) {
		read_page(&queries, args[ATTENTION_QUERIES], bundle * bytes, bytes);
		read_cache(args, work, bundle, &keys, args[CACHE_KEYS]);
	}
}

static void read_values_and_write(const u32 *args, const struct work *work)
{
	struct ftt_cb values = ftt_cb_open(CB_VALUES), outputs = ftt_cb_open(CB_OUTPUTS);
	u32 rows = args[CACHE_BUNDLE], width = work->width;

	for_each_own(bundle, work->bundles) {
		u32 page;

		read_cache(args, work, bundle, &values, args[CACHE_VALUES]);
		page = ftt_cb_take(&outputs);
		for (u32 i = 0; i < rows * width; i++)
			write_row(args[ATTENTION_OUT], (bundle * rows * width + i) * TILE_BYTES,
				  FACE_BYTES, page + row_offset(i / width, i % width, 0, width));
		ftt_write_wait();
		ftt_cb_pop(&outputs);
	}
}

/* A span's tiles meet the query's by their column, or the shares' by their row. */
static void unpack_span(u32 cache, u32 rows, u32 columns, u32 other, bool keys)
{
	ftt_unpack_transpose(FTT_TILE_BF16, keys);
	for (u32 row = 0; row < rows; row++) {
		for (u32 column = 0; column < columns; column++, cache += TILE_BYTES) {
			ftt_unpack(TT_SRC_A, cache);
			ftt_unpack(TT_SRC_B, other + (keys ? column : row) * TILE_BYTES);
		}
	}
}

static void unpack(const struct work *work)
{
	struct ftt_cb queries = ftt_cb_open(CB_QUERIES), keys = ftt_cb_open(CB_KEYS);
	struct ftt_cb values = ftt_cb_open(CB_VALUES), shares = ftt_cb_open(CB_SHARES);

	ftt_unpack_init(FTT_TILE_BF16);
	for_each_own(bundle, work->bundles) {
		u32 query = ftt_cb_take(&queries);

		for_each_span(at, count, work) {
			ftt_block_begin();
			unpack_span(ftt_cb_take(&keys), count, work->width, query, true);
			unpack_span(ftt_cb_take(&values), count, work->width, ftt_cb_take(&shares),
				    false);
			tt_drain();
			ftt_cb_pop(&keys);
			ftt_cb_pop(&values);
			ftt_cb_pop(&shares);
		}
		ftt_cb_pop(&queries);
	}
}

/* Leaves tile 0 of the scores selected, for the vector unit. */
static void multiply_span(u32 half, u32 rows, u32 columns)
{
	for (u32 row = 0; row < rows; row++) {
		for (u32 column = 0; column < columns; column++) {
			ftt_dst_select(half, half == SCORES ? row : column);
			ftt_math();
			ftt_release_a();
		}
	}
	tt_issue(TT_STALLWAIT(TT_MATRIX));
	ftt_dst_select(SCORES, 0);
}

ftt_inline u32 nth_place(u32 half, u32 n)
{
	return half * TT_HALF_ROWS +
	       ftt_vector_place(n / FTT_VECTOR_QUARTERS, 0, n % FTT_VECTOR_QUARTERS);
}

/* Caps each score at a huge number, whose sign is that of @last less the score's column. */
static void hide_future(u32 tile, u32 last)
{
	for (u32 quarter = 0; quarter < FTT_VECTOR_QUARTERS; quarter++) {
		tt_issue(TT_SFPMOV(LIMIT, TT_TWICE_LANE));
		tt_issue(TT_SFPSHFT(LIMIT, COLUMN_SHIFT));
		tt_issue(TT_SFPSHFT(LIMIT, -COLUMN_SHIFT));
		ftt_vector_set(SCRATCH, last - quarter / 2 * FACE_SIDE - quarter % 2);
		tt_issue(TT_SFPISUB(LIMIT, SCRATCH));
		tt_issue(TT_SFPSHFT(LIMIT, -SIGN_BIT));
		tt_issue(TT_SFPSHFT(LIMIT, SIGN_BIT));
		ftt_vector_constant(SCRATCH, HUGE_SCORE);
		tt_issue(TT_SFPIADD(LIMIT, SCRATCH));

		ftt_vector_load(X, ftt_vector_place(tile, 0, quarter));
		ftt_vector_sort(X, LIMIT);
		ftt_vector_store(X, ftt_vector_place(tile, 0, quarter));
	}
}

static void score_to_share(void)
{
	ftt_vector_mad_minus(X, PEAK, TT_ONE, X);
	ftt_vector_mad(X, X, SCALE, TT_ZERO);
	ftt_vector_exp2();
}

/* Leaves in FACTOR how much everything from earlier spans must shrink. */
static void softmax_span(u32 tiles)
{
	tt_issue(TT_SFPMOV(FACTOR, PEAK));
	for (u32 n = 0; n < tiles * FTT_VECTOR_QUARTERS; n++) {
		ftt_vector_load(X, nth_place(SCORES, n));
		ftt_vector_sort(X, PEAK);
	}
	ftt_vector_row_max(PEAK);
	tt_issue(TT_SFPMOV(X, FACTOR));
	score_to_share();
	tt_issue(TT_SFPMOV(FACTOR, X));

	ftt_vector_mad(TOTAL, TOTAL, FACTOR, TT_ZERO);
	for (u32 n = 0; n < tiles * FTT_VECTOR_QUARTERS; n++) {
		ftt_vector_load(X, nth_place(SCORES, n));
		score_to_share();
		ftt_vector_store(X, nth_place(SCORES, n));
		ftt_vector_mad(TOTAL, X, TT_ONE, TOTAL);
	}
}

static void scale_output(u32 tiles)
{
	for (u32 n = 0; n < tiles * FTT_VECTOR_QUARTERS; n++) {
		ftt_vector_load(X, nth_place(OUTPUT, n));
		ftt_vector_mad(X, X, FACTOR, TT_ZERO);
		ftt_vector_store(X, nth_place(OUTPUT, n));
	}
}

static void compute(const u32 *args, const struct work *work)
{
	struct ftt_dst dst = ftt_math_init(1);

	ftt_math_select(FTT_MATH_MATMUL, true);
	ftt_vector_set(SCALE, args[ATTENTION_SCALE]);
	for_each_own(bundle, work->bundles) {
		ftt_vector_constant(PEAK, -HUGE_SCORE);
		ftt_vector_constant(TOTAL, 0);
		for_each_span(at, count, work) {
			ftt_block_begin();
			ftt_dst_acquire();
			multiply_span(SCORES, count, work->width);
			if (at + count == work->tiles)
				hide_future(count - 1, work->position % TILE_SIDE);
			softmax_span(count);
			if (at)
				scale_output(work->width);
			ftt_dst_commit(&dst);
			multiply_span(OUTPUT, count, work->width);
		}
		ftt_vector_row_sum(TOTAL);
		tt_issue(TT_SFPMOV(X, TOTAL));
		ftt_vector_reciprocal();
		tt_issue(TT_SFPMOV(FACTOR, X));
		scale_output(work->width);
		ftt_dst_acquire();
		ftt_dst_commit(&dst);
	}
}

static void pack_half(u32 half, struct ftt_cb *cb, u32 tiles)
{
	struct ftt_dst dst = { .half = half };
	u32 page = ftt_cb_reserve(cb);

	ftt_pack_acquire();
	for (u32 tile = 0; tile < tiles; tile++)
		ftt_pack(&dst, tile, page + tile * TILE_BYTES);
	ftt_pack_release(&dst);
	ftt_cb_push(cb);
}

static void pack(const struct work *work)
{
	struct ftt_cb shares = ftt_cb_open(CB_SHARES), outputs = ftt_cb_open(CB_OUTPUTS);

	ftt_pack_init(1);
	for_each_own(bundle, work->bundles) {
		for_each_span(at, count, work) {
			ftt_block_begin();
			pack_half(SCORES, &shares, count);
		}
		pack_half(OUTPUT, &outputs, work->width);
	}
}

u32 entry(const u32 *args)
{
	u32 position = arg_step(args[CACHE_STEP])->position;
	const struct work work = {
		.bundles = args[CACHE_HEADS] / args[CACHE_BUNDLE],
		.width = args[CACHE_HEAD_TILES],
		.position = position,
		.tiles = position / TILE_SIDE + 1,
	};

	if (FTT_PROCESSOR == FTT_BRISC)
		read_queries_and_keys(args, &work);
	else if (FTT_PROCESSOR == FTT_TRISC0)
		unpack(&work);
	else if (FTT_PROCESSOR == FTT_TRISC1)
		compute(args, &work);
	else if (FTT_PROCESSOR == FTT_TRISC2)
		pack(&work);
	else
		read_values_and_write(args, &work);
	return 0;
}
