/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * TRISC0 in MATMUL: brings a block's operands into the source registers.
 *
 * A step is one k: a tile of weights, and a tile of A for each row. Most go in runs, whose pages
 * have all arrived and lie side by side, so that the coprocessor finds their addresses itself.
 */
#ifndef PRODUCT_UNPACK_H
#define PRODUCT_UNPACK_H

#include "product_addend.h"
#include "product_int4.h"

#define RUN_STEPS	16
/* Says that a run has begun, and so that all before it is unpacked. */
#define RUN_SEMAPHORE	5

/* Scalar registers, beside the one that tt_configure() uses. */
enum { WEIGHTS_ADDRESS = 1, WEIGHTS_STRIDE, PANEL_ADDRESS, PANEL_STRIDE, PANEL_BACK };

/* What is recorded: the most tiles of A that a step has, and moving on to the next weights. */
#define NEXT_PAGE_LENGTH	4

struct unpacking {
	struct ftt_cb a, b, c, sums;
	struct ftt_cb panel;	/* where A's panel starts */
	bool pop_a;		/* this is the last use of A's pages */
	u32 a_source, b_source;
	u32 row_bytes;		/* of a panel that lies row after row; or zero */
};

static void set_unpackers(const struct product *p)
{
	u32 format_a = is_swapped(p) ? FTT_TILE_BF16 : p->b_format;

	ftt_unpack_init(format_a);
	if (p->flags & FTT_MATMUL_TRANSPOSED)
		ftt_unpack_transpose(format_a, true);
	if (has_weights_in_b(p))
		ftt_unpack_format(TT_SRC_B, FTT_TILE_BFP8);
	if (is_int4(p))
		int4_set_unpacker();
	if (p->tiles.thin_rows)
		ftt_unpack_thin(TT_SRC_B);
}

ftt_inline void set_scalar(u32 reg, u32 value)
{
	tt_push(TT_SETDMAREG(2 * reg, value & UINT16_MAX));
	tt_push(TT_SETDMAREG(2 * reg + 1, value >> 16));
}

ftt_inline void next_page(u32 source, u32 address, u32 stride)
{
	tt_push(TT_ADDDMAREG(address, address, stride));
	tt_push(TT_STALLWAIT(TT_SCALAR | TT_UNPACKER(source)));
	tt_push(TT_WRCFG(address, TT_CFG_UNPACK(source, TT_UNPACK_ADDRESS)));
	tt_push(TT_NOP);
}

ftt_inline u32 recorded_length(const struct unpacking *in, u32 rows)
{
	return rows * (in->row_bytes ? NEXT_PAGE_LENGTH + 1 : 1) + NEXT_PAGE_LENGTH;
}

ftt_inline void open_unpacking(struct unpacking *in, const struct product *p)
{
	in->a_source = is_swapped(p) ? TT_SRC_A : TT_SRC_B;
	in->b_source = !in->a_source;
	set_unpackers(p);
	set_scalar(WEIGHTS_STRIDE, in->b.page_bytes / 16);
	tt_issue(TT_SEMINIT(RUN_SEMAPHORE, 1));
	in->row_bytes = is_exchanged(p) ? p->tiles.kt * in->a.page_bytes : 0;
	tt_push(TT_RECORD(0, recorded_length(in, FTT_DST_TILES)));
	for (u32 row = 0; row < FTT_DST_TILES; row++) {
		/* Each of the two counters counts faces, and a thin page has only two. */
		u32 step = TT_UNPACR_STEP(2, p->tiles.thin_rows ? 0 : 2);

		if (in->row_bytes) {
			next_page(TT_SRC_B, PANEL_ADDRESS, PANEL_STRIDE);
			step = 0;
		}
		tt_push(TT_UNPACR(in->a_source) | step);
	}
	next_page(in->b_source, WEIGHTS_ADDRESS, WEIGHTS_STRIDE);
	tt_drain();
}

/* Gives back what has been unpacked, but for the last @kept pages of B. */
ftt_inline void pop(struct unpacking *in, u32 kept)
{
	tt_drain();
	if (in->pop_a)
		ftt_cb_pop(&in->a);
	in->b.state->popped = in->b.count - kept;
}

/* The mover may be waiting for the pages that this thread is done with. */
ftt_inline u32 take(struct unpacking *in, struct ftt_cb *cb, u32 kept)
{
	if (!ftt_cb_below_limit(cb)) {
		ftt_fence();
		if (!ftt_cb_has_data(cb))
			pop(in, kept);
	}
	return ftt_cb_take(cb);
}

/* How many of the next @wanted pages have arrived and lie side by side. It needs a fence first. */
ftt_inline u32 pages_in_a_row(struct ftt_cb *cb, u32 wanted)
{
	if (!ftt_cb_has_data(cb))
		return 0;
	wanted = ftt_min(wanted, cb->limit - cb->count);
	if (wanted * cb->page_bytes > cb->end - cb->address)
		return (cb->end - cb->address) / cb->page_bytes;
	return wanted;
}

ftt_inline void skip_pages(struct ftt_cb *cb, u32 pages)
{
	cb->count += pages;
	cb->address += pages * cb->page_bytes;
	if (cb->address == cb->end)
		cb->address = cb->base;
}

ftt_inline u32 in_panel(const struct unpacking *in, u32 k, u32 row)
{
	return in->panel.address + row * in->row_bytes + k * in->a.page_bytes;
}

/* Unpacks as many of @steps steps as make a run, and returns how many. It never drains. */
ftt_inline u32 unpack_run(struct unpacking *in, u32 rows, u32 k, u32 steps)
{
	const u32 weights = TT_UNPACR(in->b_source);
	const u32 length = recorded_length(in, rows);
	const u32 rest = TT_REPLAY(recorded_length(in, FTT_DST_TILES) - length, length);

	ftt_fence();
	steps = pages_in_a_row(&in->b, ftt_min(steps, RUN_STEPS));
	steps = pages_in_a_row(&in->a, steps * rows) / rows;
	if (!steps)
		return 0;
	set_scalar(WEIGHTS_ADDRESS, ftt_tile_address(in->b.address));
	if (in->row_bytes) {
		set_scalar(PANEL_ADDRESS, ftt_tile_address(in_panel(in, k, 0)) - in->row_bytes / 16);
		set_scalar(PANEL_STRIDE, in->row_bytes / 16);
		set_scalar(PANEL_BACK, in->a.page_bytes / 16 - rows * (in->row_bytes / 16));
	}
	tt_configure(TT_CFG_UNPACK(in->a_source, TT_UNPACK_ADDRESS),
		     ftt_tile_address(in->a.address),
		     TT_UNPACKER(TT_SRC_A) | TT_UNPACKER(TT_SRC_B));
	tt_push(TT_WRCFG(WEIGHTS_ADDRESS, TT_CFG_UNPACK(in->b_source, TT_UNPACK_ADDRESS)));
	tt_issue(TT_SEMPOST(RUN_SEMAPHORE));
	for (u32 left = steps; left; left--) {
		tt_push(weights);
		if (in->row_bytes && left != steps)
			tt_issue(TT_ADDDMAREG(PANEL_ADDRESS, PANEL_ADDRESS, PANEL_BACK));
		tt_push(rest);
	}
	tt_issue(TT_SETADC_Y(TT_ADC_UNPACKERS));
	tt_issue(TT_SETADCZW(TT_ADC_UNPACKERS));

	ftt_self->wait = FTT_WAIT_COPROCESSOR;
	tt_semaphore_take_all(RUN_SEMAPHORE);
	ftt_self->wait = FTT_WAIT_NONE;
	if (in->pop_a)
		in->a.state->popped = in->a.count;
	in->b.state->popped = in->b.count;
	skip_pages(&in->a, steps * rows);
	skip_pages(&in->b, steps);
	return steps;
}

/* Screening A overwrites the weights, so they are unpacked again for whatever follows it. */
ftt_inline void unpack_step(struct unpacking *in, u32 rows, u32 k, bool screens_a, bool screens_b)
{
	u32 weights = take(in, &in->b, 0);

	ftt_unpack(in->b_source, weights);
	for (u32 row = 1; row <= rows; row++) {
		u32 page = take(in, &in->a, screens_a);

		ftt_unpack(in->a_source, in->row_bytes ? in_panel(in, k, row - 1) : page);
		if (screens_a && (row < rows || screens_b))
			ftt_unpack(in->b_source, weights);
	}
}

static __attribute__((__noinline__)) void unpack_int4(struct unpacking *in,
						      const struct product *p,
						      const struct block *block)
{
	const u32 kt = p->tiles.kt, rows = block->rows, step = block->a.step;
	const bool thin = p->tiles.thin_rows;

	for (u32 k = 0, next_a = block->a.first; k < kt; k++) {
		u32 weights = take(in, &in->b, 0);

		for (u32 row = 0; row < rows; row++) {
			if (!row || k == next_a)
				int4_unpack(weights, thin);
			ftt_unpack(TT_SRC_B, take(in, &in->a, 1));
		}
		next_a += k == next_a ? step : 0;
		if (k % POP_INTERVAL == POP_INTERVAL / 2)
			pop(in, 0);
	}
}

ftt_inline void unpack_addend(struct unpacking *in, const struct product *p,
			      const struct block *block)
{
	for (u32 row = 0; row < (p->flags & FTT_MATMUL_BIAS ? 1 : block->rows); row++)
		load_tile(p->c_format, ftt_cb_take(&in->c), block->spare, !row);
	set_unpackers(p);
	pop(in, 0);
	ftt_cb_pop(&in->c);
}

static __attribute__((__noinline__)) void unpack_sums(struct unpacking *in, const struct product *p,
						      u32 ring, u32 rows)
{
	for (u32 row = 0; row < rows; row++)
		load_tile(FTT_TILE_FP32, ftt_cb_take(&in->sums), ring + row, !row);
	set_unpackers(p);
	tt_drain();
	ftt_cb_pop(&in->sums);
}

ftt_inline void unpack_steps(struct unpacking *in, const struct product *p,
			     const struct block *block)
{
	/* A thin product's screens need nothing more of this thread. */
	u32 kt = p->tiles.kt, next_a = p->tiles.thin_rows ? NEVER : block->a.first, single = 0;

	for (u32 k = 0, steps; k < kt; k += steps) {
		steps = k == next_a ? 0 : unpack_run(in, block->rows, k, ftt_min(kt, next_a) - k);
		single = steps ? 0 : single + 1;
		if (steps)
			continue;
		steps = 1;
		unpack_step(in, block->rows, k, k == next_a,
			    k == next_a && k % block->b.step == block->b.first);
		if (k == next_a)
			next_a += block->a.step;
		/* Not at the end of a block, where the thread has other work to hide. */
		if (single % POP_INTERVAL == POP_INTERVAL / 2)
			pop(in, 0);
	}
}

ftt_inline void unpack_block(struct unpacking *in, const struct product *p,
			     const struct block *block)
{
	if (block->first_column) {
		in->panel = in->a;
	} else if (p->tiles.keep_a) {
		in->a.address = in->panel.address;
		in->a.count = in->panel.count;
	}
	in->pop_a = !p->tiles.keep_a || block->last_column;
	if (p->resumes)
		unpack_sums(in, p, block->ring, block->rows);
	if (is_int4(p))
		unpack_int4(in, p, block);
	else
		unpack_steps(in, p, block);
	if (transposes(p)) {
		tt_issue(TT_UNPACR_ZEROS(TT_SRC_A));
		tt_issue(TT_UNPACR_ZEROS(TT_SRC_B));
	}
	if (has_addend(p))
		unpack_addend(in, p, block);
	else if (block->last_column)
		pop(in, 0);
}

#endif
