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
/* Receivers are idle until the first batches reach them, so a sender sees to those first. */
#define FIRST_BATCHES	2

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
	const struct ftt_axis *axis = s->plan->walk.axis;
	const struct position *at = &s->cursor.level[0].at;
	u32 last_column = (axis[FTT_AXIS_COLUMNS].size - 1) / FTT_TILE_DIM;

	return s->cursor.origin + at->row * axis[FTT_AXIS_ROWS].step[0] +
	       ftt_min(at->column, last_column) * axis[FTT_AXIS_COLUMNS].step[0];
}

/* Lists the next plain tiles, at most @room, and never one outside the operand's extent. */
ftt_inline u32 list_tiles(struct stream *s, u32 *list, u32 room)
{
	const struct ftt_axis *axis = s->plan->walk.axis;
	const struct level *inner = s->cursor.level;
	const u32 last = s->plan->last, step = inner->step.row * axis[FTT_AXIS_ROWS].step[0] +
					       inner->step.column * axis[FTT_AXIS_COLUMNS].step[0];
	u32 *at = list;

	do {
		u32 more = ftt_min(room, inner->left) - 1, tile = tile_number(s), *end;

		if (__builtin_expect(!is_plain(s, inner->at.row + more * inner->step.row,
					       inner->at.column + more * inner->step.column), 0)) {
			if (!is_plain(s, inner->at.row, inner->at.column))
				break;
			more = 0;
		}
		for (end = at + more + 1; at != end; tile += step)
			*at++ = ftt_min(tile, last);
		room -= more + 1;
		advance(s, more + 1);
	} while (room && s->cursor.more);
	return at - list;
}

/* Moves one tile that needs padding or has runs, and drops one that lies outside its matrix. */
static compact void move_with_care(struct stream *s, u32 id)
{
	const struct ftt_walk *walk = &s->plan->walk;
	const struct position *at = &s->cursor.level[0].at;
	u32 tile = ftt_min(tile_number(s), s->plan->last);
	bool inside = at->column < tiles_in(walk->axis[FTT_AXIS_COLUMNS].size) &&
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
	advance(s, 1);
}

/* Starts a batch of at most @most tiles; the end of the circular buffer cuts it short. */
static out_of_line void start_batch(struct stream *s, u32 most)
{
	u32 list[FTT_TILES_AT_ONCE], slot = s->next++ & s->id_mask, count;
	struct ftt_cb *cb = &s->cb;

	if (most * cb->page_bytes > cb->end - cb->address)
		most = (cb->end - cb->address) / cb->page_bytes;
	count = list_tiles(s, list, most);
	if (count) {
		ftt_tiles_move(&s->tiles, s->plan->writes ? FTT_NOC_WRITE : FTT_NOC_READ, list, count,
			       cb->address, s->first_id + slot);
	} else {
		move_with_care(s, s->first_id + slot);
		count = 1;
	}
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
	u32 slowest = *s->theirs;

	if (!s->cursor.more || s->next - s->oldest > s->id_mask)
		return 0;
	if (s->role == SENDER) {
		/* Reading further ahead would only keep it from sending. */
		if ((s32)(s->finished - sharing->sent) > FTT_TILES_AT_ONCE / 2 ||
		    (s->next == FIRST_BATCHES && sharing->told != s->cb.count))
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
static out_of_line void send(struct stream *s)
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
	if (!tiles)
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
	else if (s->role == SENDER && s->sharing.told != s->finished && !*writing &&
		 ftt_multicast_done(&s->sharing.receivers))
		send(s);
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
	u32 mover = FTT_NOC, count = 0, batches, wait;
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
	for (u32 i = 0; i < count; i++, end++) {
		end->op = op;
		end->part = &part;
		end->first_id = FTT_ID_USER + i * batches;
		end->id_mask = batches - 1;
		open_stream(end);
	}
	do {
		ftt_fence();
		wait = FTT_WAIT_NONE;
		for (struct stream *s = streams; s != end; s++)
			if (!serve(s, &writing))
				wait = s->wait;
	} while (ftt_keeps_waiting(wait) && wait);
	return 0;
}
