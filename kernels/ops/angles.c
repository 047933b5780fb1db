// SPDX-License-Identifier: GPL-2.0-only
/*
 * ANGLES: cosines and sines of positions times frequencies.
 *
 * Only the fraction of a turn matters, and one rounded product would lose most of that. So a
 * position is cut into two pieces of 12 bits and a frequency into four. Their eight products are
 * exact, and each drops its whole turns before they are added.
 */
#include <foundry_tt/rows.h>

#include "across.h"

#define PIECE_BITS	12
#define PIECES		4
#define GROUP_ROWS	4

/* A position's two pieces lie in the even and the odd columns, and a frequency's in four groups. */
#define POSITIONS	DST_TILE(1)
#define FREQUENCIES	DST_TILE(2)
#define TURNS		DST_TILE(3)
#define ODD_COLUMNS	2

/* From here on, a float has no fraction. */
#define WHOLE		0x1p23f
#define TAU		6.283185307179586

enum { X, T, U };

/* Takes the nearest whole number from X. Overwrites registers 1 and 2. */
static __attribute__((__noinline__)) void drop_whole_turns(void)
{
	ftt_vector_abs(T, X);
	ftt_vector_constant(U, WHOLE);
	ftt_vector_if_less(U, T);
	ftt_vector_constant(U, 0);
	ftt_vector_end_if();
	ftt_vector_move(T, X);
	tt_issue(TT_SFPKEEPSGN(T, U));
	tt_issue(TT_SFPMAD(U, X, TT_ONE, T));
	tt_issue(TT_SFPMAD_MINUS(U, T, TT_ONE, U));
	ftt_vector_mad_minus(X, U, TT_ONE, X);
}

/* An integer that is added to the bits of a large power of two becomes a float's low bits. */
ftt_inline void make_float(u32 reg, float power, float less)
{
	ftt_vector_constant(T, power);
	tt_issue(TT_SFPIADD(reg, T));
	ftt_vector_constant(T, power + less);
	tt_issue(TT_SFPMAD_MINUS(reg, T, TT_ONE, reg));
}

static void cut_positions(u32 rows)
{
	ftt_for_each_place(row, rows) {
		ftt_vector_load(FIRST, POSITIONS + row);
		tt_issue(TT_SFPLOADI_INTEGER(SECOND, (1 << PIECE_BITS) - 1));
		tt_issue(TT_SFPAND(SECOND, FIRST));
		make_float(SECOND, WHOLE, 0);
		ftt_vector_set(T, FTT_POSITION_LIMIT);
		tt_issue(TT_SFPIADD(FIRST, T));
		tt_issue(TT_SFPSHFT(FIRST, -PIECE_BITS));
		make_float(FIRST, WHOLE * (1 << PIECE_BITS), FTT_POSITION_LIMIT);
		lanes_broadcast(0);
		ftt_vector_store(FIRST, POSITIONS + row);
		ftt_vector_store(SECOND, POSITIONS + ODD_COLUMNS + row);
	}
}

/* Positions are whole, so whole turns in a frequency make no difference. */
static __attribute__((__noinline__)) void cut_frequency(u32 place)
{
	drop_whole_turns();
	tt_issue(TT_SFPSHFT_FROM(T, X, -PIECE_BITS));
	tt_issue(TT_SFPSHFT(T, PIECE_BITS));
	tt_issue(TT_SFPMAD_MINUS(X, T, TT_ONE, X));
	ftt_vector_store(T, place);
	ftt_vector_store(X, place + GROUP_ROWS);
}

static void find_turns(u32 places)
{
	enum { SUM = 4, LOW };

	ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
		lanes_load_rows(FREQUENCIES + quarter);
		ftt_vector_move(LOW, 1);
		cut_frequency(FREQUENCIES + quarter);
		ftt_vector_move(X, LOW);
		cut_frequency(FREQUENCIES + quarter + 2 * GROUP_ROWS);
	}
	ftt_for_each_place(place, places) {
		ftt_vector_constant(SUM, 0);
		ftt_for_each_place(piece, (PIECES - 1) * GROUP_ROWS | ODD_COLUMNS) {
			ftt_vector_load(X, POSITIONS + (place & FTT_PLACE_ROWS) +
					(piece & ODD_COLUMNS));
			ftt_vector_load(T, FREQUENCIES + (place & FTT_PLACE_QUARTERS) +
					(piece & ~ODD_COLUMNS));
			tt_issue(TT_SFPMUL(X, X, T));
			drop_whole_turns();
			tt_issue(TT_SFPMAD(X, X, TT_ONE, SUM));
			drop_whole_turns();
			ftt_vector_move(SUM, X);
		}
		ftt_vector_store(SUM, TURNS + place);
	}
}

ftt_inline void add_term(u32 series, u32 square, float coefficient)
{
	ftt_vector_constant(3, coefficient);
	tt_issue(TT_SFPMAD(series, series, square, 3));
}

/* Taylor's series for X, which is within a quarter turn of zero. Overwrites registers 1 to 3. */
static __attribute__((__noinline__)) void find_sine(void)
{
	const double squared = TAU * TAU, fifth = squared * squared * TAU;

	tt_issue(TT_SFPMUL(U, X, X));
	ftt_vector_constant(T, -fifth * squared * squared * squared / 39916800);
	add_term(T, U, fifth * squared * squared / 362880);
	add_term(T, U, -fifth * squared / 5040);
	add_term(T, U, fifth / 120);
	add_term(T, U, -TAU * squared / 6);
	add_term(T, U, TAU);
	tt_issue(TT_SFPMUL(X, X, T));
}

static void fill(const struct flow *flow, bool sines)
{
	enum { TURN = 4, HALF, FACTOR };

	ftt_vector_constant(HALF, 0.5f);
	ftt_vector_set(FACTOR, flow->op->words[0]);
	ftt_for_each_place(place, flow->exact.places) {
		ftt_vector_load(TURN, TURNS + place);
		if (sines) {
			ftt_vector_abs(X, TURN);
			ftt_vector_mad_minus(T, X, TT_ONE, HALF);
			ftt_vector_sort(X, T);
			find_sine();
			tt_issue(TT_SFPKEEPSGN(TURN, X));
		} else {
			/* By way of half the angle, so that no turn at all gives exactly one. */
			tt_issue(TT_SFPMUL(X, TURN, HALF));
			find_sine();
			tt_issue(TT_SFPMAD(T, X, TT_ONE, X));
			tt_issue(TT_SFPMAD_MINUS(TURN, X, T, TT_ONE));
		}
		tt_issue(TT_SFPMUL(X, TURN, FACTOR));
		ftt_exact_store(&flow->exact, DST_TILE(flow->tile) + place);
	}
}

/* They lie down the tile's first column. Failing at once would leave the other TRISCs waiting. */
static void check_positions(struct flow *flow, const s32 *tile, u32 count)
{
	const s32 most = FTT_FAIL_INDEX / 2 - 1;

	for (u32 row = 0; row < count && !flow->failure; row++) {
		s32 position = tile[(row + (row & TT_FACE_ROWS)) * TT_FACE_ROWS];

		if (position >= FTT_POSITION_LIMIT)
			flow->failure = FTT_FAIL_INDEX | ftt_min(position, most);
		else if (position <= -FTT_POSITION_LIMIT)
			flow->failure = FTT_FAIL_INDEX | ~ftt_min(~position, most);
	}
}

static void load_positions(struct flow *flow, u32 tile_row)
{
	u32 page = 0;

	if (FTT_PROCESSOR == FTT_TRISC0) {
		page = flow_take(&flow->cb[FTT_CB_A]);
		check_positions(flow, (const s32 *)page,
				ftt_min(flow->op->tiles.m - tile_row * FTT_TILE_DIM, FTT_TILE_DIM));
	}
	ftt_exact_load(&flow->exact, FTT_TILE_FP32, page, POSITIONS / TT_TILE_ROWS);
	if (ON_MATH)
		cut_positions(flow->exact.places & FTT_PLACE_ROWS);
}

/* The cosines leave through FTT_CB_OUT and the sines through FTT_CB_C, by turns. */
ftt_inline void swap_outputs(struct flow *flow)
{
	struct ftt_cb other = flow->cb[FTT_CB_C];

	flow->cb[FTT_CB_C] = flow->cb[FTT_CB_OUT];
	flow->cb[FTT_CB_OUT] = other;
}

u32 op_angles(const struct ftt_op_plan *op, const struct part *part)
{
	struct flow flow;

	flow_open(&flow, op);
	for (u32 row = 0; row < part->rows; row++) {
		for (u32 block = 0; block < 2 * part->columns; block++) {
			const bool sines = block % 2;

			flow_begin(&flow);
			if (!block)
				load_positions(&flow, part->first_row + row);
			if (!sines)
				flow_load(&flow, FTT_CB_B, FREQUENCIES / TT_TILE_ROWS);
			if (ON_MATH && !sines)
				find_turns(flow.exact.places);
			if (ON_MATH)
				fill(&flow, sines);
			flow_emit(&flow);
			if (FTT_PROCESSOR == FTT_TRISC2)
				swap_outputs(&flow);
		}
	}
	return flow_close(&flow);
}
