/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The skeleton of every op that computes on the vector unit.
 *
 * All three TRISCs run the same loops and make the same calls, and each call does that TRISC's
 * share. So they cannot disagree on the blocks, and a job that is stopped always drains. An op
 * puts only its arithmetic under ``if (ON_MATH)``.
 */
#ifndef FLOW_H
#define FLOW_H

#include <ftt/exact.h>

#include "ops.h"

#define ON_MATH		(FTT_PROCESSOR == FTT_TRISC1)

/* A block has this many tiles of Dst. The rest keep their values, and are never packed. */
#define FLOW_BLOCK_TILES 3
#define FLOW_KEPT_TILE(n) (FLOW_BLOCK_TILES + (n) * FTT_DST_TILES)

struct flow {
	const struct ftt_op_plan *op;
	struct ftt_exact exact;
	u32 tile;		/* the block's first tile of Dst */
	u32 failure;
	u8 format[FTT_CB_C + 1];
	struct ftt_cb cb[FTT_CB_C + 1];
};

void flow_open(struct flow *flow, const struct ftt_op_plan *op);
/* Begins a block, which need not emit anything. A stopped job ends here. */
void flow_begin(struct flow *flow);
u32 flow_take(struct ftt_cb *cb);

/* Brings the next tile of a circular buffer into a tile of Dst, as fp32. */
ftt_inline void flow_load(struct flow *flow, enum ftt_op_cb cb, u32 tile)
{
	if (FTT_PROCESSOR == FTT_TRISC0 && flow->format[cb] != flow->exact.unpacking)
		ftt_exact_expect(&flow->exact, flow->format[cb]);
	if (FTT_PROCESSOR != FTT_TRISC2)
		ftt_exact_load(&flow->exact, flow->format[cb],
			       ON_MATH ? 0 : flow_take(&flow->cb[cb]), tile);
}

/* Ends the block, whose first tile ftt_exact_store() has filled, and outputs that tile. */
void flow_emit(struct flow *flow);
/* Returns what the op must return. */
u32 flow_close(struct flow *flow);

#endif
