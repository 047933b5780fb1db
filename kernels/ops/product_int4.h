/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Expands a tile of int4 weights to bf16 in SrcA, on the matrix unit.
 *
 * The integers are unpacked as Bfp4_b. That reads minus zero as exponent 255, which the matrix unit
 * takes for -2^128. With a shared exponent that makes one 2^125, this is the -8 that a sign and
 * three bits otherwise lack. A first pass through Dst takes that factor out, and a second
 * multiplies by the scales. SrcB holds one row at a time: the factor, then each side's scales.
 */
#ifndef PRODUCT_INT4_H
#define PRODUCT_INT4_H

#include "product.h"

#define INT4_EXPONENT		254
#define INT4_FACTOR		0x0100	/* 2^-125, in bf16 */
#define INT4_SCALES_BYTES	(FTT_TILE_DIM * sizeof(u16))

#define BLOCK_ROWS		8
#define FACES			4
#define SIDES			2
#define SRC_B_ADC		(1 << TT_SRC_B)

/* For TRISC0, after ftt_unpack_init(). */
ftt_inline void int4_set_unpacker(void)
{
	tt_configure(TT_CFG_SRC_A_EXPONENT, INT4_EXPONENT, 0);
	tt_configure(TT_CFG_UNPACK(TT_SRC_A, TT_UNPACK_PLAIN), 1 | TT_UNPACK_ONE_EXPONENT, 0);
}

ftt_inline void int4_unpack(u32 tile, bool thin)
{
	static const u16 factor[TT_FACE_ROWS] __attribute__((__aligned__(16))) = {
		[0 ... TT_FACE_ROWS - 1] = INT4_FACTOR,
	};

	ftt_unpack(TT_SRC_A, tile + INT4_SCALES_BYTES);
	tt_issue(TT_SETADCXX(SRC_B_ADC, TT_FACE_ROWS - 1));
	ftt_unpack(TT_SRC_B, (u32)factor);
	ftt_unpack(TT_SRC_B, tile);
	tt_issue(TT_SETADC_RANGE(SRC_B_ADC, TT_FACE_ROWS, FTT_TILE_DIM - 1));
	tt_issue(TT_UNPACR(TT_SRC_B));
	tt_push(TT_SETADCXX(SRC_B_ADC, FTT_TILE_DIM * (thin ? TT_FACE_ROWS : FTT_TILE_DIM) - 1));
}

/*
 * Between the passes, each side's blocks of eight rows lie 16 rows apart, which is what MODE_A_16
 * steps by. This is the row of the @n'th block of a side in the tile.
 */
#define side_block(side, n) \
	((n) / 2 * 2 * TT_FACE_ROWS + (side) * TT_FACE_ROWS + (n) % 2 * BLOCK_ROWS)

/* The moves from Dst to SrcA are recorded after the longest phase of a product. */
#define MOVE_ROWS		4
#define MOVES			(TT_TILE_ROWS / MOVE_ROWS)
#define MOVE_BACK		TT_REPLAY(16, MOVES)

/* For TRISC1. */
ftt_inline void int4_record(void)
{
	tt_issue(MOVE_BACK | TT_RECORD(0, 0));
	for (u32 row = 0; row < TT_TILE_ROWS; row += MOVE_ROWS)
		tt_push(TT_MOVD2A(TT_MODE_STAY, 0, 0) + TT_MOVE_STEP(row));
}

ftt_inline void int4_scale_side(u32 side)
{
	tt_issue(TT_SETRWC_A(side * BLOCK_ROWS));
#pragma GCC unroll 4
	for (u32 n = 0; n < FACES; n++)
		tt_issue(TT_ELWMUL_ROW(MODE_A_16, side_block(side, n)));
}

/*
 * For TRISC1, which has selected a spare tile, the @tile'th of its half of Dst. It keeps the last
 * row of scales. An integer has no bits for the odd phases to multiply.
 */
ftt_inline void int4_expand(u32 tile)
{
#pragma GCC unroll 4
	for (u32 face = 0; face < FACES; face++)
		tt_push(TT_ZEROACC_FACE(face) + tile * FACES);
#pragma GCC unroll 2
	for (u32 lower = 0; lower < 2; lower++) {
		tt_issue(TT_SETRWC_A(lower * BLOCK_ROWS));
#pragma GCC unroll 4
		for (u32 face = 0; face < FACES; face++)
			tt_issue(TT_ELWMUL_ROW(MODE_A_16, (face / SIDES * 2 + lower) * TT_FACE_ROWS +
					       face % SIDES * BLOCK_ROWS));
	}
	tt_issue(TT_SETRWC(TT_RELEASE_B));
	tt_issue(MOVE_BACK);
#pragma GCC unroll 2
	for (u32 side = 0; side < SIDES; side++) {
		/* Clearing the side's two faces also leads to the phase of the scales' last bit. */
		tt_push(TT_ZEROACC_STEPPING(TT_MODE_NEXT_PHASE, side) + tile * FACES);
		tt_push(TT_ZEROACC_STEPPING(TT_MODE_NEXT_PHASE, side + SIDES) + tile * FACES);
		int4_scale_side(side);
		tt_issue(TT_SETRWC(0));
		int4_scale_side(side);
		tt_issue(TT_SETRWC(side ? 0 : TT_RELEASE_B));
	}
	tt_issue(MOVE_BACK);
}

#endif
