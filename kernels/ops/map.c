// SPDX-License-Identifier: GPL-2.0-only
/* The loop of every element-wise op, and CONVERT, which is that loop alone. */
#include "map.h"

/* An input of one row or one column stands for all. */
static __attribute__((__noinline__)) void spread(const struct flow *flow, u32 spreads)
{
	for (u32 tile = flow->tile; spreads; tile++, spreads >>= FTT_SPREAD_BITS) {
		if (spreads & FTT_SPREAD_ROW)
			ftt_exact_spread_row(&flow->exact, tile);
		if (spreads & FTT_SPREAD_COLUMN)
			ftt_exact_spread_column(&flow->exact, tile);
	}
}

ftt_inline void compute(const struct ftt_exact exact, u32 first, u32 flags, map_function *function)
{
	ftt_for_each_place(place, exact.places) {
		ftt_vector_load(X, first + place);
		if (flags & MAP_TWO_INPUTS)
			ftt_vector_load(Y, first + place + TT_TILE_ROWS);
		function();
		if (flags & MAP_TIMES_Y)
			tt_issue(TT_SFPMUL(X, X, Y));
		ftt_exact_store(&exact, first + place);
	}
}

u32 map_tiles(const struct ftt_op_plan *op, const struct part *part, u32 flags,
	      map_function *function)
{
	u32 spreads = op->words[FTT_MAP_SPREADS];
	struct flow flow;

	flow_open(&flow, op);
	for (u32 left = part->rows * part->columns; left; left--) {
		flow_begin(&flow);
		flow_load(&flow, FTT_CB_A, flow.tile);
		if (flags & MAP_TWO_INPUTS)
			flow_load(&flow, FTT_CB_B, flow.tile + 1);
		if (ON_MATH) {
			if (spreads)
				spread(&flow, spreads);
			if (flags & MAP_SCALES) {
				ftt_vector_set(FACTOR, op->words[FTT_MAP_FACTOR]);
				ftt_vector_set(OFFSET, op->words[FTT_MAP_OFFSET]);
			}
			compute(flow.exact, flow.tile * TT_TILE_ROWS, flags, function);
		}
		flow_emit(&flow);
	}
	return flow_close(&flow);
}

/* Loading and storing already convert. */
static void convert_lanes(void)
{
}

u32 op_convert(const struct ftt_op_plan *op, const struct part *part)
{
	return map(op, part, 0, convert_lanes);
}
