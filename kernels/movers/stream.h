/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the tile movers share: the state of a stream. */
#ifndef STREAM_H
#define STREAM_H

#include <ftt/tiles.h>

#include "../ops/ops.h"

/* A mover has eight NoC ids, and each batch in flight takes one. */
#define MOVER_IDS	8
#define MAX_BATCHES	4
/* The first batch is short, so that computing starts early. */
#define FIRST_BATCH_TILES 8

#define out_of_line	__attribute__((__noinline__))
/* The slab is small, so what is not on the path of whole tiles is compiled for size. */
#define compact		__attribute__((__noinline__, __cold__))

/* A tile's place in its matrix, or a step from one tile to another. */
struct position {
	u32 row, column;
};

/* One loop of a walk. */
struct level {
	u32 count, left;
	struct position at, step;
};

/* How far a walk has come. The next tile is at ``level[0].at``. */
struct cursor {
	struct level level[FTT_WALK_LOOPS];
	u32 rows_done;		/* of the core's part, up to the end of this panel */
	u32 matrix;		/* the number of this panel's matrix in the work */
	u32 origin;		/* where the operand's matrix for it starts, in units */
	bool more;
};

enum role { ALONE, SENDER, RECEIVER };

/* Among cores that share an operand, one reads it and the others receive it. */
struct sharing {
	volatile struct ftt_share_words *words;
	u32 told;		/* the count that the other side was last given */
	u32 word;		/* the address of that count on the other side */
	u16 coords[FTT_MAX_COLUMNS];	/* the other side: the sender, or each receiver */
	struct ftt_multicaster receivers;
	u32 sent;		/* for the sender: the tiles that have gone to them, */
	u32 send_address;	/* and where the next one is */
};

/* Tiles on their way into a circular buffer or out of one. */
struct stream {
	const struct ftt_op_plan *op;
	const struct part *part;
	const struct ftt_stream *plan;
	struct ftt_cb cb;
	volatile u32 *ours, *theirs;	/* the counts of that buffer's two ends */
	u32 lead;			/* how far ours may be ahead of theirs */
	u32 finished;			/* the value of ours */
	u32 oldest, next;		/* the batches in flight */
	u32 first_id, id_mask;
	u32 batch_end[MAX_BATCHES];	/* the count at the end of each */
	u32 wait;			/* what a crash dump says that it waits for */
	u32 batch;			/* the most tiles in one */
	bool in_runs;			/* its innermost loop reads tiles that follow one another */
	enum role role;
	struct position plain;		/* tiles before this in both directions need no care */
	/* These are the plan's, at hand in private RAM. */
	struct position stride;
	u32 last, last_column;
	struct cursor cursor;
	struct ftt_tiles tiles;
	struct sharing sharing;
};

/* walk.c */
u32 matrix_origin(const struct ftt_op_plan *op, const struct ftt_walk *walk, u32 matrix);
void start_panel(struct stream *s);
u32 count_tiles(const struct stream *s);

/* Moves the cursor on by @tiles, which are at most what its innermost loop has left. */
ftt_inline void advance(struct stream *s, u32 tiles)
{
	struct level *first = s->cursor.level, *level = first;

	for (; !(level->left -= tiles); tiles = 1) {
		level->left = level->count;
		if (++level == first + FTT_WALK_LOOPS) {
			start_panel(s);
			return;
		}
	}
	level->at.row += tiles * level->step.row;
	level->at.column += tiles * level->step.column;
	for (; level != first; level--)
		level[-1].at = level->at;
}

/* attention.c */
void move_attention(const struct ftt_op_plan *op, const struct part *part);

/* brief.c */
void move_briefly(const struct ftt_op_plan *op, const struct part *part);

/* bytes.c */
void move_bytes(const struct ftt_op_plan *op);

/* fold.c */
void move_folded(const struct ftt_op_plan *op, const struct part *part);

/* product.c */
void move_product(const struct ftt_op_plan *op, const struct part *part);

/* stream.c */
void await_transfers(u32 id);
void start_batch(struct stream *s, u32 most);

/* strips.c */
void move_strips(const struct ftt_op_plan *op, const struct part *part);

/* runs.c */
void move_runs(const struct stream *s, u32 id);
void pad_tile(const struct stream *s);

#endif
