// SPDX-License-Identifier: GPL-2.0-only
/*
 * BRISC and NCRISC in every op on tiles. They know no op: each serves those streams of the plan
 * that name it, all in one loop, so no stream waits for another.
 *
 * A stream moves its tiles in batches, which lie side by side in its circular buffer and share a
 * NoC id. When the oldest batch has finished, the other end of that buffer is given its pages.
 *
 * A shared stream is read by one core and multicast to the others. The sender adds to each
 * receiver's count of delivered tiles once a packet is acknowledged, and each receiver tells it
 * how many it has consumed, so that the sender reuses a page only when everyone is done with it.
 */
#include <ftt/sync.h>

#include "stream.h"

/* The first batch is short, so that computing starts early. */
#define FIRST_BATCH_TILES 8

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
	bool inside = at->column <= s->last_column &&
		      (at->row < tiles_in(walk->axis[FTT_AXIS_ROWS].size) ||
		       (walk->flags & FTT_WALK_INDEXED));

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

/* Starts a batch of at most @most tiles; the end of the circular buffer cuts it short. */
static out_of_line void start_batch(struct stream *s, u32 most)
{
	u32 list[FTT_TILES_AT_ONCE], slot = s->next++ & s->id_mask, count;
	struct ftt_cb *cb = &s->cb;

	if (most * cb->page_bytes > cb->end - cb->address)
		most = (cb->end - cb->address) / cb->page_bytes;
	count = list_tiles(s, list, most, s->first_id + slot);
	if (count)
		ftt_tiles_move(&s->tiles, s->lead ? FTT_NOC_READ : FTT_NOC_WRITE, list, count,
			       cb->address, s->first_id + slot);
	else
		count = 1;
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
		if ((s32)(s->finished - sharing->sent) > FTT_TILES_AT_ONCE / 2)
			return 0;
		/* Along a row, receivers wait for the batch after their own, so that goes out first. */
		if (FTT_NOC && s->next == 2 && sharing->told != s->cb.count)
			return 0;
		for (u32 i = 0; i < sharing->receivers.receivers; i++) {
			u32 consumed = sharing->words->consumed[i];

			if ((s32)(consumed - slowest) < 0)
				slowest = consumed;
		}
	}
	return slowest + s->lead - s->cb.count;
}

/* Announces the packet of tiles that has been acknowledged, and multicasts the next. */
static out_of_line void send(struct stream *s, bool writing)
{
	struct sharing *sharing = &s->sharing;
	u32 address = sharing->send_address, arrived = sharing->sent - sharing->told;
	u32 tiles = s->finished - sharing->sent, bytes = tiles * s->cb.page_bytes;
	u32 most = ftt_min(FTT_NIU_MAX_BYTES, s->cb.end - address);

	sharing->told = sharing->sent;
	if (arrived)
		ftt_atomic_add(FTT_NOC, sharing->coords, sharing->receivers.receivers, sharing->word, arrived);
	if (bytes > most) {
		tiles = most / s->cb.page_bytes;
		bytes = tiles * s->cb.page_bytes;
	}
	if (!tiles || writing)
		return;
	ftt_multicast(&sharing->receivers, address, address, bytes);
	sharing->sent += tiles;
	sharing->send_address = address + bytes == s->cb.end ? s->cb.base : address + bytes;
}

ftt_inline void receive(struct stream *s)
{
	struct sharing *sharing = &s->sharing;
	u32 delivered = sharing->words->delivered[0], popped = *s->theirs;

	if ((s32)(delivered - s->finished) > 0 && s->oldest == s->next)
		*s->ours = s->finished = delivered;
	if (popped != sharing->told && ftt_noc_done(FTT_ID_SIGNAL)) {
		sharing->told = popped;
		ftt_noc_store(sharing->coords[0], sharing->word, popped);
	}
}

/*
 * BRISC multicasts down a column on NoC 0 and NCRISC along a row on NoC 1, so no two multicasts
 * meet. The senders' own reads then end on links that they do not share: NoC 0 goes along a row
 * and then down a column, and NoC 1 the other way round.
 */
ftt_inline void share(struct stream *s)
{
	const struct ftt_tile_plan *plan = &s->op->tiles;
	struct sharing *sharing = &s->sharing;
	u32 i = s->part->i, j = s->part->j;

	sharing->words = (struct ftt_share_words *)&s->op->stream[s->op->nr_streams] + FTT_NOC;
	sharing->told = 0;
	sharing->sent = s->cb.count;
	sharing->send_address = s->cb.address;
	if (FTT_NOC ? i != plan->parts_m - 1 : j) {
		s->role = RECEIVER;
		sharing->coords[0] = FTT_NOC ? ftt_core_at(plan->parts_m - 1, j) : ftt_core_at(i, 0);
		sharing->word = (u32)&sharing->words->consumed[FTT_NOC ? i : j - 1];
		s->cb.count = count_tiles(s);
		s->cursor.more = false;
		return;
	}
	if (FTT_NOC)
		ftt_multicast_open(&sharing->receivers, 0, j, plan->parts_m, 1);
	else
		ftt_multicast_open(&sharing->receivers, i, 0, 1, plan->parts_n);
	sharing->word = (u32)sharing->words->delivered;
	for (u32 n = 0; n < sharing->receivers.receivers; n++) {
		sharing->coords[n] = FTT_NOC ? ftt_core_at(n, j) : ftt_core_at(i, n + 1);
		s->role = SENDER;
	}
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
	bool writes = plan->writes, shared = walk->flags & FTT_WALK_SHARED;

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
	/* Along a row, each core reads the first batch itself: a multicast would take twice as long. */
	if (shared && !FTT_NOC)
		share(s);
	if (!writes && s->cursor.more)
		start_batch(s, FIRST_BATCH_TILES);
	if (shared && FTT_NOC)
		share(s);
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
		start_batch(s, ftt_min(room, FTT_TILES_AT_ONCE));
	if (!s->lead)
		*writing = s->oldest != s->next;
	return !s->cursor.more && s->cb.count == (s->role == SENDER ? s->sharing.told : s->finished);
}

u32 entry(const u32 *args)
{
	const struct ftt_op_plan *op = (const struct ftt_op_plan *)args[0];
	struct stream streams[FTT_MOVER_STREAMS], *end = streams;
	u32 mover = FTT_NOC, count = 0, id = FTT_ID_USER, batches, wait;
	bool writing = false;
	struct part part;

	if (op->bytes_only) {
		move_bytes(op);
		return 0;
	}
	if (!find_part(&op->tiles, &part))
		return 0;
	/*
	 * A plan gives BRISC its heaviest stream. NoC 1 can take that on a quarter of the cores,
	 * and no more, since four banks share each of its first links.
	 */
	if (!op->tiles.multicast)
		mover ^= (ftt_core->column + ftt_core->row) % 4 == 1;
	for (u32 i = 0; i < op->nr_streams; i++)
		if (op->stream[i].walk.mover == mover)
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
