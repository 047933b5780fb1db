// SPDX-License-Identifier: GPL-2.0-only
/* Applies a walk to this core's part of the work, one panel after another. */
#include "stream.h"

/* Where the operand's matrix for one of the work's starts, in the walk's units. */
u32 matrix_origin(const struct ftt_op_plan *op, const struct ftt_walk *walk, u32 matrix)
{
	u32 third = matrix % op->tiles.matrices, fourth = matrix / op->tiles.matrices;

	return third / walk->batch[0].repeats * walk->batch[0].step +
	       fourth / walk->batch[1].repeats * walk->batch[1].step;
}

/* Puts the cursor on the first tile of the next panel, or marks it as ended. */
void start_panel(struct stream *s)
{
	const struct ftt_tile_plan *tiles = &s->op->tiles;
	const struct ftt_walk *walk = &s->plan->walk;
	struct cursor *cursor = &s->cursor;
	u32 rows = ftt_min(tiles->panel, s->part->rows - cursor->rows_done);
	u32 row = s->part->first_row + cursor->rows_done;
	struct position start;

	cursor->more = rows;
	if (!rows)
		return;
	cursor->rows_done += rows;
	cursor->matrix = 0;
	cursor->origin = 0;
	/* Rows past the end of the work stay in the last matrix, outside its edge. */
	if (tiles->matrix_mt != tiles->mt) {
		cursor->matrix = ftt_min(row, tiles->mt - 1) / tiles->matrix_mt;
		cursor->origin = matrix_origin(s->op, walk, cursor->matrix);
		row -= cursor->matrix * tiles->matrix_mt;
	}
	start.row = walk->flags & FTT_WALK_BY_ROW ? row : 0;
	start.column = walk->flags & FTT_WALK_BY_COLUMN ? s->part->j : 0;
	for (u32 i = 0; i < FTT_WALK_LOOPS; i++) {
		const struct ftt_loop *loop = &walk->loop[i];
		u32 count = loop->count;

		if (count >= FTT_COUNT_PANEL)
			count = count == FTT_COUNT_PANEL ? rows : s->part->columns;
		cursor->level[i] = (struct level){ count, count, start, { loop->rows, loop->columns } };
	}
}

/* How many tiles the whole walk has on this core. */
u32 count_tiles(const struct stream *s)
{
	u32 tiles = 1, panels = (s->part->rows - 1) / s->op->tiles.panel + 1;

	for (u32 i = 0; i < FTT_WALK_LOOPS; i++) {
		if (s->plan->walk.loop[i].count == FTT_COUNT_PANEL)
			panels = s->part->rows;
		else
			tiles *= s->cursor.level[i].count;
	}
	return tiles * panels;
}
