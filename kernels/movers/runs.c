// SPDX-License-Identifier: GPL-2.0-only
/*
 * Elements that are not moved as whole tiles: rows with any strides, transposed tiles, and some of
 * a tile's rows. They are moved in runs, which lie side by side in the operand. The NoC keeps every
 * byte in its lane, so a run goes straight to its place only if it is in one piece there and agrees
 * in alignment. Any other passes through the stage, and is copied within L1.
 */
#include "runs.h"

#define FACE_ELEMENTS	(FTT_FACE_DIM * FTT_FACE_DIM)
#define READ_ALIGNMENT	64
#define L1_ALIGNMENT	16
/* Rows of faces start at multiples of this. */
#define ROW_UNIT	32
#define COPY_ID		FTT_ID_WRITE
/* How many faces surely fit the stage: with columns of up to so many bytes, and with any. */
#define SMALL_COLUMN_BYTES	16
#define FACES_AT_ONCE		32
#define LARGE_FACES_AT_ONCE	4

_Static_assert(READ_ALIGNMENT + FACES_AT_ONCE * FTT_FACE_DIM * SMALL_COLUMN_BYTES <= RUNS_STAGE_BYTES &&
	       READ_ALIGNMENT + LARGE_FACES_AT_ONCE * FACE_ELEMENTS * sizeof(u64) <= RUNS_STAGE_BYTES,
	       "the faces fit");

/* How far into a tile a column is, in elements; and a row. */
ftt_inline u32 column_in_tile(u32 column)
{
	return column / FTT_FACE_DIM * FACE_ELEMENTS + column % FTT_FACE_DIM;
}

ftt_inline u32 row_in_tile(u32 row)
{
	return (row + (row & FTT_FACE_DIM)) * FTT_FACE_DIM;
}

ftt_inline u32 place_on(const struct ftt_axis *axis, u32 n)
{
	return n / FTT_TILE_DIM * axis->step[0] + n / FTT_FACE_DIM % 2 * axis->step[1] +
	       n % FTT_FACE_DIM * axis->step[2];
}

/* The same, where room matters more than time. */
static out_of_line u32 find_place(const struct ftt_axis *axis, u32 n)
{
	return place_on(axis, n);
}

/* How many positions from @n on lie in its face. */
ftt_inline u32 left_in_face(u32 n)
{
	return FTT_FACE_DIM - n % FTT_FACE_DIM;
}

/* The two ends of the NIU's slot, whose other registers are set for a series of packets. */
struct ends {
	volatile struct ftt_niu_address *here, *there;
};

static out_of_line struct ends open_series(bool writes, u32 id)
{
	volatile struct ftt_niu_command *niu = ftt_niu(FTT_NOC);

	if (ftt_niu_pending(FTT_NOC, id) >= MOST_PENDING)
		await_transfers(id);
	ftt_niu_wait(FTT_NOC);
	niu->target.high = 0;
	niu->ret.high = 0;
	niu->tag = id << FTT_NIU_ID_SHIFT;
	niu->control = writes ? FTT_NOC_WRITE : FTT_NOC_READ;
	return writes ? (struct ends){ &niu->target, &niu->ret } : (struct ends){ &niu->ret, &niu->target };
}

ftt_inline void start_packet(struct ends ends, u32 coord, u32 remote, u32 own, u32 local, u32 bytes)
{
	ftt_niu_wait(FTT_NOC);
	ends.there->low = remote;
	ends.there->coord = coord;
	ends.here->low = local;
	ends.here->coord = own;
	ftt_niu(FTT_NOC)->bytes = bytes;
	ftt_niu(FTT_NOC)->busy = 1;
}

compact void open_runs(struct runs *runs, const struct ftt_op_plan *op,
		       const struct ftt_stream *plan, u32 face_rows, u32 id)
{
	u32 *columns = runs->page_axis[FTT_AXIS_COLUMNS].step;
	u32 *rows = runs->page_axis[FTT_AXIS_ROWS].step;

	runs->plan = plan;
	for (u32 i = 0; i < 3; i++) {
		runs->axis[0].step[i] = plan->walk.axis[0].step[i];
		runs->axis[1].step[i] = plan->walk.axis[1].step[i];
	}
	runs->size = plan->walk.unit_bytes;
	runs->last = plan->last;
	runs->writes = plan->writes;
	runs->has_faces = plan->walk.run == FTT_FACE_DIM && !(plan->walk.flags & FTT_WALK_DOWN) &&
			  runs->axis[FTT_AXIS_ROWS].step[2] == FTT_FACE_DIM &&
			  plan->buffer.kind != FTT_BUFFER_HOST;
	runs->has_rows = plan->walk.run == FTT_TILE_DIM && !(plan->walk.flags & FTT_WALK_DOWN) &&
			 plan->buffer.kind != FTT_BUFFER_HOST &&
			 !((runs->axis[FTT_AXIS_ROWS].step[2] * runs->size | plan->buffer.offset) %
			   READ_ALIGNMENT);
	if (runs->has_faces || runs->has_rows)
		ftt_tiles_open(&runs->tiles, &plan->buffer, FTT_TILE_BYTES, 0);
	runs->id = id;
	runs->stage = ftt_cb_open(op->stage_cb).base + FTT_NOC * FTT_STAGE_BYTES;
	runs->used = 0;
	runs->count = 0;
	columns[1] = face_rows ? face_rows * FTT_FACE_DIM : FACE_ELEMENTS;
	columns[0] = (face_rows ? 2 : 4) * columns[1];
	columns[2] = 1;
	rows[0] = 0;
	rows[1] = (face_rows ? 1 : 2) * FACE_ELEMENTS;
	rows[2] = FTT_FACE_DIM;
}

/* Copies elements that lie side by side in a slot, and @gap elements apart in a page. */
static compact void copy_by_hand(const struct runs *runs, u32 slot, u32 page, u32 bytes, u32 gap)
{
	const u32 size = runs->size, writes = runs->writes;

	if (!gap && !((slot | page) % 4) && !(bytes % 16)) {
		const u32 *from = (u32 *)(writes ? page : slot), *end = from + bytes / 4;

		/* The loads of a line of the cache overlap. */
		for (u32 *to = (u32 *)(writes ? slot : page); from != end; from += 4, to += 4) {
			u32 a = from[0], b = from[1], c = from[2], d = from[3];

			to[0] = a;
			to[1] = b;
			to[2] = c;
			to[3] = d;
		}
		return;
	}
	for (u32 i = 0; i < bytes; i += sizeof(u16)) {
		u16 *in_page = (u16 *)(page + i + (i & -size) * gap);

		if (writes)
			*(u16 *)(slot + i) = *in_page;
		else
			*in_page = *(u16 *)(slot + i);
	}
}

/* Starts copying a run between its slot and its page, one face's share of it at a time. */
static out_of_line void copy_run(const struct runs *runs, const struct run *run)
{
	const struct ftt_axis axis = { .step = { run->axis->step[0], run->axis->step[1], run->axis->step[2] } };
	const u32 size = runs->size, own = ftt_core->coord, line = run->line;
	const u32 column_bytes = run->rows * size, gap = run->gap;
	struct ends ends = open_series(true, COPY_ID);
	u32 slot = run->slot;

	if (runs->writes)
		ends = (struct ends){ ends.there, ends.here };
	for (u32 at = run->first, left = run->elements, count; left; at += count, left -= count) {
		u32 page = line + place_on(&axis, at) * size, bytes;

		count = ftt_min(left, left_in_face(at));
		bytes = count * column_bytes;
		if (__builtin_expect(axis.step[2] == 1 && !((slot - page) % L1_ALIGNMENT), 1))
			start_packet(ends, own, page, own, slot, bytes);
		else
			copy_by_hand(runs, slot, page, bytes, axis.step[2] - 1);
		slot += bytes + gap;
	}
}

/* Waits for every run, frees the stage, and takes what was read into it to its page. */
compact void finish_runs(struct runs *runs)
{
	await_transfers(runs->id);
	if (runs->count) {
		for (u32 i = 0; i < runs->count; i++)
			copy_run(runs, &runs->run[i]);
		await_transfers(COPY_ID);
		/* The next read must not land before the processor has loaded what it copies. */
		ftt_flush_stores();
	}
	runs->used = 0;
	runs->count = 0;
}

/* Gives a run a slot at this @phase, and returns that. A run to be written is in it by then. */
static out_of_line u32 stage_run(struct runs *runs, struct run *run, u32 phase, u32 bytes)
{
	u32 room = (phase + bytes + READ_ALIGNMENT - 1) & -READ_ALIGNMENT;

	if (runs->count == FTT_STAGE_SLOTS || runs->used + room > RUNS_STAGE_BYTES)
		finish_runs(runs);
	run->slot = runs->stage + runs->used + phase;
	runs->used += room;
	if (runs->writes) {
		copy_run(runs, run);
		await_transfers(COPY_ID);
		ftt_flush_stores();
	} else {
		runs->run[runs->count++] = *run;
	}
	return run->slot;
}

ftt_inline bool is_aligned(const struct runs *runs, u32 local, u32 phase)
{
	return !((local - phase) & ((runs->writes ? L1_ALIGNMENT : READ_ALIGNMENT) - 1));
}

ftt_inline void check_extent(u32 unit, u32 elements, u32 last)
{
	if (unit > last || elements - 1 > last - unit)
		ftt_fail(FTT_FAIL_EXTENT);
}

/*
 * How long a run may be that starts at element @unit, and at position @n of its axis. If it could go
 * on through a whole tile, it can go on for ever, and ends with a page of host memory.
 */
ftt_inline u32 longest_run(const struct runs *runs, u32 unit, u32 n)
{
	const struct ftt_stream *plan = runs->plan;

	if (plan->walk.run != FTT_TILE_DIM)
		return plan->walk.run == 1 ? 1 : left_in_face(n);
	return (FTT_PAGE_BYTES - ((u32)plan->buffer.offset + unit * runs->size) % FTT_PAGE_BYTES) >>
	       __builtin_ctz(runs->size);
}

/* Starts a run whose first element is number @unit of the operand. */
ftt_inline void start_run(struct runs *runs, u32 unit, struct run *run)
{
	const struct ftt_buffer *buffer = &runs->plan->buffer;
	const u64 offset = (u64)unit * runs->size;
	const u32 phase = ftt_buffer_phase(buffer, offset), *step = run->axis->step;
	u32 local = run->line + find_place(run->axis, run->first) * runs->size;
	bool in_one_piece = step[2] != 1 ? run->elements == 1 :
			    step[1] == FTT_FACE_DIM || run->elements <= left_in_face(run->first);

	check_extent(unit, run->elements, runs->last);
	if (!in_one_piece || !is_aligned(runs, local, phase))
		local = stage_run(runs, run, phase, run->elements * runs->size);
	if (runs->writes)
		ftt_write_id(buffer, offset, local, run->elements * runs->size, runs->id);
	else
		ftt_read_id(buffer, offset, local, run->elements * runs->size, runs->id);
}

/* Any patch, a row or a column at a time. */
static compact void start_lines(struct runs *runs, const struct patch *patch)
{
	const u32 down = !!(runs->plan->walk.flags & FTT_WALK_DOWN), length = patch->size[down];

	for (u32 line = 0; line < patch->size[!down]; line++) {
		u32 start = patch->origin + find_place(&runs->axis[!down], patch->first[!down] + line);
		u32 in_page = find_place(&runs->page_axis[!down], line + (down ? 0 : patch->page_row));
		struct run run = { 0, patch->page + in_page * runs->size, &runs->page_axis[down], 0, 0, 1, 0 };

		for (u32 at = 0; at < length; at += run.elements) {
			u32 from = patch->first[down] + at, unit = start + find_place(&runs->axis[down], from);

			run.first = at + (down ? patch->page_row : 0);
			run.elements = ftt_min(length - at, longest_run(runs, unit, from));
			start_run(runs, unit, &run);
		}
	}
}

/* Moves some bytes of an operand on the card, from the @at'th ROW_UNIT of it on. */
ftt_inline void start_piece(const struct ftt_tiles *tiles, struct ends ends, u32 at, u32 own,
			    u32 local, u32 left)
{
	at += tiles->start * (READ_ALIGNMENT / ROW_UNIT);
	do {
		u32 stripe = at / (FTT_STRIPE_BYTES / ROW_UNIT);
		u32 within = at * ROW_UNIT % FTT_STRIPE_BYTES;
		u32 row = (u64)stripe * tiles->reciprocal >> 32;
		u32 bank = ftt_stripe_bank(row, stripe - row * tiles->banks, tiles->banks,
					   tiles->spread);
		u32 bytes = ftt_min(left, FTT_STRIPE_BYTES - within);

		start_packet(ends, tiles->bank[bank].coord,
			     tiles->bank[bank].address + row * tiles->row_bytes + within, own, local,
			     bytes);
		at += bytes / ROW_UNIT;
		local += bytes;
		left -= bytes;
	} while (__builtin_expect(left, 0));
}

/* Copies short rows between the stage and their faces, and waits for that. */
static out_of_line void copy_short_rows(const struct runs *runs, const struct patch *patch)
{
	const struct ftt_axis *axis = runs->page_axis;
	const u32 size = runs->size, own = ftt_core->coord, bytes = FTT_FACE_DIM * size;
	const u32 first = patch->page_row, end = first + patch->size[FTT_AXIS_ROWS];
	const struct ftt_axis down = axis[FTT_AXIS_ROWS];

	for (u32 column = 0; column < patch->size[FTT_AXIS_COLUMNS]; column += FTT_FACE_DIM) {
		const u32 face = patch->page + find_place(axis, column) * size;
		struct ends ends = open_series(true, COPY_ID);

		if (runs->writes)
			ends = (struct ends){ ends.there, ends.here };
		for (u32 row = first, slot = runs->stage + column * size; row != end;
		     row++, slot += FTT_SHORT_ROW_BYTES)
			start_packet(ends, own, face + place_on(&down, row) * size, own, slot, bytes);
	}
	await_transfers(COPY_ID);
}

/* Many short rows, from element @unit on. They take the whole stage, and share each wait. */
static out_of_line void move_short_rows(struct runs *runs, const struct patch *patch, u32 unit)
{
	const u32 columns = patch->size[FTT_AXIS_COLUMNS], step = runs->axis[FTT_AXIS_ROWS].step[2];
	const u32 shift = __builtin_ctz(ROW_UNIT) - __builtin_ctz(runs->size), own = ftt_core->coord;
	const u32 end = runs->stage + patch->size[FTT_AXIS_ROWS] * FTT_SHORT_ROW_BYTES;
	const u32 bytes = columns * runs->size, last = runs->last;
	struct ends ends;

	finish_runs(runs);
	if (runs->writes)
		copy_short_rows(runs, patch);
	ends = open_series(runs->writes, runs->id);
	for (u32 slot = runs->stage; slot != end; slot += FTT_SHORT_ROW_BYTES, unit += step) {
		check_extent(unit, columns, last);
		start_piece(&runs->tiles, ends, unit >> shift, own, slot, bytes);
	}
	await_transfers(runs->id);
	if (!runs->writes)
		copy_short_rows(runs, patch);
}

ftt_inline bool try_short_rows(struct runs *runs, const struct patch *patch)
{
	const u32 columns = patch->size[FTT_AXIS_COLUMNS], rows = patch->size[FTT_AXIS_ROWS];
	const u32 unit = patch->origin + patch->first[FTT_AXIS_COLUMNS] +
			 patch->first[FTT_AXIS_ROWS] * runs->axis[FTT_AXIS_ROWS].step[2];

	if (!runs->has_rows || rows <= FTT_THIN_ROWS || rows > FTT_STAGE_SLOTS ||
	    columns % FTT_FACE_DIM || columns * runs->size > FTT_SHORT_ROW_BYTES ||
	    unit * runs->size % READ_ALIGNMENT)
		return false;
	move_short_rows(runs, patch, unit);
	return true;
}

/*
 * The same @rows of several faces in a row of tiles, from element @unit on. A cache is written so,
 * and heads are gathered so, which is why it finds each bank itself.
 */
static out_of_line void start_faces(struct runs *runs, u32 unit, u32 page, u32 faces, u32 rows)
{
	const struct ftt_tiles *tiles = &runs->tiles;
	const struct ftt_axis *axis = runs->axis, *page_axis = runs->page_axis;
	const u32 size = runs->size, shift = __builtin_ctz(ROW_UNIT) - __builtin_ctz(size);
	const u32 face_bytes = rows * FTT_FACE_DIM * size, own = ftt_core->coord;
	const u32 phase = ftt_buffer_phase(&runs->plan->buffer, unit * size);
	/* From a left face to the right one, and from there to the next tile, in turn. */
	u32 step = axis->step[1], page_step = page_axis->step[1] * size;
	u32 both = axis->step[0], page_both = page_axis->step[0] * size, limit;
	struct ends ends;

	if (!is_aligned(runs, page, phase)) {
		u32 gap = -face_bytes % READ_ALIGNMENT;
		struct run run = { 0, page, page_axis, 0, faces * FTT_FACE_DIM, rows, gap };

		page_step = face_bytes + gap;
		page_both = 2 * page_step;
		page = stage_run(runs, &run, phase, faces * page_step);
	}
	check_extent(0, rows * FTT_FACE_DIM, runs->last);
	limit = runs->last - (rows * FTT_FACE_DIM - 1);
	ends = open_series(runs->writes, runs->id);
	do {
		check_extent(unit, 1, limit);
		start_piece(tiles, ends, unit >> shift, own, page, face_bytes);
		unit += step;
		step = both - step;
		page += page_step;
		page_step = page_both - page_step;
	} while (--faces);
}

out_of_line void start_patch(struct runs *runs, const struct patch *patch)
{
	const u32 columns = patch->size[FTT_AXIS_COLUMNS];
	u32 row = patch->first[FTT_AXIS_ROWS], page_row = patch->page_row;

	if (!runs->has_faces || columns % FTT_FACE_DIM) {
		if (!try_short_rows(runs, patch))
			start_lines(runs, patch);
		return;
	}
	/* The whole rows of a face follow one another, in the operand as in the page. */
	for (u32 left = patch->size[FTT_AXIS_ROWS], rows; left; left -= rows) {
		u32 unit = patch->origin + place_on(&runs->axis[FTT_AXIS_ROWS], row) +
			   patch->first[FTT_AXIS_COLUMNS] / FTT_TILE_DIM * runs->axis->step[0];
		u32 page = patch->page + place_on(&runs->page_axis[FTT_AXIS_ROWS], page_row) * runs->size;

		rows = ftt_min(left, ftt_min(left_in_face(row), left_in_face(page_row)));
		for_each_piece(at, faces, columns / FTT_FACE_DIM,
			       rows * runs->size <= SMALL_COLUMN_BYTES ? FACES_AT_ONCE : LARGE_FACES_AT_ONCE)
			start_faces(runs, unit + at / 2 * runs->axis->step[0],
				    page + at / 2 * runs->page_axis->step[0] * runs->size, faces, rows);
		row += rows;
		page_row += rows;
	}
}

/* Moves the tile at the cursor, to or from the next page, and waits for it. */
compact void move_runs(const struct stream *s, u32 id)
{
	const struct position *at = &s->cursor.level[0].at;
	struct patch patch = {
		.origin = s->cursor.origin,
		.first = { at->column * FTT_TILE_DIM, at->row * FTT_TILE_DIM },
		.page = s->cb.address,
	};
	struct runs runs;

	for (u32 i = 0; i < 2; i++)
		patch.size[i] = ftt_min(s->plan->walk.axis[i].size - patch.first[i], FTT_TILE_DIM);
	open_runs(&runs, s->op, s->plan, 0, id);
	start_patch(&runs, &patch);
	finish_runs(&runs);
}

/* Overwrites all of a tile that has arrived, but for its first @columns of its first @rows. */
compact void pad_page(const struct ftt_walk *walk, u32 page, u32 bytes, u32 columns, u32 rows)
{
	const u32 pad = walk->pad;

	for (u32 row = 0, end = walk->thin_rows ?: FTT_TILE_DIM; row < end; row++) {
		for (u32 column = row < rows ? columns : 0; column < FTT_TILE_DIM; column++) {
			u32 element = row_in_tile(row) + column_in_tile(column);

			if (bytes > FTT_TILE_BYTES)
				((u32 *)page)[element] = pad;
			else
				((u16 *)page)[element] = pad;
		}
	}
}

/* Overwrites what lies past the matrix's edges in the tile at the cursor. */
compact void pad_tile(const struct stream *s)
{
	const struct ftt_walk *walk = &s->plan->walk;
	const struct position *at = &s->cursor.level[0].at;
	u32 rows = FTT_TILE_DIM, columns = FTT_TILE_DIM;

	if (walk->flags & FTT_WALK_PAD_ROWS)
		rows = walk->axis[FTT_AXIS_ROWS].size - at->row * FTT_TILE_DIM;
	if (walk->flags & FTT_WALK_PAD_COLUMNS)
		columns = walk->axis[FTT_AXIS_COLUMNS].size - at->column * FTT_TILE_DIM;
	pad_page(walk, s->cb.address, s->cb.page_bytes, columns, rows);
}
