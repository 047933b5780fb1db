// SPDX-License-Identifier: GPL-2.0-only
/* TRISC2: packs each op's results into the output's circular buffer. */
#include <ftt/compute.h>

#include "ops.h"

DECLARE_PROTOCOL;

static void pack(struct ftt_dst *dst, struct ftt_cb *out, u32 tiles)
{
	for_each_block(at, count, tiles) {
		ftt_block_begin();
		ftt_pack_acquire();
		for (u32 tile = 0; tile < count; tile++) {
			/* The writer starts on the first tile while the others are packed. */
			if (tile == 1) {
				tt_drain();
				ftt_cb_push(out);
			}
			ftt_pack(dst, tile, ftt_cb_reserve(out));
		}
		ftt_pack_release(dst);
		ftt_cb_push(out);
	}
}

u32 entry(const u32 *args)
{
	const struct ftt_op_plan *op = (const struct ftt_op_plan *)args[0];
	struct ftt_cb out = ftt_cb_open(FTT_CB_OUT);
	bool norm = op->kernel == FTT_KERNEL_RMS_NORM;
	struct ftt_dst dst;
	struct part part;

	if (!find_part(&op->tiles, &part))
		return 0;
	dst = ftt_pack_init(norm ? 1 : 2);
	for_each_panel(at, rows, &op->tiles, &part) {
		if (op->kernel == FTT_KERNEL_MATMUL) {
			for (u32 column = 0; column < part.columns; column++)
				pack(&dst, &out, rows);
			continue;
		}
		/* The norm's statistics are a block with nothing to pack. */
		if (norm)
			ftt_block_begin();
		pack(&dst, &out, part.columns);
	}
	return 0;
}
