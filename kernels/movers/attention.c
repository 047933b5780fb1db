// SPDX-License-Identifier: GPL-2.0-only
/*
 * The movers in ATTENTION. NCRISC is the scout: it reads the mask ahead of everyone, tells the
 * others which keys of each step are live, and writes the results. BRISC reads the queries, and the
 * keys and values of live steps.
 */
#include <ftt/sync.h>

#include "../ops/attention.h"
#include "runs.h"

#define BF16_HIDDEN	0xff80
#define F16_HIDDEN	0xfc00
#define F32_HIDDEN	0xff800000
#define TWICE(half)	((half) * 0x10001U)

/* The mask is examined in chunks: a row of a face, or in f32 half of one. */
#define CHUNK_WORDS	8
#define SEED_BYTES	64

/* Each live step in flight has an id. Runs take the one after those. */
#define STEPS_IN_FLIGHT	4
#define STEP_ID(count)	(FTT_ID_USER + (count) % STEPS_IN_FLIGHT)
#define RUNS_ID		(FTT_ID_USER + STEPS_IN_FLIGHT)

/* Moves the rows of a task's heads between a page and the queries or the result. */
static compact void move_heads(const struct ftt_op_plan *op, u32 operand, const struct task *task,
			       u32 page, u32 face_rows)
{
	const struct ftt_stream *plan = &op->stream[operand];
	struct patch patch = {
		0, { 0, task->query }, { plan->walk.axis[FTT_AXIS_COLUMNS].size, task->queries }, page, 0
	};
	struct runs runs;

	open_runs(&runs, op, plan, face_rows, RUNS_ID);
	for (u32 head = 0; head < task->heads; head++) {
		patch.origin = matrix_origin(op, &plan->walk, task->matrix + head);
		start_patch(&runs, &patch);
		patch.page_row += attention_of(op)->queries;
	}
	finish_runs(&runs);
	ftt_flush_stores();
}

/* Writes to a core's L1, and waits for that. */
static compact void write_l1(u32 coord, u32 to, u32 from, u32 bytes)
{
	for_each_piece(at, count, bytes, FTT_NIU_MAX_BYTES)
		ftt_niu_issue(FTT_NOC, FTT_NOC_WRITE, RUNS_ID, coord, to + at, from + at, count);
	await_transfers(RUNS_ID);
}

/* Zeroes L1 by doubling. */
ftt_inline void zero_l1(u32 start, u32 end)
{
	for (u32 at = 0; at < SEED_BYTES; at += sizeof(u32))
		ftt_word(start + at) = 0;
	ftt_flush_stores();
	for (u32 done = SEED_BYTES; start + done < end; done *= 2)
		write_l1(ftt_core->coord, start + done, start, ftt_min(done, end - start - done));
}

/* The keys of a step; only the last has fewer than a tile's. */
ftt_inline u32 keys_in(const struct ftt_op_plan *op, u32 step)
{
	return ftt_min(op->stream[FTT_ATT_K].walk.axis[FTT_AXIS_ROWS].size - step * FTT_TILE_DIM,
		       FTT_TILE_DIM);
}

/* The keys or the values of a task. */
struct cache {
	const struct ftt_stream *plan;
	u32 origin;
	struct ftt_tiles tiles;
};

struct reader {
	struct ftt_cb keys;
	u32 finished;		/* live steps that TRISC0 has been given */
	struct cache cache[2];
	u32 kept;		/* where those steps are, */
	u32 is_kept[FTT_ATT_MAX_KEPT / 32 + 1];	/* and a bit for each that has been read */
};

static compact void read_in_runs(const struct ftt_op_plan *op, const struct cache *cache, u32 step,
				 u32 page)
{
	const struct patch patch = {
		cache->origin, { 0, step * FTT_TILE_DIM },
		{ cache->plan->walk.axis[FTT_AXIS_COLUMNS].size, keys_in(op, step) }, page, 0
	};
	struct runs runs;

	open_runs(&runs, op, cache->plan, 0, RUNS_ID);
	start_patch(&runs, &patch);
	finish_runs(&runs);
	ftt_flush_stores();
}

ftt_inline void read_step(const struct ftt_op_plan *op, struct reader *reader, u32 step)
{
	u32 id = STEP_ID(reader->keys.count), page = ftt_cb_advance(&reader->keys);

	if (step < attention_of(op)->kept) {
		if (reader->is_kept[step / 32] >> step % 32 & 1)
			return;
		reader->is_kept[step / 32] |= 1U << step % 32;
		page = reader->kept + step * reader->keys.page_bytes;
	}
	for (const struct cache *cache = reader->cache; cache != reader->cache + 2; cache++) {
		const struct ftt_axis *axis = cache->plan->walk.axis;
		u32 list[FTT_TILES_AT_ONCE], count = tiles_for(axis[FTT_AXIS_COLUMNS].size);

		if (cache->plan->walk.run) {
			read_in_runs(op, cache, step, page);
		} else {
			u32 tile = cache->origin + step * axis[FTT_AXIS_ROWS].step[0];
			const u32 stride = axis[FTT_AXIS_COLUMNS].step[0], last = cache->plan->last;

			for (u32 i = 0; i < count; i++, tile += stride)
				list[i] = ftt_min(tile, last);
			ftt_tiles_move(&cache->tiles, FTT_NOC_READ, list, count, page, id);
		}
		page += count * FTT_TILE_BYTES;
	}
}

/* Hands over the steps that have arrived, and says how many have not. */
ftt_inline u32 deliver(struct reader *reader)
{
	while (reader->finished != reader->keys.count && ftt_noc_done(STEP_ID(reader->finished)))
		reader->keys.state->pushed = ++reader->finished;
	return reader->keys.count - reader->finished;
}

/* Whether the next step is known, and is dead or has a page and an id. */
ftt_inline bool can_step(struct reader *reader, struct ftt_cb *steps)
{
	u32 flying = deliver(reader);

	return ftt_cb_has_data(steps) &&
	       (!ftt_word(steps->address) ||
		(flying < STEPS_IN_FLIGHT && ftt_cb_has_space(&reader->keys)));
}

ftt_inline void read_tasks(const struct ftt_op_plan *op, const struct part *part)
{
	struct ftt_cb queries = ftt_cb_open(FTT_ATT_CB_QUERIES), steps = ftt_cb_open(FTT_ATT_CB_STEPS);
	volatile struct ftt_attention *shared = attention_of(op);
	struct reader reader;

	reader.keys = ftt_cb_open(FTT_ATT_CB_KEYS);
	reader.finished = 0;
	reader.kept = ftt_cb_open(FTT_ATT_CB_KEPT).base;
	for (u32 i = 0; i <= shared->kept / 32U; i++)
		reader.is_kept[i] = 0;
	/* No read touches the padding columns, so they stay zero. */
	if ((op->tiles.k | op->tiles.n) % FTT_TILE_DIM)
		zero_l1(queries.base, ftt_cb_open(FTT_ATT_CB_KEPT).end);
	for (u32 i = 0; i < 2; i++) {
		reader.cache[i].plan = &op->stream[FTT_ATT_K + i];
		ftt_tiles_open(&reader.cache[i].tiles, &reader.cache[i].plan->buffer, FTT_TILE_BYTES, 0);
	}
	for_each_task(tasks, op, part) {
		struct task task;

		find_task(op, tasks.number, &task);
		for (u32 i = 0; i < 2; i++)
			reader.cache[i].origin = matrix_origin(op, &reader.cache[i].plan->walk, task.matrix);
		move_heads(op, FTT_ATT_Q, &task, ftt_cb_reserve(&queries), 0);
		ftt_cb_push(&queries);
		for_each_step(step, op, part) {
			ftt_wait(can_step(&reader, &steps), FTT_WAIT_CB_DATA, FTT_ATT_CB_STEPS);
			if (ftt_word(ftt_cb_advance(&steps)))
				read_step(op, &reader, step);
			shared->steps_read = steps.count;
		}
		ftt_wait(!deliver(&reader), FTT_WAIT_NOC, FTT_ID_USER);
	}
}

/* Whether every word of a chunk is @value. This loop sets the pace of a prompt's scout. */
ftt_inline bool is_all(const u32 *word, u32 rows, u32 row_words, u32 value)
{
	for (; rows; rows--, word += row_words) {
		/* The two lines of the cache are fetched together. */
		const u32 a = word[0], e = word[4], b = word[1], c = word[2], d = word[3];
		const u32 f = word[5], g = word[6], h = word[7];

		ftt_loads_overlap();
		if ((a ^ value) | (b ^ value) | (c ^ value) | (d ^ value) |
		    (e ^ value) | (f ^ value) | (g ^ value) | (h ^ value))
			return false;
	}
	return true;
}

/* The bits of a word that differ from @hidden in some row, and those that differ from zero. */
struct differences {
	u32 shown, nonzero;
};

ftt_inline struct differences read_down(const u32 *word, u32 rows, u32 row_words, u32 hidden)
{
	struct differences found = {};

	for (; rows; rows--, word += row_words) {
		found.shown |= *word ^ hidden;
		found.nonzero |= *word;
	}
	return found;
}

/* Finds which of a step's keys are live, and whether the mask adds anything to those. */
static out_of_line __attribute__((__hot__)) void
examine(const struct ftt_op_plan *op, struct ftt_attention_step *step, u32 rows)
{
	const u32 format = op->format[FTT_ATT_CB_STEPS], wide = format == FTT_TILE_FP32;
	const u32 hidden = wide ? F32_HIDDEN : TWICE(format == FTT_TILE_FP16 ? F16_HIDDEN : BF16_HIDDEN);
	const u32 row_words = CHUNK_WORDS << wide, keys = 2 * CHUNK_WORDS >> wide;
	const u32 face_words = attention_of(op)->mask_rows * row_words;
	u32 live = 0, nonzero = 0;

	for (u32 key = 0; key < FTT_TILE_DIM; key += keys) {
		const u32 *word = (u32 *)step->mask + key / FTT_ATT_FACE_COLUMNS * face_words +
				  key % FTT_ATT_FACE_COLUMNS;
		const u32 first = word[0];

		if ((!first || first == hidden) && is_all(word, rows, row_words, first)) {
			live |= first ? 0 : low_bits(keys) << key;
			continue;
		}
		for (u32 i = 0, bit = 1 << key; i < CHUNK_WORDS; i++) {
			const struct differences found = read_down(word + i, rows, row_words, hidden);

			for (u32 bits = wide ? UINT32_MAX : UINT16_MAX; bits; bit <<= 1) {
				live |= found.shown & bits ? bit : 0;
				nonzero |= found.nonzero & bits ? bit : 0;
				bits = bits == UINT16_MAX ? ~bits : 0;
			}
		}
	}
	step->live &= live;
	step->biased = !!(step->live & nonzero);
	if (!step->biased)
		return;
	/* The vector unit needs a whole quad. */
	for (u32 *face = (u32 *)step->mask, left = 2; left; left--, face += face_words)
		for (u32 from = 0, to = attention_of(op)->mask_period * row_words;
		     to < FTT_ATT_QUAD_ROWS * row_words;)
			face[to++] = face[from++];
}

/* Whether all three that look at steps are done with those that the next few would overwrite. */
ftt_inline bool can_scout(const volatile struct ftt_attention *shared, const struct ftt_cb *steps)
{
	u32 most = steps->pages - FTT_ATT_SCOUTED;

	return steps->count - steps->state->popped <= most &&
	       steps->count - shared->steps_read <= most &&
	       steps->count - shared->steps_computed <= most;
}

ftt_inline void scout_task(const struct ftt_op_plan *op, const struct part *part,
			   const struct task *task, struct ftt_cb *steps)
{
	const struct ftt_attention *shape = attention_of(op);
	const struct ftt_stream *plan = &op->stream[FTT_ATT_MASK];
	const bool has_mask = op->nr_streams > FTT_ATT_MASK;
	struct patch patch = { 0, { 0, 0 }, { 0, 1 }, 0, 0 };
	struct runs runs;

	if (has_mask) {
		open_runs(&runs, op, plan, shape->mask_rows, RUNS_ID);
		patch.origin = matrix_origin(op, &plan->walk, task->matrix);
		if (plan->walk.axis[FTT_AXIS_ROWS].size > 1) {
			patch.first[FTT_AXIS_ROWS] = task->query;
			patch.size[FTT_AXIS_ROWS] = task->queries;
		}
	}
	for (u32 next = part->j; next < op->tiles.kt;) {
		struct ftt_attention_step *batch[FTT_ATT_SCOUTED];
		u32 count = 0, pushed = steps->count;

		ftt_wait(can_scout(shape, steps), FTT_WAIT_CB_SPACE, FTT_ATT_CB_STEPS);
		for (; count < FTT_ATT_SCOUTED && next < op->tiles.kt; next += op->tiles.parts_n) {
			struct ftt_attention_step *step = (void *)ftt_cb_advance(steps);

			batch[count++] = step;
			patch.first[FTT_AXIS_COLUMNS] = next * FTT_TILE_DIM;
			patch.size[FTT_AXIS_COLUMNS] = keys_in(op, next);
			patch.page = (u32)step->mask;
			step->live = low_bits(patch.size[FTT_AXIS_COLUMNS]);
			step->biased = false;
			if (has_mask)
				start_patch(&runs, &patch);
		}
		if (has_mask)
			finish_runs(&runs);
		for (u32 i = 0; i < count; i++) {
			if (has_mask)
				examine(op, batch[i], patch.size[FTT_AXIS_ROWS]);
			ftt_flush_stores();
			steps->state->pushed = ++pushed;
		}
	}
}

/* Gives this core's sums to the first core of its task. */
ftt_inline void send_sums(const struct ftt_op_plan *op, const struct part *part, u32 page)
{
	const struct ftt_cb sums = ftt_cb_open(FTT_ATT_CB_SUMS);
	u16 first = ftt_core_coord(ftt_core_index() - part->j);

	write_l1(first, sums.base + (part->j - 1) * sums.page_bytes, page, sums.page_bytes);
	ftt_atomic_add(FTT_NOC, &first, 1, (u32)&attention_of(op)->arrived, 1);
}

static compact void write_task(const struct ftt_op_plan *op, const struct part *part,
			       const struct task *task, struct ftt_cb *out)
{
	u32 page = ftt_cb_take(out);

	if (part->j)
		send_sums(op, part, page);
	else
		move_heads(op, FTT_ATT_OUT, task, page, attention_of(op)->rows);
	ftt_cb_pop(out);
}

/* A task's result is written after the next has been scouted, so that the others never idle. */
ftt_inline void scout_tasks(const struct ftt_op_plan *op, const struct part *part)
{
	struct ftt_cb steps = ftt_cb_open(FTT_ATT_CB_STEPS), out = ftt_cb_open(FTT_ATT_CB_OUT);
	struct task task, last = {};

	for_each_task(tasks, op, part) {
		find_task(op, tasks.number, &task);
		scout_task(op, part, &task, &steps);
		if (last.heads)
			write_task(op, part, &last, &out);
		last = task;
	}
	write_task(op, part, &last, &out);
}

compact void move_attention(const struct ftt_op_plan *op, const struct part *part)
{
	if (FTT_PROCESSOR == FTT_BRISC)
		read_tasks(op, part);
	else
		scout_tasks(op, part);
}
