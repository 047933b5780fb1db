/* SPDX-License-Identifier: GPL-2.0-only */
/* The skeleton of an element-wise op. */
#ifndef MAP_H
#define MAP_H

#include "blocks.h"

static void map_math(const struct ftt_op_plan *op, const struct part *part, enum ftt_math_op math)
{
	struct ftt_dst dst = ftt_math_init(2);

	ftt_math_select(math, op->tiles.thin_rows);
	for_each_block(at, count, part->columns) {
		ftt_block_begin();
		ftt_dst_acquire();
		for (u32 tile = 0; tile < count; tile++) {
			ftt_dst_select(dst.half, tile);
			ftt_math();
		}
		ftt_dst_commit(&dst);
	}
}

ftt_inline void map(const struct ftt_op_plan *op, const struct part *part, enum ftt_math_op math)
{
	if (FTT_PROCESSOR == FTT_TRISC0) {
		struct inputs in = open_inputs(&op->tiles, true);

		pairs(&in, part->columns);
	} else if (FTT_PROCESSOR == FTT_TRISC1) {
		map_math(op, part, math);
	} else {
		struct ftt_cb out = ftt_cb_open(FTT_CB_OUT);
		struct ftt_dst dst = ftt_pack_init(2);

		pack(&dst, &out, part->columns);
	}
}

#endif
