// SPDX-License-Identifier: GPL-2.0-only
/*
 * The movers of a folded op, whose matrices are single rows. A core's few tiles of each operand
 * become the rows of one tile, so that the TRISCs handle one tile and fill the vector unit's lanes.
 */
#include "stream.h"

#define FACES		4
/* DRAM is read to multiples of 64 bytes, so odd rows of 16 bits come by way of the lower faces. */
#define DETOUR		(2 * FTT_FACE_BYTES - FTT_FACE_ROW_BYTES)

/* This core's part of one operand. */
struct fold {
	const struct ftt_stream *plan;
	volatile struct ftt_cb_state *cb;
	u32 origin, column;	/* where its matrix starts, and its first tile there */
	u32 page, rows, row_bytes;
};

ftt_inline void await_result(const struct fold *fold)
{
	if (fold->plan->writes)
		ftt_wait(fold->cb->pushed, FTT_WAIT_CB_DATA, FTT_CB_OUT);
}

/* Starts moving every @spacing'th row from @first, @beyond bytes past their places in the page. */
static void start_rows(const struct fold *fold, struct ftt_tiles *tiles, u32 first, u32 spacing,
		       u32 beyond)
{
	const struct ftt_stream *plan = fold->plan;
	const u32 step = plan->walk.axis[FTT_AXIS_COLUMNS].step[0], last = plan->last;
	const bool writes = plan->writes;
	u32 list[FTT_THIN_ROWS], count = 0;

	for (u32 row = first; row < fold->rows; row += spacing)
		list[count++] = ftt_min(fold->origin + (fold->column + row) * step, last);
	tiles->page_bytes = spacing * fold->row_bytes;
	await_result(fold);
	ftt_tiles_move(tiles, writes ? FTT_NOC_WRITE : FTT_NOC_READ, list, count,
		       fold->page + first * fold->row_bytes + beyond,
		       writes ? FTT_ID_WRITE : FTT_ID_READ);
}

ftt_inline bool has_detour(const struct fold *fold)
{
	return fold->row_bytes == FTT_FACE_ROW_BYTES && !fold->plan->walk.run;
}

ftt_inline void start_tiles(const struct fold *fold)
{
	struct ftt_tiles tiles;

	ftt_tiles_open(&tiles, &fold->plan->buffer, fold->plan->walk.unit_bytes, 1);
	if (fold->plan->writes) {
		start_rows(fold, &tiles, FTT_NOC, FTT_NOCS, 0);
	} else if (has_detour(fold)) {
		start_rows(fold, &tiles, 1, 2, DETOUR);
		start_rows(fold, &tiles, 0, 2, 0);
	} else {
		start_rows(fold, &tiles, 0, 1, 0);
	}
}

/* Other layouts are folded too, since the order of a sum must not depend on the layout. */
static compact void move_elements(const struct ftt_op_plan *op, const struct fold *fold)
{
	const bool writes = fold->plan->writes;
	struct stream s;

	s.op = op;
	s.plan = fold->plan;
	s.cursor.origin = fold->origin;
	await_result(fold);
	for (u32 row = writes ? FTT_NOC : 0; row < fold->rows; row += writes ? FTT_NOCS : 1) {
		s.cursor.level[0].at = (struct position){ 0, fold->column + row };
		s.cb.address = fold->page + row * fold->row_bytes;
		move_runs(&s, FTT_ID_USER);
	}
}

ftt_inline void end_detour(u32 address)
{
	const u32 *from = (u32 *)(address + DETOUR);
	u32 words[FTT_FACE_ROW_BYTES / sizeof(u32)];

	/* The loads overlap. */
#pragma GCC unroll 8
	for (u32 i = 0; i < sizeof(words) / sizeof(*words); i++)
		words[i] = from[i];
#pragma GCC unroll 8
	for (u32 i = 0; i < sizeof(words) / sizeof(*words); i++)
		((u32 *)address)[i] = words[i];
}

/* Hands an input that has arrived to the TRISCs. */
ftt_inline void deliver(const struct fold *fold)
{
	const u32 end = has_detour(fold) ? fold->page + fold->rows * FTT_FACE_ROW_BYTES : 0;

	for (u32 row = fold->page + FTT_FACE_ROW_BYTES; row < end; row += 2 * FTT_FACE_ROW_BYTES) {
		end_detour(row);
		end_detour(row + FTT_FACE_BYTES);
	}
	ftt_fence();
	fold->cb->pushed = 1;
}

/* The result is the last stream. Each mover writes every other row, and a kernel's end waits. */
void move_folded(const struct ftt_op_plan *op, const struct part *part)
{
	struct fold folds[FTT_MOVER_STREAMS], *fold = folds;
	const u32 matrix = part->first_row;

	for (const struct ftt_stream *s = op->stream; s != op->stream + op->nr_streams; s++) {
		struct ftt_cb cb = ftt_cb_open(s->walk.cb);

		if (s->writes) {
			ftt_read_wait();
			for (const struct fold *input = folds; input != fold; input++)
				deliver(input);
		} else if (s->walk.mover != FTT_NOC) {
			continue;
		}
		*fold = (struct fold){
			.plan = s,
			.cb = cb.state,
			.origin = matrix ? matrix_origin(op, &s->walk, matrix) : 0,
			.column = part->j * op->tiles.thin_rows,
			.page = cb.base,
			.rows = op->tiles.thin_rows,
			.row_bytes = cb.page_bytes / (FACES * FTT_FACE_DIM),
		};
		if (s->walk.run)
			move_elements(op, fold++);
		else
			start_tiles(fold++);
	}
}
