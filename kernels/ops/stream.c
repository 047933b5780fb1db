// SPDX-License-Identifier: GPL-2.0-only
/* Keeps reads, multicasts and writes of tiles in flight together. */
#include "stream.h"

#define FACE_DIM	16
#define FACE_ROW_BYTES	32
#define FACE_BYTES	512

void sink_open(struct sink *sink, const struct ftt_op_plan *op, const struct part *part)
{
	*sink = (struct sink){
		.buffer = &op->out,
		.plan = &op->tiles,
		.part = part,
		.cb = ftt_cb_open(FTT_CB_OUT),
		.left = part->rows * part->columns,
	};
}

static void sink_tile(struct sink *sink, u32 address)
{
	const struct ftt_tile_plan *plan = sink->plan;
	const struct part *part = sink->part;
	u32 row = part->first_row + sink->panel + sink->row;
	u32 column = part->j + sink->column * plan->parts_n;
	u64 offset = (u64)(row * plan->nt + column) * FTT_TILE_BYTES;
	u32 thin_bytes = plan->thin_rows * FACE_ROW_BYTES;

	if (row < plan->mt && column < plan->nt) {
		ftt_write_id(sink->buffer, offset, address, thin_bytes ?: FTT_TILE_BYTES,
			     FTT_ID_WRITE);
		if (thin_bytes)
			ftt_write_id(sink->buffer, offset + FACE_BYTES, address + FACE_BYTES,
				     thin_bytes, FTT_ID_WRITE);
	}
	sink->left--;
	if (++sink->row < ftt_min(plan->panel, part->rows - sink->panel))
		return;
	sink->row = 0;
	if (++sink->column < part->columns)
		return;
	sink->column = 0;
	sink->panel += plan->panel;
}

static void sink_poll(struct sink *sink)
{
	if (sink->popped != sink->cb.count) {
		if (!ftt_noc_done(FTT_ID_WRITE))
			return;
		ftt_cb_pop(&sink->cb);
		sink->popped = sink->cb.count;
	}
	if (ftt_cb_has_data(&sink->cb))
		while (ftt_cb_below_limit(&sink->cb))
			sink_tile(sink, ftt_cb_advance(&sink->cb));
}

/* A goes along a row on NoC 0 and B up a column on NoC 1, so no two multicasts cross. */
static void share(struct stream *s, const struct ftt_tile_plan *plan, const struct part *part,
		  enum ftt_op_cb operand)
{
	if (operand == FTT_CB_A) {
		s->receives = part->j;
		s->sender = ftt_core_at(0, part->i);
		s->place = part->j - 1;
		ftt_multicast_open(&s->receivers, 0, part->i, plan->parts_n, 1);
	} else {
		s->receives = part->i != plan->parts_m - 1;
		s->sender = ftt_core_at(part->j, plan->parts_m - 1);
		s->place = part->i;
		ftt_multicast_open(&s->receivers, part->j, 0, 1, plan->parts_m);
	}
}

void stream_open(struct stream *s, const struct ftt_op_plan *op, const struct part *part,
		 enum ftt_op_cb operand, struct sink *sink)
{
	const struct ftt_tile_plan *plan = &op->tiles;

	s->buffer = operand == FTT_CB_A ? &op->a : &op->b;
	s->sink = sink;
	s->cb = ftt_cb_open(operand);
	s->rows = plan->thin_rows;
	if (operand == FTT_CB_B && op->kernel == FTT_KERNEL_MATMUL)
		s->rows = 0;
	if (operand == FTT_CB_B && op->kernel == FTT_KERNEL_RMS_NORM)
		s->rows = 1;
	s->tail_columns = plan->tail_columns;
	s->cb.limit = s->cb.pages;
	if (plan->multicast) {
		s->words = (struct ftt_share_words *)&op->share[operand];
		share(s, plan, part, operand);
	}
}

/* The matrix unit takes zero times anything, even NaN, as zero; so clearing A is enough. */
static void clear_tail(const struct stream *s, u32 tile)
{
	for (u32 row = 0; row < (s->rows ?: FTT_TILE_DIM); row++) {
		u16 *left = (u16 *)(tile + row / FACE_DIM * 2 * FACE_BYTES +
				    row % FACE_DIM * FACE_ROW_BYTES);

		for (u32 column = s->tail_columns; column < FTT_TILE_DIM; column++)
			left[column / FACE_DIM * FACE_BYTES / sizeof(*left) + column % FACE_DIM] = 0;
	}
}

static void deliver(struct stream *s, struct batch *batch)
{
	for (u32 i = 0; batch->tails >> i; i++)
		if (batch->tails >> i & 1)
			clear_tail(s, batch->address + i * s->cb.page_bytes);
	s->pushed += batch->tiles;
	if (s->receivers.receivers) {
		u32 flag = (u32)s->words->delivered;

		/* The wait also covers the flag before, whose word is about to change. */
		ftt_multicast(&s->receivers, batch->address, batch->address,
			      batch->tiles * s->cb.page_bytes);
		ftt_multicast_wait(&s->receivers);
		ftt_word(flag) = s->pushed;
		ftt_multicast(&s->receivers, flag, flag, sizeof(u32));
	}
	ftt_fence();
	s->cb.state->pushed = s->pushed;
	batch->tiles = 0;
	batch->tails = 0;
}

static void receive(struct stream *s)
{
	u32 delivered = s->words->delivered[0], popped = s->cb.state->popped;

	if (delivered != s->pushed) {
		s->pushed = delivered;
		s->cb.state->pushed = delivered;
	}
	if (popped != s->reported && ftt_noc_done(FTT_ID_SIGNAL)) {
		s->reported = popped;
		ftt_noc_store(s->sender, (u32)&s->words->consumed[s->place], popped);
	}
}

/* Does whatever can be done without waiting. It belongs after a fence. */
static void poll(struct stream *s)
{
	if (s->receives)
		receive(s);
	else if (s->oldest != s->open && ftt_noc_done(FTT_ID_USER + s->oldest % BATCHES))
		deliver(s, &s->batch[s->oldest++ % BATCHES]);
	if (s->sink)
		sink_poll(s->sink);
}

/* Space here and on every receiver, and a free batch. */
static bool can_read(struct stream *s)
{
	u32 slowest = s->cb.state->popped;

	for (u32 i = 0; i < s->receivers.receivers; i++) {
		u32 consumed = s->words->consumed[i];

		if ((s32)(consumed - slowest) < 0)
			slowest = consumed;
	}
	s->cb.limit = slowest + s->cb.pages;
	return ftt_cb_below_limit(&s->cb) && s->open - s->oldest < BATCHES;
}

static void close_batch(struct stream *s)
{
	if (s->open - s->oldest < BATCHES && s->batch[s->open % BATCHES].tiles)
		s->open++;
}

static __attribute__((__noinline__)) void wait_to_read(struct stream *s)
{
	ftt_fence();
	if (can_read(s))
		return;
	close_batch(s);
	ftt_wait((poll(s), can_read(s)), FTT_WAIT_CB_SPACE, s->cb.id);
}

/* Starts reading the next tile. @tail says that it is in the operand's last tile column. */
void stream_tile(struct stream *s, u32 tile, bool tail)
{
	u32 bytes = s->cb.page_bytes, thin_bytes = s->rows * FACE_ROW_BYTES, address, id;
	u64 offset = (u64)tile * bytes;
	struct batch *batch;

	if (!ftt_cb_below_limit(&s->cb) || s->open - s->oldest == BATCHES)
		wait_to_read(s);
	batch = &s->batch[s->open % BATCHES];
	id = FTT_ID_USER + s->open % BATCHES;
	address = ftt_cb_advance(&s->cb);
	ftt_read_id(s->buffer, offset, address, thin_bytes ?: bytes, id);
	if (thin_bytes)
		ftt_read_id(s->buffer, offset + FACE_BYTES, address + FACE_BYTES, thin_bytes, id);
	if (!batch->tiles)
		batch->address = address;
	if (tail && s->tail_columns)
		batch->tails |= 1 << batch->tiles;
	if (++batch->tiles == BATCH_TILES || s->cb.address == s->cb.base) {
		s->open++;
		ftt_fence();
		poll(s);
	}
}

/* Waits until the operand is delivered and the output is on its way. */
void stream_close(struct stream *s)
{
	close_batch(s);
	ftt_wait((poll(s), s->pushed == s->cb.count), FTT_WAIT_NOC, s->cb.id);
	if (s->receivers.owed)
		ftt_multicast_wait(&s->receivers);
	if (s->sink)
		ftt_wait((sink_poll(s->sink), !s->sink->left), FTT_WAIT_CB_DATA, FTT_CB_OUT);
}
