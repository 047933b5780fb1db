/* SPDX-License-Identifier: GPL-2.0-only */
/* How TRISC0 takes an op's tiles, and how TRISC2 hands its results on. */
#ifndef BLOCKS_H
#define BLOCKS_H

#include <ftt/compute.h>

#include "ops.h"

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

static inline void pack(struct ftt_dst *dst, struct ftt_cb *out, u32 tiles)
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

ftt_inline struct inputs open_inputs(const struct ftt_tile_plan *plan, bool thin_b)
{
	ftt_unpack_init(plan->b_format);
	if (plan->thin_rows)
		ftt_unpack_thin(TT_SRC_B);
	if (plan->thin_rows && thin_b)
		ftt_unpack_thin(TT_SRC_A);
	return (struct inputs){ ftt_cb_open(FTT_CB_A), ftt_cb_open(FTT_CB_B), true };
}

#endif
