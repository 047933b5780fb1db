/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the values of a product's operands that the matrix unit would get wrong.
 *
 * That unit takes infinity and NaN for numbers, and forgets an overflow. Operands below 2^53 can
 * cause neither, so each is screened while it lies in its source register for a product anyway.
 *
 * A screen multiplies it by a power of two, the probe, in the last fidelity phase. There the probe
 * gives only zero bits, so every term is zero and nothing can cancel. Yet the unit still aligns the
 * sum in Dst to each term's exponent. That sum starts as one, and loses its only bit to a value of
 * 2^53 or more. Where the probe is zero, nothing is screened, which keeps padding out.
 *
 * Each operand's screens use a tile of Dst: sums in its first 32 rows, and then two probes. What is
 * in SrcB is screened by rows, and what is in SrcA by columns.
 */
#ifndef SCREEN_H
#define SCREEN_H

#include <ftt/exact.h>

/* The last phase takes 12 from a term's exponent, and the sum's one is 24 bits from the end. */
#define SCREEN_PROBE		0x1p-17f
#define SCREEN_CLEAN		0x3f80	/* one, in bf16 */

#define SCREEN_BLOCK_ROWS	8
#define SCREEN_SUM_ROWS		(4 * SCREEN_BLOCK_ROWS)
#define SCREEN_INNER_PROBE	SCREEN_SUM_ROWS
#define SCREEN_EDGE_PROBE	(SCREEN_SUM_ROWS + 4)

/* Address modes, named for what they add to the rows of SrcA or SrcB. */
enum {
	/* A whole product sets these two up itself, and a thin one leaves the next two unused. */
	MODE_B_8 = 0, MODE_B_24 = 1,
	MODE_THIN_B_8 = 2, MODE_THIN_B_48 = 3,
	MODE_B_8_LAST_PHASE = 5, MODE_A_16 = 6,
};

/* For TRISC1, after ftt_math_select(). */
ftt_inline void screen_init(bool thin)
{
	tt_issue(TT_SETC16(TT_THREAD_SRC_MODE(MODE_B_8_LAST_PHASE), TT_STEP(0, 8)));
	tt_issue(TT_SETC16(TT_THREAD_DST_MODE(MODE_B_8_LAST_PHASE), TT_PHASE_STEP(3)));
	tt_issue(TT_SETC16(TT_THREAD_SRC_MODE(MODE_A_16), TT_STEP(16, 0)));
	tt_issue(TT_SETC16(TT_THREAD_DST_MODE(MODE_A_16), 0));
	if (thin) {
		tt_issue(TT_SETC16(TT_THREAD_SRC_MODE(MODE_THIN_B_8), TT_STEP(0, 8)));
		tt_issue(TT_SETC16(TT_THREAD_SRC_MODE(MODE_THIN_B_48), TT_STEP(0, 48)));
	}
}

/*
 * Prepares the selected tile for screening SrcB. Each of its sums stands for a row. Whole
 * tiles go to the even columns, and those with padding rows to the odd ones.
 */
ftt_inline void screen_open_rows(bool thin)
{
	ftt_vector_constant(0, SCREEN_PROBE);
	tt_issue(TT_SFPSTORE(0, SCREEN_INNER_PROBE));
	tt_issue(TT_SFPSTORE(TT_ZERO, SCREEN_INNER_PROBE + 2));
	tt_issue(TT_SFPSTORE(TT_ZERO, SCREEN_EDGE_PROBE));
	tt_issue(TT_SFPSTORE(0, SCREEN_EDGE_PROBE + 2));
#pragma GCC unroll 16
	for (u32 place = 0; place < SCREEN_SUM_ROWS; place += 2)
		if (place < SCREEN_BLOCK_ROWS || !thin)
			tt_issue(TT_SFPSTORE(TT_ONE, place));
	tt_issue(TT_STALLWAIT(TT_VECTOR));
}

/*
 * Prepares the selected tile for screening SrcA. Each face has a block of sums, which stand for
 * its columns. A probe's first row is for the upper faces and its second for the lower, and the
 * edge's probe lets only the first @edge_rows rows of a tile count.
 */
ftt_inline void screen_open_columns(u32 edge_rows)
{
	enum { PROBE, LIMIT };

	ftt_vector_constant(PROBE, SCREEN_PROBE);
#pragma GCC unroll 2
	for (u32 odd = 0; odd < 2; odd++) {
#pragma GCC unroll 4
		for (u32 place = 0; place < SCREEN_SUM_ROWS; place += SCREEN_BLOCK_ROWS)
			tt_issue(TT_SFPSTORE(TT_ONE, place + 2 * odd));
		tt_issue(TT_SFPSTORE(PROBE, SCREEN_INNER_PROBE + 2 * odd));
		if (edge_rows == FTT_TILE_DIM)
			continue;
		tt_issue(TT_SFPSTORE(TT_ZERO, SCREEN_EDGE_PROBE + 2 * odd));
		tt_push(TT_SFPLOADI_INTEGER(LIMIT, edge_rows - odd));
		ftt_vector_if_less(TT_TWICE_LANE, LIMIT);
		tt_issue(TT_SFPSTORE(PROBE, SCREEN_EDGE_PROBE + 2 * odd));
		ftt_vector_end_if();
	}
	tt_issue(TT_STALLWAIT(TT_VECTOR));
}

/*
 * Then gives the edge's probe the third and fourth rows of sums, and the inner one only the first
 * two. This is for tiles whose padding is columns, where only one's sums can tell it apart.
 */
ftt_inline void screen_separate_edge(void)
{
	enum { PROBE, LIMIT };

	tt_issue(TT_SFPLOADI_INTEGER(LIMIT, FTT_TILE_DIM));
#pragma GCC unroll 2
	for (u32 odd = 0; odd < 2; odd++) {
		tt_issue(TT_SFPSTORE(TT_ZERO, SCREEN_EDGE_PROBE + 2 * odd));
		ftt_vector_if_less(TT_TWICE_LANE, LIMIT);
		ftt_vector_else();
		tt_issue(TT_SFPSTORE(TT_ZERO, SCREEN_INNER_PROBE + 2 * odd));
		tt_issue(TT_SFPSTORE(PROBE, SCREEN_EDGE_PROBE + 2 * odd));
		ftt_vector_end_if();
	}
	tt_issue(TT_STALLWAIT(TT_VECTOR));
}

/* Screens SrcB. This overwrites a face of SrcA, and must be followed by TT_SETRWC. */
ftt_inline void screen_rows(u32 probe, bool thin)
{
	tt_push(TT_MOVD2A(TT_MODE_STAY, 0, 0) + probe);
	tt_push(TT_MOVD2A(TT_MODE_STAY, 4, 0) + probe);
	tt_push(TT_MOVD2A(thin ? MODE_THIN_B_8 : TT_MODE_STAY, 8, 0) + probe);
	tt_push(TT_MOVD2A(MODE_B_8_LAST_PHASE, 12, 0) + probe);
	if (thin) {
		tt_issue(TT_MVMUL(MODE_THIN_B_48, 0));
		tt_issue(TT_MVMUL(TT_MODE_STAY, 0));
		return;
	}
	/* SrcB's rows 8, 32, 40 and 0, then 24, 48, 56 and 16, so that few wait for their sums. */
#pragma GCC unroll 2
	for (u32 side = 0; side < 2; side++) {
		tt_issue(TT_MVMUL(MODE_B_24, 8));
		tt_issue(TT_MVMUL(MODE_B_8, 16));
		tt_issue(TT_MVMUL(MODE_B_24, 24));
		tt_issue(TT_MVMUL(MODE_B_24, 0));
	}
}

/*
 * Screens SrcA. This overwrites rows of SrcB that only a thin product does not use, and must be
 * followed by TT_SETRWC.
 */
ftt_inline void screen_columns(u32 probe)
{
	tt_push(TT_MOVD2B(MODE_B_8_LAST_PHASE, 8, 0) + probe);
#pragma GCC unroll 4
	for (u32 row = 0; row < SCREEN_SUM_ROWS; row += SCREEN_BLOCK_ROWS)
		tt_issue(TT_MVMUL(MODE_A_16, row));
}

/* Whether one of some sums, which are packed in @bytes each, has changed. */
ftt_inline bool screen_changed(u32 sums, u32 bytes, u32 index)
{
	return *(volatile u16 *)(sums + (index + 1) * bytes - sizeof(u16)) != SCREEN_CLEAN;
}

/* From packed sums, gives a bit for each of the first @rows rows that held a bad value. */
static inline u32 screen_bad_rows(u32 sums, u32 bytes, u32 rows, u32 edge_rows)
{
	u32 bad = 0;

	for (u32 row = 0; row < rows; row++, sums += TT_FACE_ROWS * bytes)
		if (screen_changed(sums, bytes, 0) |
		    (screen_changed(sums, bytes, 1) & (row < edge_rows)))
			bad |= 1 << row;
	return bad;
}

/* A bit for each sum of a row that has changed. That is rare, and the op's end waits for this. */
static inline u32 screen_changes(u32 sums, u32 bytes)
{
	u32 clean = SCREEN_CLEAN << 16 | (bytes == sizeof(u16) ? SCREEN_CLEAN : 0), any = 0;
	u32 bad = 0;

	for (u32 at = sums; at < sums + TT_FACE_ROWS * bytes; at += 8 * sizeof(u32)) {
#pragma GCC unroll 8
		for (u32 i = 0; i < 8; i++)
			any |= ((const u32 *)at)[i] ^ clean;
	}
	for (u32 i = 0; any && i < TT_FACE_ROWS; i++)
		bad |= screen_changed(sums, bytes, i) << i;
	return bad;
}

/*
 * Like screen_bad_rows(), for the first @columns columns, from four rows of each face's sums. In a
 * @transposed tile, the second and third faces have changed places.
 */
static inline u32 screen_bad_columns(u32 sums, u32 bytes, bool transposed, u32 columns)
{
	const u32 row_bytes = TT_FACE_ROWS * bytes, face_bytes = 4 * row_bytes;
	u32 bad = 0;

	for (u32 face = 0; face < 4; face++) {
		u32 right = transposed ? face / 2 : face % 2;
		u32 lower = transposed ? face % 2 : face / 2;

		bad |= screen_changes(sums + face * face_bytes + lower * row_bytes, bytes) <<
		       right * TT_FACE_ROWS;
	}
	return bad & (UINT32_MAX >> (FTT_TILE_DIM - columns));
}

#endif
