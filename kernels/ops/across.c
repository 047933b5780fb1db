// SPDX-License-Identifier: GPL-2.0-only
/* Chooses lanes of the vector unit, and moves values between them. */
#include "across.h"

enum { COLUMN = 2, LIMIT };

/* Halving the distance, rather than doubling it, leaves the same bits in every lane. */
void lanes_reduce(enum combine how)
{
#pragma GCC unroll 3
	for (u32 distance = FTT_VECTOR_COLUMNS / 2; distance; distance /= 2) {
		tt_issue(TT_SFPROTATE(0, FIRST));
		tt_issue(TT_SFPROTATE(1, SECOND));
#pragma GCC unroll 3
		for (u32 i = 1; i < distance; i++) {
			tt_issue(TT_SFPROTATE(0, 0));
			tt_issue(TT_SFPROTATE(1, 1));
		}
		lanes_combine(how);
	}
}

/* Transposing four copies of a register leaves each of its rows in all of one. */
void lanes_reduce_rows(enum combine how)
{
#pragma GCC unroll 4
	for (u32 reg = 0; reg < FIRST; reg++)
		ftt_vector_move(reg, SECOND);
#pragma GCC unroll 3
	for (u32 reg = 1; reg < FIRST; reg++)
		ftt_vector_move(FIRST + reg, FIRST);
	tt_issue(TT_SFPTRANSP);
#pragma GCC unroll 3
	for (u32 reg = 1; reg < FIRST; reg++) {
		lanes_merge(how, 0, reg);
		lanes_merge(how, FIRST, FIRST + reg);
	}
	ftt_vector_move(SECOND, 0);
}

void lanes_broadcast(u32 lane)
{
	lanes_only(lane);
	ftt_vector_else();
	ftt_vector_constant(FIRST, -__builtin_inff());
	ftt_vector_constant(SECOND, -__builtin_inff());
	ftt_vector_end_if();
	lanes_reduce(BY_MAX);
}

/* The even column of its face that each lane holds. */
ftt_inline void find_columns(void)
{
	tt_issue(TT_SFPLOADI_INTEGER(COLUMN, TT_FACE_ROWS - 1));
	tt_issue(TT_SFPAND(COLUMN, TT_TWICE_LANE));
}

void lanes_only(u32 lane)
{
	find_columns();
	tt_push(TT_SFPLOADI_INTEGER(LIMIT, 2 * lane));
	tt_issue(TT_SFPISUB(COLUMN, LIMIT));
	ftt_vector_if_zero(COLUMN);
}

void lanes_before(u32 columns, u32 place)
{
	u32 first = (place & TT_FACE_ROWS) + place / 2 % 2;

	find_columns();
	tt_push(TT_SFPLOADI_INTEGER(LIMIT, columns - ftt_min(first, columns)));
	ftt_vector_if_less(COLUMN, LIMIT);
}
