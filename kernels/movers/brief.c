// SPDX-License-Identifier: GPL-2.0-only
/*
 * The movers of a brief op, in which a core has a few whole tiles of one row from each operand, and
 * all of them fit in its circular buffers. Opening streams would take longer than the op does.
 */
#include "stream.h"

#define cb_of(walk)	((volatile struct ftt_cb_state *)FTT_L1_CBS + (walk)->cb)

ftt_inline u32 count_of(const struct ftt_walk *walk, const struct part *part)
{
	return walk->loop[0].count == FTT_COUNT_COLUMNS ? part->columns : walk->loop[0].count;
}

/* A thin tile is read in one piece, with what lies between the rows of its two upper faces. */
static void move_few(const struct ftt_stream *plan, const struct part *part, u32 row, u32 origin)
{
	const struct ftt_walk *walk = &plan->walk;
	volatile struct ftt_cb_state *cb = cb_of(walk);
	const u32 bytes = walk->unit_bytes, face = bytes / 4;
	const u32 thin = walk->thin_rows * face / FTT_FACE_DIM, writes = plan->writes;
	const u32 last_column = (walk->axis[FTT_AXIS_COLUMNS].size - 1) / FTT_TILE_DIM;
	const u32 count = count_of(walk, part);
	u32 column = walk->flags & FTT_WALK_BY_COLUMN ? part->j : 0, page = cb->address;

	if (walk->flags & FTT_WALK_BY_ROW)
		origin += row * walk->axis[FTT_AXIS_ROWS].step[0];
	for (u32 i = 0; i < count; i++, column += walk->loop[0].columns, page += bytes) {
		u32 tile = origin + ftt_min(column, last_column) * walk->axis[FTT_AXIS_COLUMNS].step[0];
		u64 offset = (u64)ftt_min(tile, plan->last) * bytes;

		if (!writes) {
			ftt_read(&plan->buffer, offset, page, thin ? face + thin : bytes);
		} else if (column <= last_column) {
			ftt_wait(cb->pushed > i, FTT_WAIT_CB_DATA, walk->cb);
			ftt_write_id(&plan->buffer, offset, page, thin ?: bytes, FTT_ID_WRITE);
			if (thin)
				ftt_write_id(&plan->buffer, offset + face, page + face, thin, FTT_ID_WRITE);
		}
	}
}

ftt_inline void move_own(const struct ftt_op_plan *op, const struct ftt_stream *plan,
			 const struct part *part, u32 row, u32 matrix)
{
	if (plan->walk.mover == FTT_NOC)
		move_few(plan, part, row, matrix ? matrix_origin(op, &plan->walk, matrix) : 0);
}

/* A plan lists its results last, and the end of a kernel waits for its writes. */
void move_briefly(const struct ftt_op_plan *op, const struct part *part)
{
	const struct ftt_stream *s = op->stream, *end = s + op->nr_streams, *results;
	const u32 matrix_mt = op->tiles.matrix_mt;
	u32 row = part->first_row, matrix = row < matrix_mt ? 0 : row / matrix_mt;

	row -= matrix * matrix_mt;
	for (; !s->writes; s++)
		move_own(op, s, part, row, matrix);
	results = s;
	ftt_read_wait();
	for (s = op->stream; s != results; s++)
		if (s->walk.mover == FTT_NOC)
			cb_of(&s->walk)->pushed = count_of(&s->walk, part);
	for (; s != end; s++)
		move_own(op, s, part, row, matrix);
}
