// SPDX-License-Identifier: GPL-2.0-only
/* Each TRISC's share of a block on the vector unit. */
#include "flow.h"

void flow_open(struct flow *flow, const struct ftt_op_plan *op)
{
	flow->op = op;
	flow->tile = 0;
	flow->failure = 0;
	ftt_exact_open(&flow->exact, op->format[FTT_CB_OUT], op->tiles.thin_rows ?: FTT_TILE_DIM);
	__builtin_memcpy(flow->format, op->format, sizeof(flow->format));
	for (u32 id = 0; !ON_MATH && id <= FTT_CB_C; id++)
		flow->cb[id] = ftt_cb_open(id);
}

void flow_begin(struct flow *flow)
{
	ftt_block_begin();
	if (ON_MATH)
		ftt_dst_acquire();
}

/* The mover may be waiting for the pages that this thread is done with. */
u32 flow_take(struct ftt_cb *cb)
{
	if (!ftt_cb_below_limit(cb))
		ftt_fence();
	if (cb->count && (!(cb->count % POP_INTERVAL) || cb->pages < 2 * POP_INTERVAL ||
			  (!ftt_cb_below_limit(cb) && !ftt_cb_has_data(cb)))) {
		tt_drain();
		ftt_cb_pop(cb);
	}
	return ftt_cb_take(cb);
}

static void pack(struct flow *flow)
{
	struct ftt_cb *out = &flow->cb[FTT_CB_OUT];
	u32 page = ftt_cb_reserve(out);

	ftt_exact_pack(flow->tile, page);
	/* Failing at once would leave the other two waiting for this TRISC. */
	if (!ftt_exact_is_in_range(&flow->exact, page))
		flow->failure = FTT_FAIL_RANGE;
	ftt_cb_push(out);
}

void flow_emit(struct flow *flow)
{
	if (ON_MATH) {
		ftt_exact_round_blocks(&flow->exact, flow->tile);
		ftt_dst_commit(&(struct ftt_dst){});
	} else if (FTT_PROCESSOR == FTT_TRISC2) {
		pack(flow);
	}
	flow->tile ^= FTT_DST_TILES;
}

u32 flow_close(struct flow *flow)
{
	ftt_exact_close(&flow->exact);
	return flow->failure;
}
