/* SPDX-License-Identifier: GPL-2.0-only */
/* Streams of tiles between buffers and the circular buffers of the compute threads. */
#ifndef STREAM_H
#define STREAM_H

#include <ftt/buffer.h>

#include "ops.h"

#define BATCHES		4
#define BATCH_TILES	8

/* Reads that share a NoC id, and lie side by side in the circular buffer. */
struct batch {
	u32 address;
	u32 tiles;
	u32 tails;		/* a bit for each tile whose padding must be cleared */
};

/* The output, which one of the two readers writes whenever it has to wait. */
struct sink {
	const struct ftt_buffer *buffer;
	const struct ftt_tile_plan *plan;
	const struct part *part;
	struct ftt_cb cb;
	u32 left;		/* tiles still to write */
	u32 popped;
	u32 panel, column, row;	/* the next of them */
};

struct stream {
	const struct ftt_buffer *buffer;
	struct sink *sink;
	struct ftt_cb cb;
	u32 rows;		/* to read of each tile, or zero for all */
	u32 tail_columns;
	u32 pushed;
	u32 oldest, open;	/* batches in flight, and the one being filled */
	struct batch batch[BATCHES];

	/* Among cores that share the operand, one reads it and the others receive it. */
	volatile struct ftt_share_words *words;
	bool receives;
	u32 sender;		/* for a receiver: its coordinate, */
	u32 place;		/* this one's number among the receivers, */
	u32 reported;		/* and what it last said that it had consumed */
	struct ftt_multicast receivers;
};

void sink_open(struct sink *sink, const struct ftt_op_plan *op, const struct part *part);
void stream_open(struct stream *s, const struct ftt_op_plan *op, const struct part *part,
		 enum ftt_op_cb operand, struct sink *sink);
void stream_tile(struct stream *s, u32 tile, bool tail);
void stream_close(struct stream *s);

/* A receiver only needs to know how many tiles will come. */
static inline bool stream_skips(struct stream *s, u32 tiles)
{
	if (s->receives)
		s->cb.count += tiles;
	return s->receives;
}

#endif
