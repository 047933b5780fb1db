// SPDX-License-Identifier: GPL-2.0-only
/* RMS_NORM: each row over the root of its mean square. */
#include "blocks.h"

/* rms_norm keeps each row's scale in the upper half of Dst and outputs through the lower. */
#define STATISTICS	1
#define VECTOR_ROWS	4
#define ODD		2
#define ROW_LANES	8

#define RSQRT_GUESS	0x5f3759df
#define MINUS_HALF	0xbf000000
#define THREE_HALVES	0x3fc00000
#define NEWTON_STEPS	3

enum vector_register { SUM, TERM, ROOT, SCRATCH, RECIPROCAL_N, EPSILON, HALF, BIAS };

ftt_inline void squares(struct inputs *in, u32 tiles)
{
	ftt_block_begin();
	for (u32 n = 1; n <= tiles; n++) {
		u32 tile = take(in, &in->a);

		ftt_unpack(TT_SRC_A, tile);
		ftt_unpack(TT_SRC_B, tile);
		if (n % POP_INTERVAL == 0)
			pop(in);
	}
}

/* What follows SFPMAD may miss its result without a pause. */
#define multiply_add(d, a, b, c) do {		\
	tt_issue(TT_SFPMAD(d, a, b, c));	\
	tt_issue(TT_SFPNOP);			\
} while (0)

/* The four places in Dst that hold four rows of a tile: two faces, even and odd. */
static u32 quarter(u32 row, u32 i)
{
	return row / TT_FACE_ROWS * 2 * TT_FACE_ROWS + row % TT_FACE_ROWS +
	       i / 2 * TT_FACE_ROWS + i % 2 * ODD;
}

/* Turns four rows of summed squares into 1 / sqrt(mean + epsilon), in every lane. */
static void find_scale(u32 row)
{
	tt_push(TT_SFPLOAD(SUM, quarter(row, 0)));
	for (u32 i = 1; i < 4; i++) {
		tt_push(TT_SFPLOAD(TERM, quarter(row, i)));
		multiply_add(SUM, TERM, TT_ONE, SUM);
	}
	multiply_add(TERM, SUM, TT_ONE, TT_ZERO);
	for (u32 i = 1; i < ROW_LANES; i++) {
		tt_issue(TT_SFPROTATE(TERM, TERM));
		tt_issue(TT_SFPNOP);
		multiply_add(SUM, TERM, TT_ONE, SUM);
	}
	multiply_add(SUM, SUM, RECIPROCAL_N, EPSILON);

	multiply_add(ROOT, SUM, TT_ONE, TT_ZERO);
	tt_issue(TT_SFPSHFT(ROOT, -1));
	ftt_vector_set(SCRATCH, RSQRT_GUESS);
	tt_issue(TT_SFPISUB(ROOT, SCRATCH));
	multiply_add(SUM, SUM, HALF, TT_ZERO);
	for (u32 i = 0; i < NEWTON_STEPS; i++) {
		multiply_add(SCRATCH, SUM, ROOT, TT_ZERO);
		multiply_add(SCRATCH, SCRATCH, ROOT, BIAS);
		multiply_add(ROOT, ROOT, SCRATCH, TT_ZERO);
	}
	tt_push(TT_SFPSTORE(ROOT, quarter(row, 0)));
}

static void statistics(const struct ftt_tile_plan *plan, u32 rows)
{
	ftt_block_begin();
	ftt_math_select(FTT_MATH_MUL, plan->thin_rows);
	tt_issue(TT_ZEROACC_HALF(STATISTICS));
	ftt_dst_select(STATISTICS, 0);
	for (u32 n = 0; n < plan->nt; n++)
		ftt_math();
	tt_issue(TT_STALLWAIT(TT_MATRIX));
	for (u32 row = 0; row < rows; row += VECTOR_ROWS)
		find_scale(row);
	tt_issue(TT_STALLWAIT(TT_VECTOR));
}

/* Multiplies four rows of each tile in the lower half, whose first tile is selected. */
static void scale(u32 row, u32 tiles)
{
	tt_push(TT_SFPLOAD(ROOT, STATISTICS * TT_HALF_ROWS + quarter(row, 0)));
	for (u32 first = 0; first < tiles * TT_TILE_ROWS; first += TT_TILE_ROWS) {
#pragma GCC unroll 4
		for (u32 i = 0; i < 4; i++) {
			tt_push(TT_SFPLOAD(TERM, first + quarter(row, i)));
			multiply_add(TERM, TERM, ROOT, TT_ZERO);
			tt_push(TT_SFPSTORE(TERM, first + quarter(row, i)));
		}
	}
}

static void rms_norm(const struct ftt_tile_plan *plan, const struct part *part)
{
	struct ftt_dst dst = ftt_math_init(1);
	u32 rows = plan->thin_rows ?: FTT_TILE_DIM;

	ftt_vector_set(RECIPROCAL_N, plan->reciprocal_n);
	ftt_vector_set(EPSILON, plan->epsilon);
	ftt_vector_set(HALF, MINUS_HALF);
	ftt_vector_set(BIAS, THREE_HALVES);
	for (u32 m = 0; m < part->rows; m++) {
		statistics(plan, rows);
		ftt_math_select(FTT_MATH_MUL_ROW, plan->thin_rows);
		for_each_block(at, count, part->columns) {
			ftt_block_begin();
			ftt_dst_acquire();
			for (u32 tile = 0; tile < count; tile++) {
				ftt_dst_select(0, tile);
				ftt_math();
			}
			tt_issue(TT_STALLWAIT(TT_MATRIX));
			ftt_dst_select(0, 0);
			for (u32 row = 0; row < rows; row += VECTOR_ROWS)
				scale(row, count);
			ftt_dst_commit(&dst);
		}
	}
}

u32 op_rms_norm(const struct ftt_op_plan *op, const struct part *part)
{
	const struct ftt_tile_plan *plan = &op->tiles;

	if (FTT_PROCESSOR == FTT_TRISC0) {
		struct inputs in = open_inputs(plan, true);

		for_each_panel(at, rows, plan, part) {
			squares(&in, plan->nt);
			pairs(&in, part->columns);
		}
	} else if (FTT_PROCESSOR == FTT_TRISC1) {
		rms_norm(plan, part);
	} else {
		struct ftt_cb out = ftt_cb_open(FTT_CB_OUT);
		struct ftt_dst dst = ftt_pack_init(1);

		for_each_panel(at, rows, plan, part) {
			/* The statistics are a block with nothing to pack. */
			ftt_block_begin();
			pack(&dst, &out, part->columns);
		}
	}
	return 0;
}
