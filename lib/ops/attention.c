// SPDX-License-Identifier: GPL-2.0-only
/* ATTENTION: chooses the shape of a task and how many cores split it, by a rough model of costs. */
#include <foundry_tt/attention.h>

#include "../plan.h"

#define FRACTION_BITS	23
#define HIDDEN_BIT	(1U << FRACTION_BITS)
/* Screened operands give scores below 2^114, so up to this scale none overflows. */
#define MAX_SCALE_POWER	12
#define MAX_SCALE	((127U + MAX_SCALE_POWER) << FRACTION_BITS)
/* Half of log2(e), as a fraction of 2^32. */
#define HALF_LOG2_E	0xb8aa3b29

#define MAX_SPLITS	32
#define DST_ROW_BYTES	(FTT_ATT_FACE_COLUMNS * sizeof(u32))
/* Dst is cleared this many rows at a time. */
#define CLEARED_ROWS	16
/* What the steps' circular buffer holds if there is room. */
#define STEP_PAGES	(4 * FTT_ATT_SCOUTED)

/* Rough costs in clocks, only for choosing among plans. */
#define THIN_PRODUCT_CLOCKS	40
#define SCREEN_CLOCKS		30
#define SOFTMAX_CLOCKS		110	/* for a quad of a step */
#define PEAK_CLOCKS		70	/* for a quad of a span, or of a merge */
#define FACE_CLOCKS		10	/* and for each of its faces */
#define SCOUT_CLOCKS		750	/* for a step */
#define MASK_ROW_CLOCKS		60	/* and for each row of its mask */
#define HEAD_CLOCKS		500	/* to read a head's queries and write its result */
#define PIECE_CLOCKS		60	/* and for each of their faces */
#define TASK_CLOCKS		1500
#define SEND_CLOCKS		1200
#define MERGE_CLOCKS		300
#define DRAM_TILE_CLOCKS	7
/* llama.cpp's caches grow by eight steps at a time. */
#define UNUSED_STEPS		4

/* One way to divide the op. */
struct division {
	struct ftt_attention task;
	u32 tasks, splits;
	u32 cores;		/* that have tasks of their own */
	u32 bundles;		/* if each of those keeps steps: the tasks that have the same queries */
	u32 page_bytes[FTT_ATT_CBS], pages[FTT_ATT_CBS];
	u64 clocks;
};

static u32 common_divisor(u32 a, u32 b)
{
	while (b) {
		a %= b;
		swap(a, b);
	}
	return a;
}

/* The bits of the scale times half of log2(e). Below 2^-125, no scale lets a score matter. */
static u32 attention_scale(u32 bits)
{
	u32 exponent = max(bits >> FRACTION_BITS, 2U);
	u32 product = (u64)(bits % HIDDEN_BIT + HIDDEN_BIT) * HALF_LOG2_E >> 31;

	if (product < 2 * HIDDEN_BIT)
		exponent--;
	else
		product /= 2;
	return exponent << FRACTION_BITS | product % HIDDEN_BIT;
}

static u32 sum_rows(const struct ftt_plan *plan, const struct ftt_attention *task)
{
	return (1 + 2 * ftt_tiles(plan->head.tiles.n)) * task->rows;
}

/* Lays out Dst for a task of its heads and queries, and says whether it fits. */
static bool attention_fit_dst(const struct ftt_plan *plan, struct ftt_attention *task)
{
	bool one_row = plan->op->tensor[FTT_ATT_MASK].size[1] <= 1;

	task->quads = DIV_ROUND_UP(task->heads * task->queries, FTT_ATT_QUAD_ROWS);
	task->rows = ALIGN(task->quads * FTT_ATT_QUAD_ROWS, FTT_ATT_BLOCK_ROWS);
	task->mask_period = one_row ? 1 : task->queries;
	task->mask_rows = ALIGN(task->mask_period, FTT_ATT_BLOCK_ROWS);
	task->mask_at = ALIGN(FTT_ATT_DST_SUMS + sum_rows(plan, task), CLEARED_ROWS);
	task->scores_at = task->mask_at + 2 * task->mask_rows;
	if (task->scores_at + 2 * task->rows > FTT_ATT_DST_ROWS)
		return false;
	task->span = min((FTT_ATT_DST_ROWS - task->scores_at) / (2 * task->rows), FTT_ATT_MAX_SPAN);
	return true;
}

/*
 * Shares out L1, and says whether that is enough. Pages are sized for the widest formats, so that
 * the division, and with it the result, does not depend on those.
 */
static bool attention_fit_l1(const struct ftt_plan *plan, struct division *d)
{
	static const u8 first_served[] = { FTT_ATT_CB_KEYS, FTT_ATT_CB_STEPS, FTT_ATT_CB_QUERIES };
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	const u32 wanted[FTT_ATT_CBS] = {
		[FTT_ATT_CB_KEYS] = max(2 * d->task.span, FTT_ATT_MAX_SPAN),
		[FTT_ATT_CB_STEPS] = STEP_PAGES,
		[FTT_ATT_CB_QUERIES] = 2,
	};
	u32 *bytes = d->page_bytes, used = 0;

	bytes[FTT_ATT_CB_QUERIES] = ftt_tiles(tiles->k) * FTT_TILE_BYTES;
	bytes[FTT_ATT_CB_KEYS] = bytes[FTT_ATT_CB_QUERIES] + ftt_tiles(tiles->n) * FTT_TILE_BYTES;
	bytes[FTT_ATT_CB_KEPT] = DST_ROW_BYTES;
	bytes[FTT_ATT_CB_OUT] = sum_rows(plan, &d->task) * DST_ROW_BYTES;
	bytes[FTT_ATT_CB_STEPS] = sizeof(struct ftt_attention_step) +
				  2 * d->task.mask_rows * DST_ROW_BYTES;
	bytes[FTT_ATT_CB_SUMS] = d->splits > 1 ? bytes[FTT_ATT_CB_OUT] : DST_ROW_BYTES;
	for (u32 cb = 0; cb < FTT_ATT_CBS; cb++) {
		d->pages[cb] = cb == FTT_ATT_CB_STEPS ? FTT_ATT_SCOUTED :
			       cb == FTT_ATT_CB_SUMS ? max(d->splits - 1, 1U) : 1;
		used += d->pages[cb] * bytes[cb];
	}
	if (used > plan->shape.cb_bytes)
		return false;
	for (u32 i = 0; i < ARRAY_SIZE(first_served); i++) {
		u32 cb = first_served[i];
		u32 more = min(wanted[cb] - d->pages[cb], (plan->shape.cb_bytes - used) / bytes[cb]);

		d->pages[cb] += more;
		used += more * bytes[cb];
	}
	/* A span's values stay in L1 until its scores are all known. */
	d->task.span = min_t(u32, d->task.span, d->pages[FTT_ATT_CB_KEYS]);
	if (!d->bundles)
		return true;
	bytes[FTT_ATT_CB_KEPT] = bytes[FTT_ATT_CB_KEYS];
	d->task.kept = min((plan->shape.cb_bytes - used) / bytes[FTT_ATT_CB_KEPT],
			   min_t(u32, tiles->kt, FTT_ATT_MAX_KEPT));
	d->pages[FTT_ATT_CB_KEPT] = d->task.kept;
	return d->task.kept;
}

/* The mask is data. All that this assumes of it is that it hides the unused end of a cache. */
static u64 attention_clocks(const struct ftt_plan *plan, const struct division *d)
{
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	const struct ftt_attention *task = &d->task;
	const bool has_mask = plan->op->bytes[FTT_ATT_MASK];
	u32 live = tiles->kt - (has_mask ? min_t(u32, tiles->kt / 2, UNUSED_STEPS) : 0);
	u32 kept = min_t(u32, task->kept, live);
	u32 step_tiles = ftt_tiles(tiles->k) + ftt_tiles(tiles->n);
	u32 rescale = task->quads * (PEAK_CLOCKS + 2 * ftt_tiles(tiles->n) * FACE_CLOCKS);
	u32 step = step_tiles * (max(2 * task->rows, THIN_PRODUCT_CLOCKS) + SCREEN_CLOCKS) +
		   task->quads * SOFTMAX_CLOCKS + rescale / task->span;
	u32 scout = has_mask ? SCOUT_CLOCKS + task->mask_period * MASK_ROW_CLOCKS : 0;
	u32 ends = TASK_CLOCKS + rescale + task->heads * (HEAD_CLOCKS + 2 * step_tiles * PIECE_CLOCKS);
	u64 steps_read = (u64)d->tasks * (live - kept) + d->cores * kept;
	u64 reading = steps_read * step_tiles * DRAM_TILE_CLOCKS, computing;

	computing = (u64)DIV_ROUND_UP(d->tasks, d->cores) *
		    (ends + max(DIV_ROUND_UP(live, d->splits) * step,
				DIV_ROUND_UP(tiles->kt, d->splits) * scout));
	/* The two do not overlap fully. */
	return max(reading, computing) + min(reading, computing) / 4 +
	       (d->splits > 1 ? SEND_CLOCKS + (d->splits - 1) * (MERGE_CLOCKS + 2 * rescale) : 0);
}

static void attention_consider(const struct ftt_plan *plan, struct division trial,
			       struct division *best)
{
	if (!attention_fit_l1(plan, &trial))
		return;
	trial.clocks = attention_clocks(plan, &trial);
	if (trial.clocks < best->clocks)
		*best = trial;
}

/* Tries a shape of task. Few tasks may be split, and many may keep their steps. */
static void attention_try(const struct ftt_plan *plan, struct ftt_attention task,
			  struct division *best)
{
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	u32 bundles = plan->work[2] / task.group * plan->work[3] * DIV_ROUND_UP(task.group, task.heads);
	u64 tasks = (u64)bundles * DIV_ROUND_UP(tiles->m, task.queries);
	u32 cores = ftt_plan_cores(plan), most_splits = min_t(u32, tiles->kt, MAX_SPLITS);
	struct division trial;

	/* The extent of the result is limited, so tasks of four rows are never too many. */
	if (tasks > DRM_FTT_MAX_SPAN / 2 || !attention_fit_dst(plan, &task))
		return;
	trial = (struct division){ .task = task, .tasks = tasks, .cores = min_t(u32, tasks, cores) };
	for (trial.splits = 1; trial.splits <= min(cores / trial.cores, most_splits); trial.splits++)
		attention_consider(plan, trial, best);
	trial.splits = 1;
	trial.bundles = bundles;
	/* Fewer cores read less. */
	for (trial.cores -= trial.cores % bundles; trial.cores >= max(bundles, cores / 4);
	     trial.cores = trial.cores / bundles * 3 / 4 * bundles)
		if (trial.cores < trial.tasks)
			attention_consider(plan, trial, best);
}

/* A head has one, two or whole quads of queries, so that each quad of rows has a quad of mask. */
static void attention_divide(const struct ftt_plan *plan, struct division *best)
{
	struct ftt_attention task = { .scale = attention_scale(plan->op->params[0]) };

	task.group = plan->work[2];
	for (u32 i = FTT_ATT_K; i < plan->head.nr_streams; i++)
		task.group = common_divisor(task.group, plan->walk[i].batch[0].repeats);
	for (task.queries = 1; task.queries <= FTT_TILE_DIM;
	     task.queries += min_t(u32, task.queries, FTT_ATT_QUAD_ROWS)) {
		u32 most = min_t(u32, task.group, FTT_TILE_DIM / task.queries);

		for (task.heads = 1; task.heads <= most; task.heads++)
			attention_try(plan, task, best);
		if (task.queries >= plan->head.tiles.m)
			break;
	}
}

static void attention_plan(struct ftt_plan *plan)
{
	static const u8 cbs[] = {
		FTT_ATT_CB_OUT, FTT_ATT_CB_QUERIES, FTT_ATT_CB_KEYS, FTT_ATT_CB_KEYS, FTT_ATT_CB_STEPS,
	};
	struct ftt_tile_plan *tiles = &plan->head.tiles;
	struct ftt_op *op = plan->op;
	struct division best = { .clocks = ~0ULL };

	ftt_plan_work(plan, FTT_ATT_OUT);
	tiles->k = op->tensor[FTT_ATT_K].size[0];
	tiles->kt = ftt_tiles(op->tensor[FTT_ATT_K].size[1]);
	/* Only keys and values move as whole tiles, and only if those have no padding columns. */
	for (u32 i = 0; i < ARRAY_SIZE(cbs) && op->bytes[i]; i++) {
		const struct drm_ftt_tensor *tensor = &op->tensor[i];
		bool whole = cbs[i] == FTT_ATT_CB_KEYS && !(tensor->size[0] % FTT_TILE_DIM);

		ftt_plan_stream(plan, i, cbs[i], FTT_NO_MOVER,
				!whole && tensor->layout == DRM_FTT_LAYOUT_TILES ? FTT_WALK_INDEXED : 0);
	}

	attention_divide(plan, &best);
	memcpy(plan->head.words, &best.task, sizeof(best.task));
	tiles->matrix_mt = DIV_ROUND_UP(tiles->m, best.task.queries);
	tiles->mt = best.tasks;
	tiles->nt = best.splits;
	tiles->panel = best.bundles ?: 1;
	tiles->parts_m = best.cores;
	tiles->parts_n = best.splits;
	for (u32 i = FTT_ATT_K; i <= FTT_ATT_V; i++)
		plan->own_tiles[i] = (u64)DIV_ROUND_UP(best.tasks, tiles->parts_m) *
				     DIV_ROUND_UP(tiles->kt, best.splits) *
				     ftt_tiles(op->tensor[i].size[0]);
	plan->nr_cbs = FTT_ATT_CBS;
	for (u32 cb = 0; cb < FTT_ATT_CBS; cb++)
		plan->cbs[cb] = (struct drm_ftt_cb){ best.page_bytes[cb], best.pages[cb] };
}

/* Checks an operand of @columns and @rows that may have fewer matrices than the result. */
static int attention_check_shared(const struct ftt_op *op, u32 operand, u32 columns, u32 rows,
				  struct ftt_reason *why)
{
	const u32 *out = op->tensor[FTT_ATT_OUT].size, *has = op->tensor[operand].size;

	if (out[2] % has[2] || out[3] % has[3])
		return ftt_refuse(why, -EINVAL,
				  "%s has %u x %u matrices, and ATTENTION needs divisors of %u x %u",
				  op->def->operand[operand].name, has[2], has[3], out[2], out[3]);
	return ftt_check_shape(op, operand, FTT_SIZES(columns, rows, has[2], has[3]), why);
}

static int attention_check(const struct ftt_op *op, struct ftt_reason *why)
{
	const u32 *out = op->tensor[FTT_ATT_OUT].size, *k = op->tensor[FTT_ATT_K].size;
	u32 mask_rows = op->tensor[FTT_ATT_MASK].size[1];
	int err;

	err = ftt_check_shape(op, FTT_ATT_Q, FTT_SIZES(k[0], out[1], out[2], out[3]), why) ?:
	      attention_check_shared(op, FTT_ATT_K, k[0], k[1], why) ?:
	      attention_check_shared(op, FTT_ATT_V, out[0], k[1], why);
	if (!err && mask_rows)
		err = attention_check_shared(op, FTT_ATT_MASK, k[1], mask_rows > 1 ? out[1] : 1, why);
	if (err)
		return err;
	if (max(k[0], out[0]) > DRM_FTT_MAX_HEAD)
		return ftt_refuse(why, -E2BIG, "a head of ATTENTION has %u columns; the limit is %u",
				  max(k[0], out[0]), DRM_FTT_MAX_HEAD);
	if (!op->params[0] || op->params[0] > MAX_SCALE)
		return ftt_refuse(why, -EINVAL,
				  "the scale of ATTENTION, %#x, is not a positive float of at most %u",
				  op->params[0], 1U << MAX_SCALE_POWER);
	return 0;
}

const struct ftt_op_def ftt_op_attention = {
	.operand = {
		{ "out", FTT_FORMAT(BF16) | FTT_FORMAT(F32), FTT_WRITTEN },
		{ "q", FTT_FORMAT(BF16) },
		{ "k", FTT_FORMAT(BF16), FTT_ALL_ROWS },
		{ "v", FTT_FORMAT(BF16), FTT_ALL_ROWS },
		{ "mask", FTT_FLOATS, FTT_OPTIONAL },
	},
	.nr_params = 1,
	.has_runs = true,
	.cut = { .clocks = 500 },
	.check = attention_check,
	.plan = attention_plan,
};
