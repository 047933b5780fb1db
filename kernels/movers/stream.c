// SPDX-License-Identifier: GPL-2.0-only
/*
 * BRISC and NCRISC in every op on tiles. They know no op: each serves those streams of the plan
 * that name it, all in one loop, so no stream waits for another.
 *
 * A stream moves its tiles in batches, which lie side by side in its circular buffer and share a
 * NoC id. When the oldest batch has finished, the other end of that buffer is given its pages.
 */
#include <foundry_tt/matmul.h>

#include "share.h"

#define NEAR_COLUMNS	8

/* Transfers that finish at once never wait, and a long run of them must still stop. */
compact void await_transfers(u32 id)
{
	ftt_noc_wait(id);
	ftt_gives_up();
}

ftt_inline u32 tiles_in(u32 elements)
{
	return (elements + FTT_TILE_DIM - 1) / FTT_TILE_DIM;
}

ftt_inline bool is_plain(const struct stream *s, u32 row, u32 column)
{
	return row < s->plain.row && column < s->plain.column;
}

/* The number of the whole tile at the cursor. A column past the edge repeats the last. */
ftt_inline u32 tile_number(const struct stream *s)
{
	const struct position *at = &s->cursor.level[0].at;

	return s->cursor.origin + at->row * s->stride.row +
	       ftt_min(at->column, s->last_column) * s->stride.column;
}

/* Moves one tile that needs padding or has runs, and drops one that lies outside its matrix. */
static compact void move_with_care(struct stream *s, u32 id)
{
	const struct ftt_walk *walk = &s->plan->walk;
	const struct position *at = &s->cursor.level[0].at;
	u32 tile = ftt_min(tile_number(s), s->last);
	bool inside = at->column <= s->last_column && at->row < tiles_in(walk->axis[FTT_AXIS_ROWS].size);

	if (walk->run) {
		if (inside)
			move_runs(s, id);
	} else if (!s->plan->writes) {
		ftt_tiles_move(&s->tiles, FTT_NOC_READ, &tile, 1, s->cb.address, id);
		await_transfers(id);
	}
	if (!s->plan->writes)
		pad_tile(s);
	ftt_flush_stores();
}

/*
 * Lists the next tiles, at most @room, and never one outside the operand's extent. It takes whole
 * rounds of the innermost loop together, since a short one would cost more than its tiles' reads.
 * A tile that needs care is moved here, under @id, and then none is listed.
 */
ftt_inline u32 list_tiles(struct stream *s, u32 *restrict list, u32 room, u32 id)
{
	struct level *inner = s->cursor.level, *outer = inner + 1;
	const u32 step = inner->step.row * s->stride.row + inner->step.column * s->stride.column;
	const u32 outer_step = outer->step.row * s->stride.row + outer->step.column * s->stride.column;
	u32 *at = list;

	do {
		u32 tiles = ftt_min(room, inner->left), again = 0, first = tile_number(s);
		u32 row = inner->at.row + (tiles - 1) * inner->step.row;
		u32 column = inner->at.column + (tiles - 1) * inner->step.column;

		if (tiles == inner->count)
			again = ftt_min(room / tiles, outer->left) - 1;
		row += again * outer->step.row;
		column += again * outer->step.column;
		if (column > s->last_column)
			again = 0;
		if (__builtin_expect(!is_plain(s, row, column), 0)) {
			again = 0;
			tiles = 1;
			if (!is_plain(s, inner->at.row, inner->at.column)) {
				if (at != list)
					break;
				move_with_care(s, id);
				room = 0;
			}
		}
		outer->left -= again;
		outer->at.row += again * outer->step.row;
		outer->at.column += again * outer->step.column;
		for (u32 round = 0; room && round <= again; round++, first += outer_step, room -= tiles)
			for (u32 tile = first, *end = at + tiles; at != end; tile += step)
				*at++ = ftt_min(tile, s->last);
		advance(s, tiles);
	} while (room && s->cursor.more);
	return at - list;
}

/* Starts reading at most @most tiles, if a long loop takes them as they lie. Returns how many. */
ftt_inline u32 read_run(struct stream *s, u32 most, u32 id)
{
	const struct level *inner = s->cursor.level;
	u32 tiles = ftt_min(most, inner->left), first = tile_number(s);
	u32 column = inner->at.column + (tiles - 1) * inner->step.column;

	if (!is_plain(s, inner->at.row + (tiles - 1) * inner->step.row, column) ||
	    column > s->last_column || first > s->last || tiles - 1 > s->last - first)
		return 0;
	ftt_tiles_read_run(&s->tiles, first, tiles, s->cb.address, id);
	advance(s, tiles);
	return tiles;
}

static out_of_line u32 move_listed(struct stream *s, u32 most, u32 id)
{
	u32 list[FTT_TILES_AT_ONCE], count = list_tiles(s, list, most, id);

	if (count)
		ftt_tiles_move(&s->tiles, s->lead ? FTT_NOC_READ : FTT_NOC_WRITE, list, count,
			       s->cb.address, id);
	return count ?: 1;
}

/* Starts a batch of at most @most tiles; the end of the circular buffer cuts it short. */
out_of_line void start_batch(struct stream *s, u32 most)
{
	u32 slot = s->next++ & s->id_mask, id = s->first_id + slot, count;
	struct ftt_cb *cb = &s->cb;

	if (most * cb->page_bytes > cb->end - cb->address)
		most = (cb->end - cb->address) / cb->page_bytes;
	count = (s->in_runs ? read_run(s, most, id) : 0) ?: move_listed(s, most, id);
	cb->count += count;
	cb->address += count * cb->page_bytes;
	if (cb->address == cb->end)
		cb->address = cb->base;
	s->batch_end[slot] = cb->count;
}

/* How many pages a new batch could have, here and on every receiver. */
ftt_inline u32 find_room(const struct stream *s)
{
	const struct sharing *sharing = &s->sharing;
	u32 slowest;

	if (!s->cursor.more || s->next - s->oldest > s->id_mask)
		return 0;
	slowest = *s->theirs;
	if (s->role == SENDER) {
		/* Reading further ahead would only keep it from sending. */
		if (s->finished - sharing->sent > FTT_TILES_AT_ONCE)
			return 0;
		slowest = slowest_receiver(sharing, slowest);
	}
	return slowest + s->lead - s->cb.count;
}

/* Tiles from here on, along an axis, are partly or wholly past its edge and need care. */
ftt_inline u32 first_ragged(const struct ftt_stream *plan, u32 axis, u32 pad_flag)
{
	u32 size = plan->walk.axis[axis].size;

	if (plan->writes)
		return tiles_in(size);
	return (plan->walk.flags & pad_flag) && size % FTT_TILE_DIM ? size / FTT_TILE_DIM : UINT32_MAX;
}

static out_of_line void open_stream(struct stream *s)
{
	const struct ftt_stream *plan = s->plan;
	const struct ftt_walk *walk = &plan->walk;
	bool writes = plan->writes;

	s->cb = ftt_cb_open(walk->cb);
	s->ours = writes ? &s->cb.state->popped : &s->cb.state->pushed;
	s->theirs = writes ? &s->cb.state->pushed : &s->cb.state->popped;
	s->lead = writes ? 0 : s->cb.pages;
	s->wait = (writes ? FTT_WAIT_CB_DATA : FTT_WAIT_CB_SPACE) | walk->cb << FTT_WAIT_DETAIL_SHIFT;
	s->finished = 0;
	s->oldest = 0;
	s->next = 0;
	s->role = ALONE;
	s->plain.row = walk->run ? 0 : first_ragged(plan, FTT_AXIS_ROWS, FTT_WALK_PAD_ROWS);
	s->plain.column = first_ragged(plan, FTT_AXIS_COLUMNS, FTT_WALK_PAD_COLUMNS);
	s->last = plan->last;
	s->last_column = (walk->axis[FTT_AXIS_COLUMNS].size - 1) / FTT_TILE_DIM;
	s->stride.row = walk->axis[FTT_AXIS_ROWS].step[0];
	s->stride.column = walk->axis[FTT_AXIS_COLUMNS].step[0];
	s->cursor.rows_done = 0;
	start_panel(s);
	ftt_tiles_open(&s->tiles, &plan->buffer, walk->unit_bytes, walk->thin_rows);
	s->tiles.page_bytes = s->cb.page_bytes;
	s->tiles.spans = true;
	s->in_runs = !writes && !walk->thin_rows && s->cursor.level[0].count >= FIRST_BATCH_TILES &&
		     walk->loop[0].rows * s->stride.row + walk->loop[0].columns * s->stride.column == 1;
	s->batch = walk->at_once ?: FTT_TILES_AT_ONCE;
	if (walk->flags & FTT_WALK_SHARED)
		share(s);
	else if (!writes && s->cursor.more)
		start_batch(s, ftt_min(s->batch, FIRST_BATCH_TILES));
}

/*
 * Does whatever a stream can do without waiting, and says whether it has ended. While there is
 * nothing to do, it calls no function and changes no memory. A multicast must not start while
 * its NoC has writes in flight, which @writing tells of.
 */
ftt_inline bool serve(struct stream *s, bool *writing)
{
	u32 room;

	while (s->oldest != s->next && ftt_noc_done(s->first_id + (s->oldest & s->id_mask)))
		*s->ours = s->finished = s->batch_end[s->oldest++ & s->id_mask];
	if (s->role == RECEIVER)
		receive(s);
	else if (s->role == SENDER && s->sharing.told != s->finished &&
		 ftt_multicast_done(&s->sharing.receivers))
		send(s, *writing);
	room = find_room(s);
	if (room)
		start_batch(s, ftt_min(room, s->batch));
	if (!s->lead)
		*writing = s->oldest != s->next;
	return !s->cursor.more && s->cb.count == (s->role == SENDER ? s->sharing.told : s->finished);
}

/* A plan gives BRISC its heaviest input and NCRISC the result, but neither NoC serves all well. */
ftt_inline u32 mover_of(const struct ftt_op_plan *op, const struct ftt_stream *stream)
{
	const u32 mover = stream->walk.mover, column = ftt_core->column;

	if (op->tiles.multicast)
		return mover;
	/* NoC 1 can read for a quarter of the cores, since four banks share each of its first links. */
	if (op->kernel == FTT_KERNEL_MATMUL)
		return mover ^ ((column + ftt_core->row) % 4 == 1);
	/* Its writes go leftwards and take turns at each router, which starves the far columns. */
	return stream->writes && column >= NEAR_COLUMNS ? FTT_BRISC : mover;
}

u32 entry(const u32 *args)
{
	const struct ftt_op_plan *op = (const struct ftt_op_plan *)args[0];
	struct stream streams[FTT_MOVER_STREAMS], *end = streams;
	u32 count = 0, id = FTT_ID_USER, batches, wait;
	bool writing = false;
	struct part part;

	if (op->bytes_only) {
		move_bytes(op);
		return 0;
	}
	if (!find_part(&op->tiles, &part))
		return 0;
	if (op->brief) {
		move_briefly(op, &part);
		return 0;
	}
	if (op->folded) {
		move_folded(op, &part);
		return 0;
	}
	if (op->strip) {
		move_strips(op, &part);
		return 0;
	}
	if (op->kernel == FTT_KERNEL_ATTENTION) {
		move_attention(op, &part);
		return 0;
	}
	if (op->kernel == FTT_KERNEL_MATMUL && (op->words[FTT_MATMUL_FLAGS] & FTT_MATMUL_DIRECT)) {
		move_product(op, &part);
		return 0;
	}
	for (u32 i = 0; i < op->nr_streams; i++)
		if (mover_of(op, &op->stream[i]) == FTT_NOC)
			streams[count++].plan = &op->stream[i];
	batches = count > MOVER_IDS / MAX_BATCHES ? MOVER_IDS / FTT_MOVER_STREAMS : MAX_BATCHES;
	do {
		ftt_fence();
		wait = end == streams + count ? FTT_WAIT_NONE : FTT_WAIT_NOC;
		/* The output is opened once the first input has a pause, so as not to hold that up. */
		if (wait && (end == streams || !end->plan->writes ||
			     (streams->finished && streams->oldest == streams->next))) {
			end->op = op;
			end->part = &part;
			end->first_id = id;
			end->id_mask = batches - 1;
			id += batches;
			open_stream(end++);
		}
		for (struct stream *s = streams; s != end; s++)
			if (!serve(s, &writing))
				wait = s->wait;
	} while (ftt_keeps_waiting(wait) && wait);
	return 0;
}
