// SPDX-License-Identifier: GPL-2.0-only
/* Passes over rows: brings their tiles into Dst, and gathers and spreads their statistics. */
#include "sweep.h"

/* So that rounding errors stay small in a long row, runs of tiles are summed apart. */
#define RUN_TILES	32
#define RUN		(DST_TILE(7) + TT_FACE_ROWS)
#define TOTAL		DST_TILE(6)

ftt_inline void store_pair(u32 place)
{
	ftt_vector_store(FIRST, place);
	ftt_vector_store(SECOND, place + SWEEP_SECOND);
}

void sweep_open(struct sweep *sweep, const struct ftt_op_plan *op, const struct part *part)
{
	flow_open(&sweep->flow, op);
	sweep->part = part;
	sweep->flags = op->words[FTT_SWEEP_FLAGS];
	sweep->rows = sweep->flow.exact.places & FTT_PLACE_ROWS;
	sweep->backs = sweep->flags & FTT_SWEEP_B_IS_ROW ? UINT32_MAX : 0;
	sweep->folded = op->folded;
	sweep->apart = sweep->rows && !sweep->folded;
	sweep->loaded = false;
	pool_open(&sweep->pool, op, part);
}

/* Copies a tile's first row to the three below it. */
static void repeat_row(u32 tile)
{
	ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
		lanes_load_rows(tile + quarter);
		ftt_vector_store(0, tile + quarter);
	}
}

/* If @kept is given, TRISC0 reads through that copy of its end, and so gives no page back. */
static void load(struct sweep *sweep, enum ftt_op_cb cb, u32 tile, struct ftt_cb *kept)
{
	struct flow *flow = &sweep->flow;

	if (FTT_PROCESSOR == FTT_TRISC0 && kept)
		ftt_exact_load(&flow->exact, flow->format[cb], ftt_cb_take(kept),
			       tile / TT_TILE_ROWS);
	else
		flow_load(flow, cb, tile / TT_TILE_ROWS);
	if (ON_MATH && cb != FTT_CB_A && flow->op->tiles.thin_rows != 1 && sweep->backs)
		repeat_row(tile);
}

/* Brings in the next tile of every input. */
static void load_all(struct sweep *sweep)
{
	load(sweep, FTT_CB_A, SWEEP_A, NULL);
	if (sweep->flags & FTT_SWEEP_HAS_B)
		load(sweep, FTT_CB_B, SWEEP_B, NULL);
	if (sweep->flags & FTT_SWEEP_HAS_C)
		load(sweep, FTT_CB_C, SWEEP_C, NULL);
}

ftt_inline void gather_tile(const struct sweep *sweep, sweep_gather_fn *gather, u32 columns)
{
	sweep_for_each_group(back, sweep) {
		sweep_load_pair(FIRST, SECOND, RUN);
		gather(sweep, back, columns);
		ftt_vector_end_if();
		store_pair(RUN);
	}
}

static void clear_pairs(u32 place, u32 rows, enum combine how)
{
	tt_push(TT_SFPLOADI_HIGH(0, lanes_neutral(how) >> 16));
	ftt_for_each_place(at, rows | SWEEP_SECOND)
		ftt_vector_store(0, place + at);
}

/* Takes a run into the totals. */
ftt_inline void end_run(const struct sweep *sweep, enum combine how)
{
	u32 lane = 0;

	ftt_for_each_place(row, sweep->rows) {
		ftt_vector_load(FIRST, RUN + row);
		ftt_vector_load(SECOND, RUN + SWEEP_SECOND + row);
		lanes_reduce(how);
		sweep_load_pair(0, 1, TOTAL);
		lanes_combine(how);
		if (sweep->apart)
			lanes_only(lane++);
		store_pair(TOTAL);
		ftt_vector_end_if();
	}
}

void sweep_pass(struct sweep *sweep, enum combine how, sweep_gather_fn *gather)
{
	struct flow *flow = &sweep->flow;
	const struct ftt_tile_plan *plan = &flow->op->tiles;
	const u32 step = plan->parts_n * FTT_TILE_DIM;
	const bool keeps = FTT_PROCESSOR == FTT_TRISC0 && (sweep->flags & FTT_SWEEP_KEEPS);
	u32 columns = plan->n - sweep->part->j * FTT_TILE_DIM;
	struct ftt_cb a, b;

	if (keeps) {
		/* The whole part may fit only once the row before has left. */
		tt_drain();
		ftt_cb_pop(&flow->cb[FTT_CB_A]);
		ftt_cb_pop(&flow->cb[FTT_CB_B]);
		a = flow->cb[FTT_CB_A];
		b = flow->cb[FTT_CB_B];
	}
	if (ON_MATH)
		clear_pairs(TOTAL, 0, how);
	for_each_piece(at, tiles, sweep->part->columns, RUN_TILES) {
		flow_begin(flow);
		if (ON_MATH)
			clear_pairs(RUN, sweep->rows, how);
		for (u32 i = 0; i < tiles && FTT_PROCESSOR != FTT_TRISC2; i++, columns -= step) {
			if (!(sweep->flags & FTT_SWEEP_ONE_TILE)) {
				load(sweep, FTT_CB_A, SWEEP_A, keeps ? &a : NULL);
				if (sweep->flags & FTT_SWEEP_B_IS_MASK)
					load(sweep, FTT_CB_B, SWEEP_B, keeps ? &b : NULL);
			} else if (!sweep->loaded) {
				load_all(sweep);
				sweep->loaded = true;
			}
			if (ON_MATH)
				gather_tile(sweep, gather, columns);
		}
		if (ON_MATH)
			end_run(sweep, how);
	}
	if (ON_MATH)
		sweep_load_pair(FIRST, SECOND, TOTAL);
	if (sweep->pool.size > 1)
		pool_combine(&sweep->pool, flow, how);
	if (ON_MATH && sweep->folded)
		lanes_reduce_rows(how);
}

void sweep_spread(const struct sweep *sweep, u32 pair)
{
	u32 lane = 0;

	store_pair(TOTAL);
	ftt_for_each_place(row, sweep->rows) {
		if (sweep->apart) {
			sweep_load_pair(FIRST, SECOND, TOTAL);
			lanes_broadcast(lane++);
		}
		store_pair(pair + row);
	}
}

void sweep_emit(struct sweep *sweep, sweep_fill_fn *fill)
{
	if (ON_MATH)
		fill(sweep, DST_TILE(sweep->flow.tile));
	flow_emit(&sweep->flow);
	sweep->loaded = false;
}

void sweep_write(struct sweep *sweep, sweep_fill_fn *fill)
{
	for (u32 left = sweep->part->columns; left; left--) {
		flow_begin(&sweep->flow);
		if (FTT_PROCESSOR != FTT_TRISC2 && !sweep->loaded)
			load_all(sweep);
		sweep_emit(sweep, fill);
	}
}

void sweep_deviations(const struct sweep *sweep, u32 back, u32 columns)
{
	enum { X, SCALE = 6, CENTRE };

	sweep_load_pair(SCALE, CENTRE, SWEEP_PAIR(0));
	ftt_vector_negate(CENTRE, CENTRE);
	ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
		sweep_skip_padding(columns, quarter);
		ftt_vector_load(X, SWEEP_A + quarter);
		tt_issue(TT_SFPMAD(X, X, SCALE, CENTRE));
		tt_issue(TT_SFPMAD(FIRST, X, TT_ONE, FIRST));
		tt_issue(TT_SFPMAD(SECOND, X, X, SECOND));
	}
}

void sweep_extremes(const struct sweep *sweep, u32 back, u32 columns)
{
	enum { X, SIZE };

	ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
		sweep_skip_padding(columns, quarter);
		ftt_vector_load(X, SWEEP_A + quarter);
		/* This makes every NaN the positive one. */
		tt_issue(TT_SFPMUL(X, X, TT_ONE));
		ftt_vector_abs(SIZE, X);
		lanes_combine(BY_MAX);
	}
}
