// SPDX-License-Identifier: GPL-2.0-only
/*
 * The movers in GATHER, SCATTER and any CONVERT that has runs: BRISC reads and NCRISC writes.
 *
 * A core's tile columns lie side by side here, and it moves a strip of them at a time. So a row of
 * a strip is one long run, which matters because PCIe is paid by the packet. Every core has the
 * same number of whole strips, and tiles past the edge pass through it without being moved.
 */
#include "runs.h"

#define ID		FTT_ID_USER
/* Narrow strips share their wait, until there are this many tiles. */
#define BATCH_TILES	4
#define INDEX_LIMIT	(1 << 30)
#define INDICES_AT_ONCE	256
#define WRITTEN_RANGES	32

_Static_assert(RUNS_STAGE_BYTES + 64 + INDICES_AT_ONCE * sizeof(u64) <= FTT_STAGE_BYTES,
	       "the rest of the stage holds the indices");

struct mover {
	const struct ftt_op_plan *op;
	const struct ftt_stream *plan;
	struct ftt_cb cb;
	u32 finished;		/* the pages that the other end has been told of */
	struct ftt_tiles tiles;
	struct runs runs;
	/* The indices that have been read and not yet used. */
	u32 indices, nr_indices;
	/* The table's rows that writes in flight are going to. */
	u32 nr_written, written_end;
	struct {
		u32 first, end;
	} written[WRITTEN_RANGES];
};

ftt_inline void settle(struct mover *m)
{
	finish_runs(&m->runs);
	m->nr_written = 0;
}

/* Gives the other end of the circular buffer all the pages that have been started. */
static compact void hand_over(struct mover *m)
{
	settle(m);
	ftt_flush_stores();
	m->finished = m->cb.count;
	if (FTT_PROCESSOR == FTT_BRISC)
		m->cb.state->pushed = m->finished;
	else
		m->cb.state->popped = m->finished;
}

ftt_inline bool has_pages(const struct mover *m, u32 pages)
{
	return (FTT_PROCESSOR == FTT_BRISC ? m->cb.state->popped + m->cb.pages : m->cb.state->pushed) -
	       m->cb.count >= pages;
}

ftt_inline const struct ftt_stream *index_stream(const struct mover *m)
{
	return &m->op->stream[m->op->nr_streams - 1];
}

/* Reads @count indices of a matrix, from the one for row @first. */
ftt_inline void read_indices(struct mover *m, u32 matrix, u32 first, u32 count)
{
	const struct ftt_stream *plan = index_stream(m);
	struct patch patch = { matrix_origin(m->op, &plan->walk, matrix), { first, 0 }, { count, 1 }, 0, 0 };
	u32 start = patch.origin + first * plan->walk.axis[FTT_AXIS_COLUMNS].step[2];

	if (m->finished != m->cb.count)
		hand_over(m);
	open_runs(&m->runs, m->op, plan, 1, ID);
	patch.page = m->runs.stage + RUNS_STAGE_BYTES +
		     ftt_buffer_phase(&plan->buffer, start * plan->walk.unit_bytes);
	start_patch(&m->runs, &patch);
	finish_runs(&m->runs);
	open_runs(&m->runs, m->op, m->plan, 0, ID);
	m->indices = patch.page;
	m->nr_indices = count;
}

/* Returns an index, or fails the job unless the table has that row. */
ftt_inline u32 checked_index(const s32 *words, bool wide, u32 table_rows)
{
	s32 index = words[0], high = wide ? words[1] : index >> 31;

	if (high || (u32)index >= table_rows) {
		if (index >> 30 != high || high != high >> 31)
			index = (INDEX_LIMIT - 1) ^ high >> 31;
		ftt_fail(FTT_FAIL_INDEX | index);
	}
	return index;
}

/* Writes finish in any order, so those to a row that is written again must finish first. */
ftt_inline void claim_rows(struct mover *m, u32 first, u32 end)
{
	/* Rows that ascend need no search. */
	u32 i = first < m->written_end ? 0 : m->nr_written;

	while (i < m->nr_written && (m->written[i].end <= first || m->written[i].first >= end))
		i++;
	if (i < m->nr_written || i == WRITTEN_RANGES)
		settle(m);
	if (end > m->written_end)
		m->written_end = end;
	m->written[m->nr_written].first = first;
	m->written[m->nr_written++].end = end;
}

/* Rows whose indices follow one another move together. */
static out_of_line void start_indexed(struct mover *m, struct patch *patch, u32 rows)
{
	const u32 wide = index_stream(m)->walk.unit_bytes == sizeof(u64);
	const u32 table_rows = m->plan->walk.axis[FTT_AXIS_ROWS].size;
	const s32 *words = (const s32 *)m->indices;

	for (u32 row = 0; row < rows; row += patch->size[FTT_AXIS_ROWS]) {
		u32 first = checked_index(words, wide, table_rows), end = first;
		u32 most = ftt_min(first + rows - row, table_rows);

		do {
			words += 1 + wide;
		} while (++end != most && !((words[0] ^ end) | (words[wide] & -wide)));
		if (FTT_PROCESSOR == FTT_NCRISC)
			claim_rows(m, first, end);
		patch->first[FTT_AXIS_ROWS] = first;
		patch->size[FTT_AXIS_ROWS] = end - first;
		patch->page_row = row;
		start_patch(&m->runs, patch);
	}
}

ftt_inline void start_tiles(struct mover *m, const struct patch *patch)
{
	const struct ftt_axis *axis = m->plan->walk.axis;
	u32 tile = patch->origin, page = patch->page;

	for (u32 i = 0; i < 2; i++)
		tile += patch->first[i] / FTT_TILE_DIM * axis[i].step[0];
	for_each_piece(at, count, (patch->size[FTT_AXIS_COLUMNS] - 1) / FTT_TILE_DIM + 1,
		       FTT_TILES_AT_ONCE) {
		u32 list[FTT_TILES_AT_ONCE];

		for (u32 i = 0; i < count; i++, tile += axis[FTT_AXIS_COLUMNS].step[0])
			list[i] = ftt_min(tile, m->plan->last);
		if (ftt_niu_pending(FTT_NOC, ID) >= MOST_PENDING)
			await_transfers(ID);
		ftt_tiles_move(&m->tiles, FTT_PROCESSOR == FTT_BRISC ? FTT_NOC_READ : FTT_NOC_WRITE, list,
			       count, page, ID);
		page += count * m->cb.page_bytes;
	}
}

/* Moves the strip that starts at element @column of the work's @rows rows from @row. */
ftt_inline void move_strip(struct mover *m, u32 origin, u32 column, u32 row, u32 rows)
{
	const struct ftt_walk *walk = &m->plan->walk;
	const u32 width = m->op->strip, edge = m->op->tiles.n;
	const u32 columns = column < edge ? ftt_min(edge - column, width * FTT_TILE_DIM) : 0;
	struct patch patch = { origin, { column, row }, { columns, rows }, m->cb.address, 0 };

	ftt_fence();
	if (!has_pages(m, width)) {
		hand_over(m);
		ftt_wait(has_pages(m, width),
			 FTT_PROCESSOR == FTT_BRISC ? FTT_WAIT_CB_SPACE : FTT_WAIT_CB_DATA, walk->cb);
	}
	if (columns && (walk->flags & FTT_WALK_INDEXED))
		start_indexed(m, &patch, rows);
	else if (columns && walk->run)
		start_patch(&m->runs, &patch);
	else if (columns)
		start_tiles(m, &patch);
	for (u32 at = 0; at < width * FTT_TILE_DIM; at += FTT_TILE_DIM) {
		u32 page = ftt_cb_advance(&m->cb);

		if (FTT_PROCESSOR == FTT_BRISC && (walk->flags & FTT_WALK_PAD_ROWS)) {
			settle(m);
			pad_page(walk, page, m->cb.page_bytes, columns - ftt_min(at, columns), rows);
		}
	}
	if (m->cb.count - m->finished >= BATCH_TILES)
		hand_over(m);
}

compact void move_strips(const struct ftt_op_plan *op, const struct part *part)
{
	const struct ftt_tile_plan *tiles = &op->tiles;
	const struct ftt_walk *walk = &op->stream[FTT_NOC].walk;
	struct mover m;

	m.op = op;
	m.plan = &op->stream[FTT_NOC];
	m.cb = ftt_cb_open(walk->cb);
	m.finished = 0;
	m.nr_indices = 0;
	m.nr_written = 0;
	m.written_end = 0;
	open_runs(&m.runs, op, m.plan, 0, ID);
	if (!walk->run)
		ftt_tiles_open(&m.tiles, &m.plan->buffer, walk->unit_bytes, walk->thin_rows);
	for (u32 done = 0; done < part->rows; done++) {
		u32 matrix = (part->first_row + done) / tiles->matrix_mt;
		u32 row = (part->first_row + done - matrix * tiles->matrix_mt) * FTT_TILE_DIM;
		u32 rows = ftt_min(tiles->m - row, FTT_TILE_DIM);
		u32 origin = matrix ? matrix_origin(op, walk, matrix) : 0;

		if ((walk->flags & FTT_WALK_INDEXED) && !m.nr_indices)
			read_indices(&m, matrix, row,
				     ftt_min(tiles->m - row, FTT_TILE_DIM *
					     ftt_min(part->rows - done, INDICES_AT_ONCE / FTT_TILE_DIM)));
		for (u32 column = 0; column < tiles->per_n; column += op->strip)
			move_strip(&m, origin, (part->j * tiles->per_n + column) * FTT_TILE_DIM, row, rows);
		if (walk->flags & FTT_WALK_INDEXED) {
			m.indices += rows * index_stream(&m)->walk.unit_bytes;
			m.nr_indices -= rows;
		}
	}
	hand_over(&m);
}
