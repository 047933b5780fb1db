/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The addend of MATMUL. It is added last and on the vector unit, so it is rounded once, and the
 * matrix unit never sees a NaN or an infinity in it.
 */
#ifndef PRODUCT_ADDEND_H
#define PRODUCT_ADDEND_H

#include "product.h"

#define VECTOR_ROWS	4
/* Registers 0 to 3 hold four rows of sums, and these what is added to them. */
#define ADDEND		FTT_VECTOR_QUARTERS

/* Brings a tile into the ring, for TRISC0 and TRISC1 alike. The unpacker is left set up for that. */
static inline void load_tile(u32 format, u32 address, u32 ring, bool first)
{
	struct ftt_exact exact = {
		.places = FTT_PLACE_ROWS | FTT_PLACE_QUARTERS,
		.unpacking = first ? NEVER : format,
	};

	if (FTT_PROCESSOR == FTT_TRISC1) {
		tt_issue(TT_STALLWAIT(TT_MATRIX));
		ftt_dst_select(0, 0);
		tt_issue(TT_SETC16(TT_THREAD_SRC_A_GIVEN, 1));
	}
	ftt_exact_load(&exact, format, address, ring % RING_TILES);
	if (FTT_PROCESSOR == FTT_TRISC1)
		tt_issue(TT_SETC16(TT_THREAD_SRC_A_GIVEN, 0));
}

ftt_inline u32 ring_place(u32 ring)
{
	return ring % RING_TILES * TT_TILE_ROWS;
}

ftt_inline void select_place(u32 place)
{
	tt_push(TT_SETC16(TT_THREAD_DST, place));
}

ftt_inline void load_quarters(u32 first_register)
{
#pragma GCC unroll 4
	for (u32 i = 0; i < FTT_VECTOR_QUARTERS; i++)
		tt_issue(TT_SFPLOAD(first_register + i, ftt_vector_place(0, 0, i)));
}

/* Fills all rows of the addend's registers with the first row of a tile. */
static inline void spread_bias(u32 ring)
{
	select_place(ring_place(ring));
	load_quarters(ADDEND);
	tt_issue(TT_SFPTRANSP);
#pragma GCC unroll 3
	for (u32 i = 1; i < VECTOR_ROWS; i++)
		tt_issue(TT_SFPMOV(ADDEND + i, ADDEND));
	tt_issue(TT_SFPTRANSP);
}

/* To the first @rows rows from place @to, adds those from @from, or the bias if that is NEVER. */
static inline void add_rows(u32 to, u32 from, u32 rows)
{
	for (u32 row = 0; row < rows; row += VECTOR_ROWS) {
		u32 place = ftt_vector_place(0, row, 0);

		if (from != NEVER) {
			select_place(from + place);
			load_quarters(ADDEND);
		}
		select_place(to + place);
		load_quarters(0);
#pragma GCC unroll 4
		for (u32 i = 0; i < FTT_VECTOR_QUARTERS; i++)
			tt_issue(TT_SFPMAD(i, i, TT_ONE, ADDEND + i));
#pragma GCC unroll 4
		for (u32 i = 0; i < FTT_VECTOR_QUARTERS; i++)
			tt_issue(TT_SFPSTORE(i, ftt_vector_place(0, 0, i)));
	}
}

#endif
