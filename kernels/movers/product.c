// SPDX-License-Identifier: GPL-2.0-only
/*
 * The movers of a direct product, whose operands are whole tiles of one matrix. The products of
 * language models are such, and serving streams would set their pace.
 *
 * Each mover has one input, which feed.h brings. The one that has A, which mostly stays in L1, also
 * reads the addend. NCRISC writes the result.
 */
#include "feed.h"

enum { A_STREAM, B_STREAM, C_STREAM };

/* The addend or the result, and the next of its tiles. */
struct blocks {
	const struct ftt_stream *plan;
	struct ftt_cb cb;
	u32 finished;		/* the pages that the other end has been told of */
	u32 rows_done, column, row;
	bool more;
};

ftt_inline void open_blocks(struct blocks *b, const struct ftt_stream *plan)
{
	*b = (struct blocks){ .plan = plan, .cb = ftt_cb_open(plan->walk.cb), .more = true };
}

/* A bias has one tile for each block. */
ftt_inline void advance_blocks(const struct ftt_tile_plan *tiles, const struct part *part,
			       struct blocks *b)
{
	if ((b->plan->walk.flags & FTT_WALK_BY_ROW) &&
	    ++b->row < ftt_min(tiles->panel, part->rows - b->rows_done))
		return;
	b->row = 0;
	if (++b->column < part->columns)
		return;
	b->column = 0;
	b->rows_done += tiles->panel;
	b->more = b->rows_done < part->rows;
}

/* Starts moving the next tile. Stand-ins are not written. */
static out_of_line void move_tile(const struct ftt_tile_plan *tiles, const struct part *part,
				  struct blocks *b)
{
	const struct ftt_stream *plan = b->plan;
	const struct ftt_axis *axis = plan->walk.axis;
	const u32 bytes = b->cb.page_bytes, face = bytes / 4, page = ftt_cb_advance(&b->cb);
	const u32 thin = plan->walk.thin_rows * face / FTT_FACE_DIM;
	const u32 column = part->j + b->column * tiles->parts_n;
	const u32 row = plan->walk.flags & FTT_WALK_BY_ROW ?
			part->first_row + b->rows_done + b->row : 0;
	const u64 offset = (u64)ftt_min(row * axis[FTT_AXIS_ROWS].step[0] +
					column * axis[FTT_AXIS_COLUMNS].step[0], plan->last) * bytes;

	if (!plan->writes) {
		ftt_read(&plan->buffer, offset, page, thin ? face + thin : bytes);
	} else if (row < tiles->mt && column < tiles->nt) {
		ftt_write_id(&plan->buffer, offset, page, thin ?: bytes, FTT_ID_WRITE);
		if (thin)
			ftt_write_id(&plan->buffer, offset + face, page + face, thin, FTT_ID_WRITE);
	}
	advance_blocks(tiles, part, b);
}

/* Each of these two does what it can without waiting. */
ftt_inline void read_addend(const struct ftt_tile_plan *tiles, const struct part *part,
			    struct blocks *c)
{
	if (c->more && c->cb.count - c->cb.state->popped < c->cb.pages)
		move_tile(tiles, part, c);
	else if (c->finished != c->cb.count && ftt_noc_done(FTT_ID_READ))
		c->cb.state->pushed = c->finished = c->cb.count;
}

ftt_inline void write_result(const struct ftt_tile_plan *tiles, const struct part *part,
			     struct blocks *out)
{
	if (out->cb.count != out->cb.state->pushed)
		move_tile(tiles, part, out);
	else if (out->finished != out->cb.count && ftt_noc_done(FTT_ID_WRITE))
		out->cb.state->popped = out->finished = out->cb.count;
}

/* The end of the kernel waits for the last block's writes. */
void move_product(const struct ftt_op_plan *op, const struct part *part)
{
	const bool has_a = op->stream[A_STREAM].walk.mover == FTT_NOC;
	const bool has_addend = has_a && !op->stream[C_STREAM].writes;
	struct blocks c = {}, out = {};
	struct feed feed;
	bool fed = false;
	u32 wait;

	feed_open(&feed, op, part, &op->stream[has_a ? A_STREAM : B_STREAM]);
	if (has_addend)
		open_blocks(&c, &op->stream[C_STREAM]);
	if (FTT_NOC)
		open_blocks(&out, &op->stream[op->nr_streams - 1]);
	do {
		ftt_fence();
		fed = fed || feed_serve(&feed);
		if (has_addend)
			read_addend(&op->tiles, part, &c);
		if (FTT_NOC)
			write_result(&op->tiles, part, &out);
		wait = !fed ? FTT_WAIT_CB_SPACE | feed.cb.id << FTT_WAIT_DETAIL_SHIFT :
		       out.more ? FTT_WAIT_CB_DATA | FTT_CB_OUT << FTT_WAIT_DETAIL_SHIFT :
		       c.more || c.finished != c.cb.count ?
				FTT_WAIT_CB_SPACE | FTT_CB_C << FTT_WAIT_DETAIL_SHIFT : FTT_WAIT_NONE;
	} while (ftt_keeps_waiting(wait) && wait);
}
