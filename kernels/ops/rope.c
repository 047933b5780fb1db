// SPDX-License-Identifier: GPL-2.0-only
/*
 * ROPE: each element times its cosine, plus its partner times its sine.
 *
 * A column's cosines and sines stay in Dst for a whole panel, whose rows of tiles are then heads.
 */
#include <foundry_tt/rows.h>

#include "across.h"

/* Tiles of Dst. The second of a pair has its own in the upper half. */
#define COSINES		1
#define SINES		2
#define VALUES		3
/* Partners that are shifted are put together in one tile, from those that pass through another. */
#define PARTNERS	(VALUES + FTT_DST_TILES)
#define SOURCE		(COSINES + FTT_DST_TILES)

#define ODD_COLUMNS	2
/* With both factors this much smaller, no product overflows. */
#define HEADROOM	0x1p65f

/* How far the tiles of FTT_CB_PARTNERS have come, in this row. */
struct source {
	struct ftt_cb cb;
	u32 taken;
};

/* Drops tiles until @count have been taken. */
ftt_inline void skip_to(struct source *source, u32 count)
{
	for (; FTT_PROCESSOR == FTT_TRISC0 && source->taken < count; source->taken++)
		flow_take(&source->cb);
}

/* Copies the columns from @from of SOURCE to those from @to of PARTNERS, to the end of its face. */
static void shift_columns(u32 rows, u32 to, u32 from)
{
	for (u32 odd = 0; odd < 2; odd++) {
		u32 shift = from - to + odd, place = (to & TT_FACE_ROWS) + odd * ODD_COLUMNS;

		ftt_for_each_place(row, rows) {
			ftt_vector_load(0, DST_TILE(SOURCE) + row + (from & TT_FACE_ROWS) +
					shift % 2 * ODD_COLUMNS);
			for (u32 lanes = shift / 2; lanes % FTT_VECTOR_COLUMNS; lanes++)
				tt_issue(TT_SFPROTATE(0, 0));
			lanes_before(to, place);
			ftt_vector_else();
			ftt_vector_store(0, DST_TILE(PARTNERS) + row + place);
			ftt_vector_end_if();
		}
	}
}

/* The first half's partners come from the source's first lap, and the second's from its second. */
static void gather_partners(struct flow *flow, struct source *source, u32 column, u32 turned)
{
	const u32 half = turned / 2, end = ftt_min(column + FTT_TILE_DIM, turned);
	const u32 lap = (turned + FTT_TILE_DIM - 1) & -FTT_TILE_DIM;

	while (column < end) {
		u32 from = column < half ? column + half : column - half + lap;

		if (source->taken <= from / FTT_TILE_DIM) {
			skip_to(source, from / FTT_TILE_DIM);
			ftt_exact_load(&flow->exact, flow->format[FTT_CB_A],
				       ON_MATH ? 0 : flow_take(&source->cb), SOURCE);
			source->taken = from / FTT_TILE_DIM + 1;
		}
		if (ON_MATH)
			shift_columns(flow->exact.places & FTT_PLACE_ROWS, column % FTT_TILE_DIM,
				      from % FTT_TILE_DIM);
		column += ftt_min(TT_FACE_ROWS - column % TT_FACE_ROWS,
				  ftt_min(TT_FACE_ROWS - from % TT_FACE_ROWS,
					  (column < half ? half : turned) - column));
	}
	if (column == turned) {
		skip_to(source, 2 * lap / FTT_TILE_DIM);
		source->taken = 0;
	}
}

enum { X, T, U, V, VALUE, PARTNER, COSINE, SINE };

/* A product may overflow though the sum does not. Where X is not finite, try smaller ones. */
ftt_inline void mend_overflow(void)
{
	ftt_vector_abs(T, X);
	ftt_vector_constant(U, __builtin_inff());
	ftt_vector_if_less(T, U);
	ftt_vector_else();
	ftt_vector_constant(V, 1 / HEADROOM);
	tt_issue(TT_SFPMUL(T, VALUE, V));
	tt_issue(TT_SFPMUL(COSINE, COSINE, V));
	tt_issue(TT_SFPMUL(PARTNER, PARTNER, V));
	tt_issue(TT_SFPMUL(SINE, SINE, V));
	tt_issue(TT_SFPMUL(T, T, COSINE));
	tt_issue(TT_SFPMUL(SINE, PARTNER, SINE));
	ftt_vector_constant(V, HEADROOM);
	tt_issue(TT_SFPMAD(T, T, TT_ONE, SINE));
	tt_issue(TT_SFPMUL(T, T, V));
	/* An infinity whose factor has underflowed gives NaN, which ranks above infinity. */
	ftt_vector_constant(U, __builtin_nanf(""));
	ftt_vector_if_less(T, U);
	tt_issue(TT_SFPMUL(X, T, V));
	ftt_vector_end_if();
}

/* Turns the first @columns of the tile in the half of Dst from row @base, and copies the others. */
static void turn(const struct flow *flow, u32 base, u32 to_partner, u32 columns)
{
	const struct ftt_exact exact = flow->exact;
	const u32 out = DST_TILE(flow->tile);

	ftt_for_each_place(place, exact.places) {
		ftt_vector_load(VALUE, base + DST_TILE(VALUES) + place);
		ftt_vector_load(COSINE, base + DST_TILE(COSINES) + place);
		tt_issue(TT_SFPMUL(X, VALUE, COSINE));
		ftt_vector_load(PARTNER, (base + DST_TILE(VALUES) + place) ^ to_partner);
		ftt_vector_load(SINE, base + DST_TILE(SINES) + place);
		tt_issue(TT_SFPMAD(X, PARTNER, SINE, X));
		mend_overflow();
		if (columns < FTT_TILE_DIM) {
			lanes_before(columns, place);
			ftt_vector_else();
			ftt_vector_move(X, VALUE);
			ftt_vector_end_if();
		}
		ftt_exact_store(&exact, out + place);
	}
}

/* Loads a tile, or a pair of them. */
static __attribute__((__noinline__)) void load(struct flow *flow, enum ftt_op_cb cb, u32 tile,
					       u32 end)
{
	for (u32 half = 0; half < end; half += FTT_DST_TILES)
		flow_load(flow, cb, half + tile);
}

u32 op_rope(const struct ftt_op_plan *op, const struct part *part)
{
	const enum ftt_partners partners = op->words[FTT_ROPE_PARTNERS];
	const u32 turned = op->words[FTT_ROPE_COLUMNS], step = op->tiles.parts_n * FTT_TILE_DIM;
	const u32 end = partners == FTT_PARTNERS_PAIRED ? 2 * FTT_DST_TILES : FTT_DST_TILES;
	const u32 to_partner = partners == FTT_PARTNERS_BESIDE ? ODD_COLUMNS :
			       DST_TILE(FTT_DST_TILES);
	const u32 panel = op->tiles.panel;
	struct source source;
	struct flow flow;

	flow_open(&flow, op);
	source.taken = 0;
	if (partners == FTT_PARTNERS_SHIFTED && FTT_PROCESSOR == FTT_TRISC0)
		source.cb = ftt_cb_open(FTT_CB_PARTNERS);
	/* Dst that has never been written must not be read. */
	if (partners == FTT_PARTNERS_SHIFTED && ON_MATH)
		ftt_for_each_place(place, flow.exact.places)
			ftt_vector_store(TT_ZERO, DST_TILE(PARTNERS) + place);
	for (u32 first = 0; first < part->rows; first += panel) {
		u32 column = part->j * FTT_TILE_DIM;

		for (u32 left = part->columns; left; left--, column += step) {
			for (u32 row = 0; row < panel; row++) {
				flow_begin(&flow);
				if (!row) {
					load(&flow, FTT_CB_B, COSINES, end);
					load(&flow, FTT_CB_C, SINES, end);
				}
				load(&flow, FTT_CB_A, VALUES, end);
				if (partners == FTT_PARTNERS_SHIFTED && column < turned &&
				    FTT_PROCESSOR != FTT_TRISC2)
					gather_partners(&flow, &source, column, turned);
				for (u32 half = 0; half < end; half += FTT_DST_TILES) {
					if (half)
						flow_begin(&flow);
					if (ON_MATH)
						turn(&flow, DST_TILE(half), to_partner,
						     turned - ftt_min(column, turned));
					flow_emit(&flow);
				}
			}
		}
	}
	return flow_close(&flow);
}
