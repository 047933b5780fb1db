// SPDX-License-Identifier: GPL-2.0-only
/* MATMUL: the matrix product. */
#include "blocks.h"

/* The weights go to SrcA, where each serves all the block's rows. */
ftt_inline void unpack_products(struct inputs *in, u32 rows, u32 kt)
{
	ftt_block_begin();
	for (u32 k = 0; k < kt; k++) {
		ftt_unpack(TT_SRC_A, take(in, &in->b));
		for (u32 row = 0; row < rows; row++)
			ftt_unpack(TT_SRC_B, take(in, &in->a));
		/* Not at the end of a block, where the thread has other work to hide. */
		if (in->b.count % POP_INTERVAL == POP_INTERVAL / 2)
			pop(in);
	}
}

ftt_inline void panel(struct inputs *in, const struct ftt_tile_plan *plan, u32 rows, u32 columns)
{
	const struct ftt_cb start = in->a;

	for (u32 column = 0; column < columns; column++) {
		if (plan->keep_a) {
			in->a.address = start.address;
			in->a.count = start.count;
		}
		in->pop_a = !plan->keep_a || column == columns - 1;
		unpack_products(in, rows, plan->kt);
	}
	pop(in);
}

static void products(struct ftt_dst *dst, u32 rows, u32 kt)
{
	ftt_block_begin();
	ftt_dst_acquire();
	for (u32 k = 0; k < kt; k++) {
		for (u32 row = 0; row < rows; row++) {
			ftt_dst_select(dst->half, row);
			ftt_math();
		}
		ftt_release_a();
	}
	ftt_dst_commit(dst);
}

static void matmul(const struct ftt_tile_plan *plan, const struct part *part)
{
	struct ftt_dst dst = ftt_math_init(2);

	ftt_math_select(plan->b_format == FTT_TILE_BFP4 ? FTT_MATH_MATMUL_BFP4 : FTT_MATH_MATMUL,
			plan->thin_rows);
	for_each_panel(panel, rows, plan, part)
		for (u32 column = 0; column < part->columns; column++)
			products(&dst, rows, plan->kt);
}

u32 op_matmul(const struct ftt_op_plan *op, const struct part *part)
{
	const struct ftt_tile_plan *plan = &op->tiles;

	if (FTT_PROCESSOR == FTT_TRISC0) {
		struct inputs in = open_inputs(plan, false);

		for_each_panel(at, rows, plan, part)
			panel(&in, plan, rows, part->columns);
	} else if (FTT_PROCESSOR == FTT_TRISC1) {
		matmul(plan, part);
	} else {
		struct ftt_cb out = ftt_cb_open(FTT_CB_OUT);
		struct ftt_dst dst = ftt_pack_init(2);

		for_each_panel(at, rows, plan, part)
			for (u32 column = 0; column < part->columns; column++)
				pack(&dst, &out, rows);
	}
	return 0;
}
