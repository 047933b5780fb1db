// SPDX-License-Identifier: GPL-2.0-only
/* Keeps reads, multicasts and writes of tiles in flight together. */
#include "stream.h"

void sink_open(struct sink *sink, const struct ftt_op_plan *op, const struct part *part)
{
	sink->op = op;
	sink->part = part;
	sink->cb = ftt_cb_open(FTT_CB_OUT);
	sink->left = part->rows * part->columns;
	sink->popped = 0;
	sink->panel = 0;
	sink->column = 0;
	sink->row = 0;
}

/* Writes every tile that is ready, in runs that lie side by side in L1. */
static __attribute__((__noinline__)) void sink_write(struct sink *sink)
{
	const struct ftt_tile_plan *plan = &sink->op->tiles;
	const u32 mt = plan->mt, nt = plan->nt, panel = plan->panel, parts_n = plan->parts_n;
	const struct part *part = sink->part;
	u32 list[2 * FTT_DST_TILES], count = 0, start = 0;

	/* Not before, when it would hold up the first read. */
	if (!sink->cb.count)
		ftt_tiles_open(&sink->tiles, &sink->op->out, FTT_TILE_BYTES, plan->thin_rows);
	do {
		u32 row = part->first_row + sink->panel + sink->row;
		u32 column = part->j + sink->column * parts_n, address = ftt_cb_advance(&sink->cb);
		bool inside = row < mt && column < nt;

		if (!count)
			start = address;
		if (inside)
			list[count++] = row * nt + column;
		if (count && (!inside || sink->cb.address == sink->cb.base ||
			      !ftt_cb_below_limit(&sink->cb))) {
			ftt_tiles_move(&sink->tiles, FTT_NOC_WRITE, list, count, start, FTT_ID_WRITE);
			count = 0;
		}
		sink->left--;
		if (++sink->row < ftt_min(panel, part->rows - sink->panel))
			continue;
		sink->row = 0;
		if (++sink->column < part->columns)
			continue;
		sink->column = 0;
		sink->panel += panel;
	} while (ftt_cb_below_limit(&sink->cb));
}

ftt_inline void sink_poll(struct sink *sink)
{
	if (sink->popped != sink->cb.count && ftt_noc_done(FTT_ID_WRITE)) {
		ftt_cb_pop(&sink->cb);
		sink->popped = sink->cb.count;
	}
	if (ftt_cb_has_data(&sink->cb))
		sink_write(sink);
}

/*
 * A goes down a column on NoC 0 and B along a row on NoC 1, so no two multicasts meet. The
 * senders' own reads then end on links that they do not share: NoC 0 goes along a row and
 * then down a column, and NoC 1 the other way round.
 */
static void share(struct stream *s, const struct ftt_tile_plan *plan, const struct part *part,
		  enum ftt_op_cb operand)
{
	if (operand == FTT_CB_A) {
		s->receives = part->j;
		s->sender = ftt_core_at(part->i, 0);
		s->place = part->j - 1;
		ftt_multicast_open(&s->receivers, part->i, 0, 1, plan->parts_n);
	} else {
		s->receives = part->i != plan->parts_m - 1;
		s->sender = ftt_core_at(plan->parts_m - 1, part->j);
		s->place = part->i;
		/* A multicast would take twice as long to bring the first tiles. */
		s->own_batches = 1;
		ftt_multicast_open(&s->receivers, 0, part->j, plan->parts_m, 1);
	}
	if (s->receives)
		s->receivers.receivers = 0;
	for (u32 i = 0; i < s->receivers.receivers; i++)
		s->coords[i] = operand == FTT_CB_A ? ftt_core_at(part->i, i + 1) :
						     ftt_core_at(i, part->j);
	s->sent = 0;
	s->send_address = s->cb.base;
}

void stream_open(struct stream *s, const struct ftt_op_plan *op, const struct part *part,
		 enum ftt_op_cb operand, struct sink *sink)
{
	const struct ftt_tile_plan *plan = &op->tiles;
	u32 rows = plan->thin_rows;

	if (operand == FTT_CB_B && op->kernel == FTT_KERNEL_MATMUL)
		rows = 0;
	if (operand == FTT_CB_B && op->kernel == FTT_KERNEL_RMS_NORM)
		rows = 1;
	s->cb = ftt_cb_open(operand);
	s->cb.limit = s->cb.pages;
	ftt_tiles_open(&s->tiles, operand == FTT_CB_A ? &op->a : &op->b, s->cb.page_bytes, rows);
	s->sink = sink;
	s->last_tile = op->kernel == FTT_KERNEL_MATMUL && operand == FTT_CB_A ?
		       plan->mt * plan->kt - 1 : UINT32_MAX;
	s->tail_columns = plan->tail_columns;
	s->pushed = 0;
	s->oldest = 0;
	s->next = 0;
	s->listed = 0;
	s->list_tails = 0;
	s->list_limit = ftt_min(FIRST_BATCH_TILES, s->cb.pages);
	s->receives = false;
	s->own_batches = 0;
	s->told = 0;
	s->receivers = (struct ftt_multicaster){};
	if (plan->multicast >> operand & 1) {
		s->words = (struct ftt_share_words *)&op->share[operand];
		share(s, plan, part, operand);
	}
}

/* The matrix unit takes zero times anything, even NaN, as zero; so clearing A is enough. */
static __attribute__((__noinline__)) void clear_tails(const struct stream *s,
						      const struct batch *batch)
{
	u32 rows = s->tiles.thin_bytes / FTT_FACE_ROW_BYTES ?: FTT_TILE_DIM;

	for (u32 i = 0; batch->tails >> i; i++) {
		for (u32 row = 0; (batch->tails >> i & 1) && row < rows; row++) {
			u16 *left = (u16 *)(batch->address + i * FTT_TILE_BYTES +
					    row / FTT_FACE_DIM * 2 * FTT_FACE_BYTES +
					    row % FTT_FACE_DIM * FTT_FACE_ROW_BYTES);

			for (u32 column = s->tail_columns; column < FTT_TILE_DIM; column++)
				left[column / FTT_FACE_DIM * FTT_FACE_BYTES / sizeof(*left) +
				     column % FTT_FACE_DIM] = 0;
		}
	}
	ftt_fence();
}

/* Hands TRISC0 the batches that have arrived, in order. */
ftt_inline void land(struct stream *s)
{
	while (s->oldest != s->next && ftt_noc_done(FTT_ID_USER + s->oldest % BATCHES)) {
		const struct batch *batch = &s->batch[s->oldest++ % BATCHES];

		if (batch->tails && s->tail_columns)
			clear_tails(s, batch);
		s->pushed += batch->tiles;
		s->cb.state->pushed = s->pushed;
	}
}

/* Announces the packet of tiles that has been acknowledged, and multicasts the next. */
static __attribute__((__noinline__)) void send(struct stream *s)
{
	u32 address = s->send_address, arrived = s->sent - s->told, tiles = s->pushed - s->sent;
	u32 most = ftt_min(FTT_NIU_MAX_BYTES, s->cb.end - address), bytes = tiles * s->cb.page_bytes;

	s->told = s->sent;
	if (bytes > most) {
		tiles = most / s->cb.page_bytes;
		bytes = tiles * s->cb.page_bytes;
	}
	if (arrived)
		ftt_atomic_add(FTT_NOC, s->coords, s->receivers.receivers, (u32)s->words->delivered,
			       arrived);
	if (!tiles)
		return;
	ftt_multicast(&s->receivers, address, address, bytes);
	s->sent += tiles;
	s->send_address = address + bytes == s->cb.end ? s->cb.base : address + bytes;
}

ftt_inline void receive(struct stream *s)
{
	u32 delivered = s->words->delivered[0], popped = s->cb.state->popped;

	if ((s32)(delivered - s->pushed) > 0 && s->oldest == s->next) {
		s->pushed = delivered;
		s->cb.state->pushed = delivered;
	}
	if (popped != s->told && ftt_noc_done(FTT_ID_SIGNAL)) {
		s->told = popped;
		ftt_noc_store(s->sender, (u32)&s->words->consumed[s->place], popped);
	}
}

/* Does whatever can be done without waiting. It belongs after a fence. */
static void poll(struct stream *s)
{
	land(s);
	if (s->receives)
		receive(s);
	else if (s->receivers.receivers && s->told != s->pushed && ftt_multicast_done(&s->receivers))
		send(s);
	if (s->sink)
		sink_poll(s->sink);
}

/* A free batch, and space here and on every receiver. */
static bool can_read(struct stream *s)
{
	u32 slowest;

	if (s->next - s->oldest == BATCHES)
		return false;
	/* Reading further ahead would only keep a sender from sending. */
	if (s->receivers.receivers && (s32)(s->pushed - s->sent) > FTT_TILES_AT_ONCE / 2)
		return false;
	if ((s32)(s->cb.limit - s->cb.count) >= FTT_TILES_AT_ONCE)
		return true;
	slowest = s->cb.state->popped;
	for (u32 i = 0; i < s->receivers.receivers; i++) {
		u32 consumed = s->words->consumed[i];

		if ((s32)(consumed - slowest) < 0)
			slowest = consumed;
	}
	s->cb.limit = slowest + s->cb.pages;
	return ftt_cb_below_limit(&s->cb);
}

/* Starts reading the listed tiles: as one batch, unless space or the ring's end cuts it. */
static void flush(struct stream *s)
{
	struct ftt_cb *cb = &s->cb;

	for (u32 at = 0, count; at < s->listed; at += count) {
		u32 bytes, slot;

		/* What arrived during the listing must not wait for the reads to be issued too. */
		land(s);
		if (!can_read(s))
			ftt_wait((poll(s), can_read(s)), FTT_WAIT_CB_SPACE, cb->id);
		count = ftt_min(s->listed - at, cb->limit - cb->count);
		bytes = count * cb->page_bytes;
		if (bytes > cb->end - cb->address) {
			bytes = cb->end - cb->address;
			count = bytes / cb->page_bytes;
		}
		slot = s->next++ % BATCHES;
		s->batch[slot] = (struct batch){ cb->address, count,
						 s->list_tails >> at & ((1 << count) - 1) };
		ftt_tiles_move(&s->tiles, FTT_NOC_READ, &s->list[at], count, cb->address,
			       FTT_ID_USER + slot);
		cb->count += count;
		cb->address = cb->address + bytes == cb->end ? cb->base : cb->address + bytes;
		if (s->next == s->own_batches) {
			s->sent = cb->count;
			s->send_address = cb->address;
		}
		/* The receivers are idle until the first batches reach them, so a sender sees to that. */
		ftt_wait((poll(s), s->next != FIRST_BATCHES || !s->receivers.receivers ||
			  s->told == cb->count), FTT_WAIT_NOC, FTT_ID_MULTICAST);
	}
	s->listed = 0;
	s->list_tails = 0;
	s->list_limit = FTT_TILES_AT_ONCE;
}

/*
 * Asks for a block of tiles column by column: @rows of them @step apart, then the same from
 * the next tile. With @tails, the last column's padding is cleared.
 */
void stream_block(struct stream *s, u32 tile, u32 step, u32 rows, u32 columns, bool tails)
{
	u32 to_top = 1 - rows * step, left = rows, last = s->last_tile;

	for (u32 count = rows * columns; count;) {
		u32 first = s->listed, now = ftt_min(count, s->list_limit - first);
		u32 *at = &s->list[first], *end = at + now;

		/* Without a branch, which would be mispredicted twice in every column. */
		do {
			u32 bottom = -(--left == 0);

			*at++ = __builtin_expect(tile > last, 0) ? last : tile;
			tile += step + (bottom & to_top);
			left += bottom & rows;
		} while (at != end);
		count -= now;
		if (__builtin_expect(tails && count < rows, 0)) {
			u32 in_tail = ftt_min(now, rows - count);

			s->list_tails |= ((1 << in_tail) - 1) << (first + now - in_tail);
		}
		s->listed = first + now;
		if (s->listed == s->list_limit) {
			flush(s);
			if (stream_skips(s, count))
				return;
		}
	}
}

static bool is_delivered(struct stream *s)
{
	return (s->receivers.receivers ? s->told : s->pushed) == s->cb.count;
}

/* Waits until the operand is delivered and the output is on its way. */
void stream_close(struct stream *s)
{
	flush(s);
	ftt_wait((poll(s), is_delivered(s)), FTT_WAIT_NOC, s->cb.id);
	if (s->sink)
		ftt_wait((sink_poll(s->sink), !s->sink->left), FTT_WAIT_CB_DATA, FTT_CB_OUT);
}
