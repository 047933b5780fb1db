// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tiles that do not lie whole in memory: rows with any strides, transposed tiles, and rows that
 * are named by indices. Such a tile is up to 32 lines, and a line is one or more runs of elements
 * that lie side by side. The NoC keeps every byte in its lane, so each run passes through a slot
 * of the stage, from which the processor copies it to its place in the tile's faces.
 */
#include "stream.h"

#define FACE_ELEMENTS	(FTT_FACE_DIM * FTT_FACE_DIM)
#define INDEX_LIMIT	(1 << 30)

_Static_assert(FTT_STAGE_SLOTS * FTT_STAGE_SLOT_BYTES + (FACE_ELEMENTS + FTT_FACE_DIM) * 8 <=
	       FTT_STAGE_BYTES, "the stage holds the first row of a tile of indices");

/* How far into a tile a column is, in elements; and a row. */
ftt_inline u32 column_in_tile(u32 column)
{
	return column / FTT_FACE_DIM * FACE_ELEMENTS + column % FTT_FACE_DIM;
}

ftt_inline u32 row_in_tile(u32 row)
{
	return (row + (row & FTT_FACE_DIM)) * FTT_FACE_DIM;
}

static compact u32 place_on(const struct ftt_axis *axis, u32 n)
{
	return n / FTT_TILE_DIM * axis->step[0] + n / FTT_FACE_DIM % 2 * axis->step[1] +
	       n % FTT_FACE_DIM * axis->step[2];
}

/* A run's two places in L1. */
struct run {
	u32 slot, tile, elements;
};

/* Copies a run between its slot and its tile, one face's share of it at a time. */
static compact void copy_run(const struct ftt_stream *plan, struct run *run)
{
	const u32 size = plan->walk.unit_bytes, down = plan->walk.flags & FTT_WALK_DOWN;
	u32 slot = run->slot, tile = run->tile;

	for (u32 at = 0; at < run->elements; at += FTT_FACE_DIM) {
		u32 bytes = ftt_min(run->elements - at, FTT_FACE_DIM) * size;

		if (!down && !(slot % 4) && !(bytes % 16)) {
			const u32 *from = (u32 *)(plan->writes ? tile : slot), *end = from + bytes / 4;
			u32 *to = (u32 *)(plan->writes ? slot : tile);

			/* The loads of a line of the cache overlap. */
			for (; from != end; from += 4, to += 4) {
				u32 a = from[0], b = from[1], c = from[2], d = from[3];

				to[0] = a;
				to[1] = b;
				to[2] = c;
				to[3] = d;
			}
		} else {
			for (u32 i = 0; i < bytes; i += sizeof(u16)) {
				u16 *in_tile = (u16 *)(tile + i +
						       (down ? (i & -size) * (FTT_FACE_DIM - 1) : 0));

				if (plan->writes)
					*(u16 *)(slot + i) = *in_tile;
				else
					*in_tile = *(u16 *)(slot + i);
			}
		}
		slot += bytes;
		tile += (down ? 2 : 1) * FACE_ELEMENTS * size;
	}
}

/* Frees the slots, and takes what was read into them to its tile. */
static compact void finish_runs(const struct ftt_stream *plan, struct run *runs, u32 count,
				    u32 id)
{
	await_transfers(id);
	for (u32 i = 0; i < count && !plan->writes; i++)
		copy_run(plan, &runs[i]);
}

/* One tile to move. */
struct tile {
	const struct ftt_stream *plan;
	u32 origin;
	u32 first[2];		/* its first element on each axis */
	u32 page;
	const u32 *rows;	/* the operand's row for each of its own, if they are indexed */
	u32 nr_rows;
};

/* Of several rows that are written at one index, only the last is. */
ftt_inline bool is_overwritten(const struct tile *tile, u32 line)
{
	for (u32 later = line + 1; later < tile->nr_rows; later++)
		if (tile->rows[later] == tile->rows[line])
			return true;
	return false;
}

static compact void move_tile(const struct tile *tile, u32 stage, u32 id)
{
	const struct ftt_stream *plan = tile->plan;
	const u32 down = !!(plan->walk.flags & FTT_WALK_DOWN), size = plan->walk.unit_bytes;
	const struct ftt_axis *along = &plan->walk.axis[down], *across = &plan->walk.axis[!down];
	u32 lines = tile->nr_rows ?: ftt_min(across->size - tile->first[!down], FTT_TILE_DIM);
	u32 length = ftt_min(along->size - tile->first[down], FTT_TILE_DIM), count = 0;
	struct run runs[FTT_STAGE_SLOTS];

	for (u32 line = 0; line < lines; line++) {
		u32 start = place_on(across, tile->nr_rows ? tile->rows[line] :
							     tile->first[!down] + line);

		if (plan->writes && is_overwritten(tile, line))
			continue;
		for (u32 at = 0; at < length; at += plan->walk.run) {
			u32 unit = tile->origin + start + place_on(along, tile->first[down] + at);
			u32 elements = ftt_min(length - at, plan->walk.run);
			u64 offset = (u64)unit * size;
			struct run *run = &runs[count];

			if (unit > plan->last || elements - 1 > plan->last - unit)
				ftt_fail(FTT_FAIL_EXTENT);
			run->slot = stage + count * FTT_STAGE_SLOT_BYTES +
				    ftt_buffer_phase(&plan->buffer, offset);
			run->tile = tile->page + size * (row_in_tile(down ? at : line) +
							 column_in_tile(down ? line : at));
			run->elements = elements;
			if (plan->writes) {
				copy_run(plan, run);
				ftt_flush_stores();
				ftt_write_id(&plan->buffer, offset, run->slot, elements * size, id);
			} else {
				ftt_read_id(&plan->buffer, offset, run->slot, elements * size, id);
			}
			if (++count == FTT_STAGE_SLOTS) {
				finish_runs(plan, runs, count, id);
				count = 0;
			}
		}
	}
	finish_runs(plan, runs, count, id);
}

/* Reads the indices of a tile's rows, and fails the job unless the operand has them all. */
ftt_inline u32 read_indices(const struct stream *s, u32 *rows, u32 stage, u32 id)
{
	const struct ftt_stream *plan = &s->op->stream[s->op->nr_streams - 1];
	u32 first = s->cursor.level[0].at.row * FTT_TILE_DIM, size = plan->walk.unit_bytes;
	u32 count = ftt_min(plan->walk.axis[FTT_AXIS_COLUMNS].size - first, FTT_TILE_DIM);
	const struct tile indices = {
		.plan = plan,
		.origin = matrix_origin(s->op, &plan->walk, s->cursor.matrix),
		.first = { first, 0 },
		.page = stage + FTT_STAGE_SLOTS * FTT_STAGE_SLOT_BYTES,
	};

	move_tile(&indices, stage, id);
	for (u32 i = 0; i < count; i++) {
		const s32 *words = (s32 *)(indices.page + column_in_tile(i) * size);
		s32 index = words[0], high = size == sizeof(u64) ? words[1] : index >> 31;

		if (index >> 30 != high || high != high >> 31)
			index = (INDEX_LIMIT - 1) ^ high >> 31;
		if ((u32)index >= s->plan->walk.axis[FTT_AXIS_ROWS].size)
			ftt_fail(FTT_FAIL_INDEX | index);
		rows[i] = index;
	}
	return count;
}

/* Moves the tile at the cursor, to or from the next page, and waits for it. */
compact void move_runs(const struct stream *s, u32 id)
{
	const struct position *at = &s->cursor.level[0].at;
	u32 stage = ftt_cb_open(s->op->stage_cb).base + FTT_NOC * FTT_STAGE_BYTES;
	u32 rows[FTT_TILE_DIM];
	struct tile tile = {
		.plan = s->plan,
		.origin = s->cursor.origin,
		.first = { at->column * FTT_TILE_DIM, at->row * FTT_TILE_DIM },
		.page = s->cb.address,
		.rows = rows,
	};

	if (s->plan->walk.flags & FTT_WALK_INDEXED)
		tile.nr_rows = read_indices(s, rows, stage, id);
	move_tile(&tile, stage, id);
}

/* Overwrites what lies past the matrix's edges in the tile at the cursor, which has arrived. */
compact void pad_tile(const struct stream *s)
{
	const struct ftt_walk *walk = &s->plan->walk;
	const struct position *at = &s->cursor.level[0].at;
	u32 rows = FTT_TILE_DIM, columns = FTT_TILE_DIM, pad = walk->pad;
	bool wide = s->cb.page_bytes > FTT_TILE_BYTES;

	if (walk->flags & FTT_WALK_PAD_ROWS)
		rows = (walk->flags & FTT_WALK_INDEXED ? s->op->tiles.m : walk->axis[FTT_AXIS_ROWS].size) -
		       at->row * FTT_TILE_DIM;
	if (walk->flags & FTT_WALK_PAD_COLUMNS)
		columns = walk->axis[FTT_AXIS_COLUMNS].size - at->column * FTT_TILE_DIM;
	for (u32 row = 0, end = walk->thin_rows ?: FTT_TILE_DIM; row < end; row++) {
		for (u32 column = row < rows ? columns : 0; column < FTT_TILE_DIM; column++) {
			u32 element = row_in_tile(row) + column_in_tile(column);

			if (wide)
				((u32 *)s->cb.address)[element] = pad;
			else
				((u16 *)s->cb.address)[element] = pad;
		}
	}
}
