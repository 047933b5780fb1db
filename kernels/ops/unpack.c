// SPDX-License-Identifier: GPL-2.0-only
/* TRISC0: feeds each op's tiles to SrcA and SrcB. */
#include <ftt/compute.h>

#include "ops.h"

DECLARE_PROTOCOL;

/* Pages go back this often, since doing so drains the thread. */
#define POP_INTERVAL	8

struct inputs {
	struct ftt_cb a, b;
	bool pop_a;		/* this is the last use of A's pages */
};

ftt_inline void pop(struct inputs *in)
{
	tt_drain();
	if (in->pop_a)
		ftt_cb_pop(&in->a);
	ftt_cb_pop(&in->b);
}

/* The reader may be waiting for the pages that this thread is done with. */
ftt_inline u32 take(struct inputs *in, struct ftt_cb *cb)
{
	if (!ftt_cb_below_limit(cb)) {
		ftt_fence();
		if (!ftt_cb_has_data(cb))
			pop(in);
	}
	return ftt_cb_take(cb);
}

ftt_inline void pairs(struct inputs *in, u32 tiles)
{
	for_each_block(at, count, tiles) {
		ftt_block_begin();
		for (u32 i = 0; i < count; i++) {
			ftt_unpack(TT_SRC_A, take(in, &in->a));
			ftt_unpack(TT_SRC_B, take(in, &in->b));
		}
		pop(in);
	}
}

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

/* The weights go to SrcA, where each serves all the block's rows. */
ftt_inline void products(struct inputs *in, u32 rows, u32 kt)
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
		products(in, rows, plan->kt);
	}
	pop(in);
}

u32 entry(const u32 *args)
{
	const struct ftt_op_plan *op = (const struct ftt_op_plan *)args[0];
	const struct ftt_tile_plan *plan = &op->tiles;
	struct inputs in = { ftt_cb_open(FTT_CB_A), ftt_cb_open(FTT_CB_B), true };
	struct part part;

	if (!find_part(plan, &part))
		return 0;
	ftt_unpack_init(plan->b_format);
	if (plan->thin_rows) {
		ftt_unpack_thin(TT_SRC_B);
		if (op->kernel != FTT_KERNEL_MATMUL)
			ftt_unpack_thin(TT_SRC_A);
	}
	for_each_panel(at, rows, plan, &part) {
		if (op->kernel == FTT_KERNEL_MATMUL) {
			panel(&in, plan, rows, part.columns);
			continue;
		}
		if (op->kernel == FTT_KERNEL_RMS_NORM)
			squares(&in, plan->nt);
		pairs(&in, part.columns);
	}
	return 0;
}
