/* SPDX-License-Identifier: GPL-2.0-only */
/* Streams of tiles between buffers and the circular buffers of the compute threads. */
#ifndef STREAM_H
#define STREAM_H

#include <ftt/sync.h>
#include <ftt/tiles.h>

#include "ops.h"

#define BATCHES		4
/* The first batch is short, so that computing starts early. */
#define FIRST_BATCH_TILES 8
#define FIRST_BATCHES	2

/* Reads that share a NoC id, and lie side by side in the circular buffer. */
struct batch {
	u32 address;
	u32 tiles;
	u32 tails;		/* a bit for each tile whose padding must be cleared */
};

/* The output, which one of the two readers writes whenever it has to wait. */
struct sink {
	struct ftt_tiles tiles;
	const struct ftt_op_plan *op;
	const struct part *part;
	struct ftt_cb cb;
	u32 left;		/* tiles still to write */
	u32 popped;
	u32 panel, column, row;	/* the next of them */
};

struct stream {
	struct ftt_tiles tiles;
	struct sink *sink;
	struct ftt_cb cb;
	u32 tail_columns;
	u32 last_tile;		/* stands in for the rows of A beyond its edge */
	u32 pushed;
	u32 oldest, next;	/* the batches in flight */
	struct batch batch[BATCHES];

	/* Tiles that have been asked for and not yet read. */
	u32 listed, list_tails, list_limit;
	u32 list[FTT_TILES_AT_ONCE];

	/* Among cores that share the operand, one reads it and the others receive it. */
	volatile struct ftt_share_words *words;
	bool receives;
	u32 own_batches;	/* those at the start that every core reads for itself */
	u32 sender;		/* for a receiver: its coordinate, */
	u32 place;		/* and this one's number among the receivers */
	u32 told;		/* the count that the other side was last given */
	struct ftt_multicaster receivers;
	u16 coords[FTT_MAX_COLUMNS];	/* for the sender: the receivers, */
	u32 sent;		/* the tiles that have gone to them, */
	u32 send_address;	/* and where the next one is */
};

void sink_open(struct sink *sink, const struct ftt_op_plan *op, const struct part *part);
void stream_open(struct stream *s, const struct ftt_op_plan *op, const struct part *part,
		 enum ftt_op_cb operand, struct sink *sink);
void stream_block(struct stream *s, u32 tile, u32 step, u32 rows, u32 columns, bool tails);
void stream_close(struct stream *s);

/* Asks for @count tiles, @step apart. */
static inline void stream_tiles(struct stream *s, u32 tile, u32 step, u32 count)
{
	stream_block(s, tile, step, count, 1, false);
}

/* Past its own batches, a receiver only needs to know how many tiles will come. */
static inline bool stream_skips(struct stream *s, u32 tiles)
{
	bool skips = s->receives && s->next == s->own_batches;

	if (skips)
		s->cb.count += tiles;
	return skips;
}

#endif
