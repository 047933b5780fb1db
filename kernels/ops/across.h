/* SPDX-License-Identifier: GPL-2.0-only */
/* Choosing lanes of the vector unit, and moving values between them, for the ops on rows. */
#ifndef ACROSS_H
#define ACROSS_H

#include "flow.h"

/* A function that only TRISC1 calls, so that the others' images leave it out. */
#define MATH_ONLY(function)	(ON_MATH ? (function) : NULL)

/* The first row of a tile of Dst. */
#define DST_TILE(n)		((n) * TT_TILE_ROWS)

/* Values are combined two at a time, so that each fills the other's pauses, in these registers. */
enum { FIRST = 4, SECOND };

enum combine { BY_SUM, BY_MAX };

/* The bits of the value that changes no other. */
ftt_inline u32 lanes_neutral(enum combine how)
{
	return how == BY_MAX ? ftt_float_bits(-__builtin_inff()) : 0;
}

/* Combines a register, which is lost, into another. */
ftt_inline void lanes_merge(enum combine how, u32 into, u32 from)
{
	if (how == BY_MAX)
		tt_issue(TT_SFPSWAP(from, into));
	else
		tt_issue(TT_SFPMAD(into, from, TT_ONE, into));
}

/* Combines registers 0 and 1 into FIRST and SECOND. */
ftt_inline void lanes_combine(enum combine how)
{
	lanes_merge(how, FIRST, 0);
	lanes_merge(how, SECOND, 1);
}

/* Combines each row's lanes, in FIRST and in SECOND. Overwrites registers 0 and 1. */
void lanes_reduce(enum combine how);

/* Combines their four rows. Overwrites the other registers. */
void lanes_reduce_rows(enum combine how);

/* Gives every lane of FIRST and SECOND what one of its row has. Overwrites registers 0 to 3. */
void lanes_broadcast(u32 lane);

/* These narrow the lanes until ftt_vector_end_if(), and overwrite registers 2 and 3. */
void lanes_only(u32 lane);
/* Those that hold one of a tile's first @columns, in the quarter that @place is in. */
void lanes_before(u32 columns, u32 place);

/* Loads row 0 at @place into all of register 0, and row 1 into 1. Overwrites every register. */
ftt_inline void lanes_load_rows(u32 place)
{
	ftt_vector_load(0, place);
	ftt_vector_move(1, 0);
	ftt_vector_move(2, 0);
	ftt_vector_move(3, 0);
	tt_issue(TT_SFPTRANSP);
}

#endif
