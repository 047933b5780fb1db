/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Transposes fp32 tiles of Dst, for TRISC1.
 *
 * Only a face of SrcB can be transposed, and that holds eight bits of each value. So those are
 * taken from the tile and added to its transpose, piece after piece. Three pieces are exact, and
 * two decide how a value rounds to bf16. TRISC0 supplies both sources, as zeros.
 */
#ifndef PRODUCT_TRANSPOSE_H
#define PRODUCT_TRANSPOSE_H

#include "product_addend.h"

/* Meanwhile the screens' mode steps back by eight rows of SrcB. */
#define MODE_B_BACK	MODE_A_16
#define HALF_FACE	(TT_FACE_ROWS / 2)

ftt_inline void transpose_face(u32 to, u32 from, u32 pieces)
{
	for (u32 adding = 0; pieces--; adding = TT_ACCUMULATING) {
		select_place(from);
#pragma GCC unroll 4
		for (u32 row = 0; row < TT_FACE_ROWS; row += 4)
			tt_issue(TT_MOVD2B(TT_MODE_STAY, row, row));
		if (pieces) {
			tt_issue(TT_ELWSUB(MODE_B_8, 0) | TT_ACCUMULATING);
			tt_issue(TT_ELWSUB(MODE_B_BACK, HALF_FACE) | TT_ACCUMULATING);
		}
		tt_issue(TT_TRNSPSRCB);
		select_place(to);
		tt_push(TT_ELWADD(MODE_B_8, 0) | adding);
		tt_push(TT_ELWADD(MODE_B_BACK, HALF_FACE) | adding);
	}
}

/* Each of the @tiles tiles from @ring on goes to the next tile of the ring. */
static inline void transpose_tiles(u32 ring, u32 tiles, u32 pieces)
{
	tt_issue(TT_SETC16(TT_THREAD_SRC_MODE(MODE_B_BACK), TT_STEP(0, TT_TILE_ROWS - HALF_FACE)));
	tt_issue(TT_STALLWAIT(TT_SOURCES));
	/* It is SrcB's second face that is transposed. */
	tt_issue(TT_SETRWC_ADD_B(HALF_FACE));
	tt_issue(TT_SETRWC_ADD_B(HALF_FACE));
	while (tiles--)
		for (u32 face = 0; face < 4; face++)
			transpose_face(ring_place(ring + tiles + 1) +
				       (face % 2 * 2 + face / 2) * TT_FACE_ROWS,
				       ring_place(ring + tiles) + face * TT_FACE_ROWS, pieces);
	tt_issue(TT_SETRWC(TT_RELEASE_A | TT_RELEASE_B));
	screen_init(false);
}

#endif
