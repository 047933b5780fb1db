/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An input of a direct product, on its way to one core or to a line of them as share.h describes.
 *
 * A batch of reads becomes one multicast. An NIU has only one of those in flight, so the sender
 * starts the next before it does anything else, and announces and reads while that is under way.
 */
#ifndef FEED_H
#define FEED_H

#include <foundry_tt/matmul.h>

#include "share.h"

/* The input comes in laps: a panel of A, k after k, or a column of B; or a slice of either. */
struct feed {
	const struct ftt_op_plan *op;
	const struct part *part;
	const struct ftt_stream *plan;
	struct ftt_cb cb;
	u32 total;		/* tiles */
	u32 delivered;		/* to this core */
	bool receives;
	bool in_runs;
	bool by_rows;		/* a panel lies row after row */
	u32 batch;		/* the most tiles in one */
	u32 window;		/* the most batches in flight */
	u32 laps, lap;		/* in a slice, and begun in this one */
	u32 first_k;		/* of this slice */
	u32 rows_done;		/* before this panel */
	u32 left;		/* tiles in this lap */
	u32 tile, row, rows;	/* the first tile of this k, and the next among its rows */
	u32 row_step, k_step, last;
	u32 row_start;		/* by rows, the page for this k in the first */
	u32 oldest, next;	/* the batches that have not been passed on */
	struct {
		u32 address, bytes;
		u32 end;	/* the count of pages once it has arrived */
	} flying[MAX_BATCHES];
	struct ftt_tiles tiles;
	struct sharing sharing;
};

/* NCRISC may read by BRISC's NoC, so their ids differ. */
ftt_inline u32 batch_id(u32 batch)
{
	return FTT_ID_USER + FTT_NOC * MAX_BATCHES + batch % MAX_BATCHES;
}

ftt_inline bool feeds_a(const struct feed *f)
{
	return f->plan == f->op->stream;
}

ftt_inline void start_lap(struct feed *f)
{
	const struct ftt_tile_plan *tiles = &f->op->tiles;
	const u32 slice = tiles->keep_a ?: tiles->kt;

	if (f->lap == f->laps) {
		f->lap = 0;
		f->first_k += slice;
		if (f->first_k >= tiles->kt) {
			f->first_k = 0;
			f->rows_done += tiles->panel;
		}
	}
	if (feeds_a(f)) {
		f->rows = ftt_min(tiles->panel, f->part->rows - f->rows_done);
		f->tile = (f->part->first_row + f->rows_done) * f->row_step;
	} else {
		f->tile = (f->part->j + f->lap * tiles->parts_n) *
			  f->plan->walk.axis[FTT_AXIS_COLUMNS].step[0];
	}
	f->tile += f->first_k * f->k_step;
	f->left = f->rows * ftt_min(slice, tiles->kt - f->first_k);
	f->row_start = f->cb.address;
	f->lap++;
}

/* Notes a batch of @tiles at @address, which completes @count pages. */
ftt_inline void add_batch(struct feed *f, u32 address, u32 tiles, u32 count)
{
	struct ftt_cb *cb = &f->cb;

	cb->count += count;
	f->flying[f->next % MAX_BATCHES].address = address;
	f->flying[f->next % MAX_BATCHES].bytes = tiles * cb->page_bytes;
	f->flying[f->next++ % MAX_BATCHES].end = cb->count;
	cb->address += count * cb->page_bytes;
	if (cb->address == cb->end)
		cb->address = cb->base;
	f->left -= count;
	if (!f->left && cb->count != f->total)
		start_lap(f);
}

/* Reads one row's tiles for @count k's, and never one outside the operand's extent. */
ftt_inline void read_along(struct feed *f, u32 tile, u32 count, u32 address)
{
	const u32 id = batch_id(f->next), last = f->last, k_step = f->k_step;
	u32 list[FTT_TILES_AT_ONCE];

	if (f->in_runs && tile <= last && count - 1 <= last - tile) {
		ftt_tiles_read_run(&f->tiles, tile, count, address, id);
		return;
	}
	for (u32 *at = list; at != list + count; tile += k_step)
		*at++ = ftt_min(tile, last);
	ftt_tiles_move(&f->tiles, FTT_NOC_READ, list, count, address, id);
}

/* Likewise the next @count tiles of a panel. */
ftt_inline void read_down(struct feed *f, u32 count)
{
	const u32 last = f->last, rows = f->rows, row_step = f->row_step, k_step = f->k_step;
	u32 list[FTT_TILES_AT_ONCE], tile = f->tile, row = f->row;

	for (u32 *at = list, more; at != list + count; tile += k_step & ~more) {
		*at++ = ftt_min(tile + row * row_step, last);
		more = -(++row != rows);
		row &= more;
	}
	ftt_tiles_move(&f->tiles, FTT_NOC_READ, list, count, f->cb.address, batch_id(f->next));
	f->tile = tile;
	f->row = row;
}

static out_of_line void read_batch(struct feed *f, u32 most)
{
	const u32 address = f->cb.address;
	u32 count = ftt_min(most, f->left);

	if (count * f->cb.page_bytes > f->cb.end - address)
		count = (f->cb.end - address) / f->cb.page_bytes;
	if (f->rows == 1) {
		read_along(f, f->tile, count, address);
		f->tile += count * f->k_step;
	} else {
		read_down(f, count);
	}
	add_batch(f, address, count, count);
}

/* Tiles of block float lie across stripes, so they are read faster in runs, each row in turn. */
static out_of_line void read_row(struct feed *f)
{
	const u32 count = ftt_min(f->batch, f->left / f->rows), bytes = f->cb.page_bytes;
	const u32 address = f->row_start + f->row * f->op->tiles.kt * bytes;

	read_along(f, f->tile + f->row * f->row_step, count, address);
	if (++f->row == f->rows) {
		f->row = 0;
		f->tile += count * f->k_step;
		f->row_start += count * bytes;
	}
	add_batch(f, address, count, f->row ? 0 : count * f->rows);
}

ftt_inline void read_next(struct feed *f, u32 most)
{
	if (__builtin_expect(f->by_rows, 0))
		read_row(f);
	else
		read_batch(f, most);
}

/*
 * A packet is worth waiting for, so this is true only if there is room for a whole one,
 * or by rows for the whole panel.
 */
ftt_inline bool can_read(struct feed *f)
{
	u32 wanted = f->cb.count + (f->by_rows ? f->left : ftt_min(f->batch, f->left));

	if (!f->left || f->next - f->oldest >= f->window)
		return false;
	if ((s32)(f->cb.limit - wanted) < 0) {
		u32 limit = slowest_receiver(&f->sharing, f->cb.state->popped) + f->cb.pages;

		if ((s32)(limit - wanted) < 0)
			return false;
		f->cb.limit = limit;
	}
	return true;
}

ftt_inline bool has_landed(const struct feed *f)
{
	return f->oldest != f->next &&
	       !ftt_niu_pending(FTT_NOC ? f->tiles.noc : 0, batch_id(f->oldest));
}

/*
 * The last multicast has arrived. This starts the next, if it has been read. Announcing takes long,
 * so while packets keep coming it is done for every other one.
 */
ftt_inline void pass_on(struct feed *f, bool landed)
{
	struct sharing *sharing = &f->sharing;
	const u32 arrived = f->delivered - sharing->told;

	if (landed) {
		const typeof(*f->flying) batch = f->flying[f->oldest++ % MAX_BATCHES];

		if (sharing->receivers.receivers)
			ftt_multicast(&sharing->receivers, batch.address, batch.address, batch.bytes);
		f->cb.state->pushed = f->delivered = batch.end;
		if (!arrived || (f->oldest > MAX_BATCHES && arrived <= f->batch))
			return;
	}
	sharing->told += arrived;
	ftt_atomic_add(FTT_NOC, sharing->coords, sharing->receivers.receivers, sharing->word, arrived);
}

/* Does what can be done without waiting, and says whether the input has ended. */
ftt_inline bool feed_serve(struct feed *f)
{
	struct sharing *sharing = &f->sharing;

	if (f->receives) {
		u32 delivered = sharing->words->delivered[0];

		if (delivered != f->delivered)
			f->cb.state->pushed = f->delivered = delivered;
		if (sharing->told + f->cb.pages < f->total)
			tell_sender(sharing, f->cb.state->popped);
		return delivered == f->total;
	}
	for (;;) {
		if (ftt_multicast_done(&sharing->receivers)) {
			bool landed = has_landed(f);

			if (landed || sharing->told != f->delivered)
				pass_on(f, landed);
		}
		if (!can_read(f))
			return sharing->told == f->total;
		read_next(f, f->batch);
	}
}

/* The tiles that the firmware has asked for become the first batch, whose id it has used. */
ftt_inline void take_over(struct feed *f, u32 tiles)
{
	for (u32 count; tiles; tiles -= count) {
		count = ftt_min(tiles, f->left);
		f->tile += count;
		f->next = 0;
		add_batch(f, 0, 0, count);
	}
}

ftt_inline void open_reader(struct feed *f, struct line line)
{
	const struct ftt_walk *walk = &f->plan->walk;
	const u32 ahead = FTT_NOC ? 0 : ftt_min(ftt_core->ahead / f->cb.page_bytes, f->total);

	f->batch = ftt_min(walk->at_once ?: FTT_TILES_AT_ONCE, f->cb.pages / 2);
	if (line.length > 1 && f->batch * f->cb.page_bytes > FTT_NIU_MAX_BYTES)
		f->batch = FTT_NIU_MAX_BYTES / f->cb.page_bytes;
	f->cb.limit = f->cb.pages;
	f->lap = 0;
	f->first_k = 0;
	f->rows_done = 0;
	f->row = 0;
	f->rows = 1;
	f->row_step = walk->axis[FTT_AXIS_ROWS].step[0];
	f->k_step = feeds_a(f) ? walk->axis[FTT_AXIS_COLUMNS].step[0] : f->row_step;
	f->in_runs = !walk->thin_rows && f->k_step == 1;
	f->by_rows = feeds_a(f) && (f->op->words[FTT_MATMUL_FLAGS] & FTT_MATMUL_EXCHANGED);
	f->last = f->plan->last;
	f->oldest = 0;
	f->next = 0;
	start_lap(f);
	ftt_tiles_open(&f->tiles, &f->plan->buffer, walk->unit_bytes, walk->thin_rows);
	f->tiles.page_bytes = f->cb.page_bytes;
	f->tiles.spans = true;
	if (FTT_NOC && (f->op->words[FTT_MATMUL_NOC0_ROWS] >> ftt_core->row & 1))
		ftt_tiles_use_noc(&f->tiles, 0);
	f->window = feeds_a(f) ? MAX_BATCHES : f->op->words[FTT_MATMUL_B_BATCHES];
	if (ahead) {
		/* DRAM serves a core by what it has in flight, so this lets all end together. */
		f->batch -= f->batch * ftt_min(ahead, f->total * 3 / 4) / f->total;
		take_over(f, ahead);
	} else {
		read_next(f, ftt_min(f->batch, FIRST_BATCH_TILES));
	}
	open_sender(&f->sharing, f->op, line);
}

ftt_inline void feed_open(struct feed *f, const struct ftt_op_plan *op, const struct part *part,
			  const struct ftt_stream *plan)
{
	const struct ftt_tile_plan *tiles = &op->tiles;
	struct line line = { own_place(), 1, own_place(), own_place() };
	u32 rows = part->rows;

	f->op = op;
	f->part = part;
	f->plan = plan;
	f->cb = ftt_cb_open(plan->walk.cb);
	f->laps = feeds_a(f) && tiles->keep_a ? 1 : part->columns;
	if (!feeds_a(f))
		rows = rows == tiles->panel ? 1 : (rows - 1) / tiles->panel + 1;
	f->total = rows * f->laps * tiles->kt;
	f->delivered = 0;
	if (plan->walk.flags & FTT_WALK_SHARED)
		line = find_line(op, part);
	f->receives = line.own != line.sender;
	if (f->receives)
		open_receiver(&f->sharing, op, line);
	else
		open_reader(f, line);
}

#endif
