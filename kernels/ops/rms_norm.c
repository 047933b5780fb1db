// SPDX-License-Identifier: GPL-2.0-only
/*
 * RMS_NORM: each row over the root of its mean square plus epsilon, times a row of weights.
 *
 * Squares span twice the range of fp32. So they are summed three times over: as they are, and
 * after scaling the values down and up by a power of two. At least one sum neither overflows nor
 * loses anything that matters to underflow, and the row's factor comes from that.
 */
#include "flow.h"

/* FTT_CB_C brings each whole row, before FTT_CB_A brings this core's part of it. */
enum { WORD_EPSILON, WORD_RECIPROCAL_N };

#define ROOT_OF_SCALE	0x1p40f
#define SCALE		(ROOT_OF_SCALE * ROOT_OF_SCALE)
/* The plain sum is used if its mean, with epsilon, lies between these. */
#define LEAST_PLAIN	0x1p-80f
#define MOST_PLAIN	0x1p126f

/* This tile holds three vectors for every four rows: first the sums, and then the factors. */
#define KEPT		(FLOW_KEPT_TILE(0) * TT_TILE_ROWS)
#define PLAIN_SUM	KEPT
#define DOWN_SUM	(KEPT + 2)
#define UP_SUM		(KEPT + TT_FACE_ROWS)
#define FIRST_FACTOR	PLAIN_SUM
#define SECOND_FACTOR	DOWN_SUM
#define SAFE_FACTOR	UP_SUM

#define SQUARED_TILE	FLOW_KEPT_TILE(1)

/* So that rounding errors stay small in a long row, runs of tiles are summed apart, in this one. */
#define RUN_TILES	32
#define RUN		((FLOW_BLOCK_TILES - 1) * TT_TILE_ROWS)
#define IN_RUN(place)	((place) - KEPT + RUN)

static void clear_padding(u32 rows, u32 columns)
{
	enum { COLUMN, LAST };

	tt_issue(TT_SFPLOADI_INTEGER(COLUMN, TT_FACE_ROWS - 1));
	tt_issue(TT_SFPAND(COLUMN, TT_TWICE_LANE));
	ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
		ftt_vector_set(LAST, columns - 1 - (quarter & TT_FACE_ROWS) - !!(quarter & 2));
		ftt_vector_if_less(LAST, COLUMN);
		ftt_for_each_place(row, rows)
			ftt_vector_store(TT_ZERO, SQUARED_TILE * TT_TILE_ROWS + row + quarter);
		ftt_vector_end_if();
	}
}

/* These registers outlast flow_load() and clear_padding(). */
enum { PLAIN_RUN = 3, DOWN_RUN, UP_RUN, SHRINK, GROW };

ftt_inline void load_runs(u32 row)
{
	ftt_vector_load(PLAIN_RUN, IN_RUN(PLAIN_SUM) + row);
	ftt_vector_load(DOWN_RUN, IN_RUN(DOWN_SUM) + row);
	ftt_vector_load(UP_RUN, IN_RUN(UP_SUM) + row);
}

ftt_inline void store_runs(u32 row)
{
	ftt_vector_store(PLAIN_RUN, IN_RUN(PLAIN_SUM) + row);
	ftt_vector_store(DOWN_RUN, IN_RUN(DOWN_SUM) + row);
	ftt_vector_store(UP_RUN, IN_RUN(UP_SUM) + row);
}

ftt_inline void add_squares(u32 row)
{
	enum { X, SMALLER, LARGER };

#pragma GCC unroll 4
	for (u32 quarter = 0; quarter < FTT_VECTOR_QUARTERS; quarter++) {
		ftt_vector_load(X, ftt_vector_place(SQUARED_TILE, 0, quarter) + row);
		tt_issue(TT_SFPMUL(SMALLER, X, SHRINK));
		tt_issue(TT_SFPMUL(LARGER, X, GROW));
		tt_issue(TT_SFPMAD(PLAIN_RUN, X, X, PLAIN_RUN));
		tt_issue(TT_SFPMAD(DOWN_RUN, SMALLER, SMALLER, DOWN_RUN));
		tt_issue(TT_SFPMAD(UP_RUN, LARGER, LARGER, UP_RUN));
	}
}

/* Sums @tiles more tiles, the last of which has @columns. Up to four rows stay in registers. */
ftt_inline void add_run(struct flow *flow, u32 rows, u32 tiles, u32 columns)
{
	if (ON_MATH) {
		ftt_vector_constant(SHRINK, 1 / SCALE);
		ftt_vector_constant(GROW, SCALE);
		load_runs(0);
	}
	while (tiles--) {
		flow_load(flow, FTT_CB_C, SQUARED_TILE);
		if (!ON_MATH)
			continue;
		if (!tiles && columns < FTT_TILE_DIM)
			clear_padding(rows, columns);
		ftt_for_each_place(row, rows) {
			add_squares(row);
			if (!rows)
				break;
			store_runs(row);
			load_runs((row - rows) & rows);
		}
	}
	if (ON_MATH)
		store_runs(0);
}

static void end_run(u32 places)
{
	enum { SUM, PART };

	ftt_for_each_place(place, places) {
		ftt_vector_load(SUM, KEPT + place);
		ftt_vector_load(PART, RUN + place);
		tt_issue(TT_SFPMAD(SUM, SUM, TT_ONE, PART));
		ftt_vector_store(TT_ZERO, RUN + place);
		ftt_vector_store(SUM, KEPT + place);
	}
}

/* Turns the sum at @place into the mean plus epsilon, both times the square of @scale. */
static void find_mean(const struct ftt_op_plan *op, u32 place, u32 scale)
{
	enum { SUM, SCRATCH, EPSILON };

	ftt_vector_load(SUM, place);
	ftt_vector_row_sum(SUM);
	ftt_vector_set(EPSILON, op->words[WORD_EPSILON]);
	ftt_vector_set(SCRATCH, scale);
	ftt_vector_mul(EPSILON, EPSILON, SCRATCH);
	ftt_vector_mul(EPSILON, EPSILON, SCRATCH);
	ftt_vector_set(SCRATCH, op->words[WORD_RECIPROCAL_N]);
	ftt_vector_mad(SUM, SUM, SCRATCH, EPSILON);
	ftt_vector_store(SUM, place);
}

/* The row's factor may lie outside fp32, so it is kept as the product of two. */
static void find_factors(const struct ftt_op_plan *op, u32 row)
{
	enum { MEAN, PLAIN, LIMIT, FIRST = 4, SAFE };

	find_mean(op, PLAIN_SUM + row, ftt_float_bits(1));
	find_mean(op, DOWN_SUM + row, ftt_float_bits(1 / SCALE));
	find_mean(op, UP_SUM + row, ftt_float_bits(SCALE));

	ftt_vector_load(PLAIN, PLAIN_SUM + row);
	tt_issue(TT_SFPMOV(MEAN, PLAIN));
	ftt_vector_constant(FIRST, 1);
	ftt_vector_constant(LIMIT, MOST_PLAIN);
	ftt_vector_if_less(LIMIT, PLAIN);
	ftt_vector_load(MEAN, DOWN_SUM + row);
	ftt_vector_constant(FIRST, 1 / ROOT_OF_SCALE);
	ftt_vector_end_if();
	tt_issue(TT_SFPMOV(SAFE, FIRST));
	ftt_vector_constant(LIMIT, LEAST_PLAIN);
	ftt_vector_if_less(PLAIN, LIMIT);
	ftt_vector_load(MEAN, UP_SUM + row);
	ftt_vector_constant(FIRST, ROOT_OF_SCALE);
	ftt_vector_end_if();

	ftt_vector_rsqrt();
	/* Beside an infinity, finite values become zero whatever their weights. */
	ftt_vector_if_zero(MEAN);
	ftt_vector_constant(SAFE, 0);
	ftt_vector_end_if();
	ftt_vector_mul(MEAN, MEAN, FIRST);
	ftt_vector_store(FIRST, FIRST_FACTOR + row);
	ftt_vector_store(MEAN, SECOND_FACTOR + row);
	ftt_vector_store(SAFE, SAFE_FACTOR + row);
}

static void measure_rows(struct flow *flow)
{
	const struct ftt_tile_plan *plan = &flow->op->tiles;
	u32 places = flow->exact.places, rows = places & FTT_PLACE_ROWS;

	flow_begin(flow);
	if (ON_MATH) {
		ftt_for_each_place(place, places) {
			ftt_vector_store(TT_ZERO, KEPT + place);
			ftt_vector_store(TT_ZERO, RUN + place);
		}
	}
	for_each_piece(at, tiles, plan->nt, RUN_TILES) {
		add_run(flow, rows, tiles, plan->n - (at + tiles - 1) * FTT_TILE_DIM);
		if (ON_MATH)
			end_run(places);
	}
	if (ON_MATH)
		ftt_for_each_place(row, rows)
			find_factors(flow->op, row);
}

/* Copies a tile's first row to the three below it. */
static void spread_row(u32 first)
{
	ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
		ftt_vector_load(0, first + quarter);
		tt_issue(TT_SFPMOV(1, 0));
		tt_issue(TT_SFPMOV(2, 0));
		tt_issue(TT_SFPMOV(3, 0));
		tt_issue(TT_SFPTRANSP);
		ftt_vector_store(0, first + quarter);
	}
}

/*
 * A value that is tiny beside its row underflows when it is normalised, though a large weight
 * would bring it back. There the weight is applied first, to a factor that cannot overflow it.
 */
static void scale(const struct ftt_exact exact, u32 values, u32 weights)
{
	enum { X, NORMAL, WEIGHTED, WEIGHT, FIRST, SECOND, SAFE };

	ftt_for_each_place(row, exact.places & FTT_PLACE_ROWS) {
		ftt_vector_load(FIRST, FIRST_FACTOR + row);
		ftt_vector_load(SECOND, SECOND_FACTOR + row);
		ftt_vector_load(SAFE, SAFE_FACTOR + row);
		ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
			ftt_vector_load(X, values + row + quarter);
			ftt_vector_load(WEIGHT, weights + quarter);
			tt_issue(TT_SFPMUL(NORMAL, X, FIRST));
			tt_issue(TT_SFPMUL(WEIGHTED, WEIGHT, SAFE));
			tt_issue(TT_SFPMUL(NORMAL, NORMAL, SECOND));
			tt_issue(TT_SFPMUL(WEIGHTED, WEIGHTED, X));
			tt_issue(TT_SFPMUL(X, NORMAL, WEIGHT));
			ftt_vector_abs(NORMAL, NORMAL);
			ftt_vector_if_zero(NORMAL);
			tt_issue(TT_SFPMUL(X, WEIGHTED, SECOND));
			ftt_vector_end_if();
			ftt_exact_store(&exact, values + row + quarter);
		}
	}
}

u32 op_rms_norm(const struct ftt_op_plan *op, const struct part *part)
{
	struct flow flow;

	flow_open(&flow, op);
	for (u32 row = 0; row < part->rows; row++) {
		measure_rows(&flow);
		for (u32 column = 0; column < part->columns; column++) {
			u32 values = flow.tile * TT_TILE_ROWS, weights = values + TT_TILE_ROWS;

			flow_begin(&flow);
			flow_load(&flow, FTT_CB_A, flow.tile);
			flow_load(&flow, FTT_CB_B, flow.tile + 1);
			if (ON_MATH && op->tiles.thin_rows != 1)
				spread_row(weights);
			if (ON_MATH)
				scale(flow.exact, values, weights);
			flow_emit(&flow);
		}
	}
	return flow_close(&flow);
}
