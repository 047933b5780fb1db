// SPDX-License-Identifier: GPL-2.0-only
/* Plans the ops that sweep along rows: how many cores share a row, and what stays in their L1. */
#include "sweep.h"

#define THIRD		(FTT_B + 1)
#define OUT_TILES	4
#define LEAST_PAGES	(2U * FTT_STREAM_TILES)
/* Whole rows are read ahead, and in larger batches some cores would wait for all of others'. */
#define BATCH_BYTES	4096
/* The vector unit works on this many rows at once. */
#define GROUP_ROWS	4
/* With more cores than this to a folded row, it is faster to give each two groups of rows. */
#define FEW_SHARERS	16

/* Roughly, in clocks: a tile through all its passes, and pooling, in all and for each core. */
#define THIN_TILE_COST	450
#define TILE_COST	1700
#define POOL_COST	600
#define SHARER_COST	40
/* What DRAM delivers in a clock. */
#define DRAM_BYTES	330

/**
 * ftt_float_reciprocal() - Divide without floating point.
 * @n: From 1 to 2^24.
 *
 * Return: The bits of the float nearest to 1 / @n.
 */
u32 ftt_float_reciprocal(u32 n)
{
	int exponent = 0;

	while (1U << exponent < n)
		exponent++;
	/* The quotient lies in [2^23, 2^24), so its top bit adds one to the exponent. */
	return FTT_FLOAT_POWER(-1 - exponent) +
	       (u32)div_u64((1ULL << (FTT_FLOAT_FRACTION_BITS + exponent)) + n / 2, n);
}

/**
 * ftt_check_shared() - Check the sizes of an input that may have fewer matrices than the result.
 * @op: The op.
 * @operand: Which. It may be absent.
 * @columns: How many it must have.
 * @rows: Likewise.
 * @why: The reason for a refusal.
 *
 * Return: As ftt_check_shape().
 */
int ftt_check_shared(const struct ftt_op *op, u32 operand, u32 columns, u32 rows,
		     struct ftt_reason *why)
{
	const u32 *has = op->tensor[operand].size, *all = op->tensor[FTT_OUT].size;

	if (!op->bytes[operand])
		return 0;
	if (all[2] % has[2] || all[3] % has[3])
		return ftt_refuse(why, -EINVAL,
				  "%s has %u x %u matrices, and %s needs numbers that divide %u x %u",
				  op->def->operand[operand].name, has[2], has[3], op->name, all[2],
				  all[3]);
	return ftt_check_shape(op, operand, FTT_SIZES(columns, rows, has[2], has[3]), why);
}

/*
 * A single row can be folded, so that a core's tiles become the rows of one. That needs whole tiles
 * that fill every group of rows, and a core for each such part.
 */
static bool sweep_fold(struct ftt_plan *plan)
{
	struct ftt_tile_plan *tiles = &plan->head.tiles;
	u32 sharers = min_t(u32, ftt_plan_cores(plan) / tiles->mt, FTT_MOST_SHARERS);
	u32 rows = FTT_THIN_ROWS;

	if (tiles->m > 1)
		return false;
	if (tiles->nt % rows || tiles->nt / GROUP_ROWS <= min_t(u32, sharers, FEW_SHARERS))
		rows = GROUP_ROWS;
	if (tiles->n % (rows * FTT_TILE_DIM) || tiles->nt / rows > sharers)
		return false;
	tiles->nt /= rows;
	tiles->thin_rows = rows;
	ftt_divide(tiles, tiles->mt, tiles->nt);
	return true;
}

/*
 * More cores to a row have fewer tiles each, but more to tell one another. They also go through
 * more rows each, and only the first of those is read while there is nothing else to do.
 */
static void sweep_divide(struct ftt_plan *plan)
{
	struct ftt_tile_plan trial = plan->head.tiles;
	u32 cores = ftt_plan_cores(plan), tile_cost = trial.thin_rows ? THIN_TILE_COST : TILE_COST;
	u32 most = min_t(u32, min(cores, trial.nt), FTT_MOST_SHARERS);
	u32 read_cost = trial.thin_rows ? 0 :
			ftt_tile_bytes(plan->op->tensor[FTT_A].format) / DRAM_BYTES;
	u64 best = ~0ULL;

	for (u32 sharers = 1; sharers <= most; sharers++) {
		u64 cost = sharers > 1 ? POOL_COST + sharers * SHARER_COST : 0;

		ftt_divide(&trial, cores / sharers, sharers);
		cost = (cost + (trial.per_n + 1) * tile_cost) * trial.per_m +
		       trial.parts_m * trial.nt * read_cost;
		if (cost < best) {
			best = cost;
			plan->head.tiles = trial;
		}
	}
}

/* Gives each input the same number of pages, enough for two parts if they fit, and returns it. */
static u32 sweep_size_cbs(struct ftt_plan *plan)
{
	static const u8 cbs[] = { [FTT_A] = FTT_CB_A, [FTT_B] = FTT_CB_B, [THIRD] = FTT_CB_C };
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	u32 mailbox = 2 * tiles->parts_n * FTT_MESSAGE_BYTES, round_bytes = 0, pages;
	u32 room = plan->shape.cb_bytes - mailbox - FTT_OP_CBS * FTT_UNUSED_CB_BYTES -
		   OUT_TILES * ftt_tile_bytes(plan->op->tensor[FTT_OUT].format);

	for (u32 i = FTT_A; i <= THIRD; i++)
		if (plan->op->bytes[i])
			round_bytes += ftt_tile_bytes(plan->op->tensor[i].format);
	pages = min(room / round_bytes, max(2 * tiles->per_n, LEAST_PAGES));
	for (u32 i = FTT_A; i <= THIRD; i++)
		if (plan->op->bytes[i])
			plan->cbs[cbs[i]].pages = pages;
	plan->cbs[FTT_CB_OUT].pages = OUT_TILES;
	if (tiles->parts_n > 1) {
		plan->cbs[FTT_CB_MAILBOX] = (struct drm_ftt_cb){ mailbox, 1 };
		plan->nr_cbs = FTT_CB_MAILBOX + 1;
	}
	return pages;
}

/* Brings this core's part of an input @laps times for each row of tiles. */
static void sweep_stream(struct ftt_plan *plan, u32 operand, u32 cb, u32 mover, u32 laps)
{
	u32 flags = FTT_WALK_BY_COLUMN |
		    (plan->op->tensor[operand].size[1] > 1 ? FTT_WALK_BY_ROW : 0);
	struct ftt_walk *walk = ftt_plan_stream(plan, operand, cb, mover, flags);

	ftt_walk_loop(walk, FTT_COUNT_COLUMNS, 0, plan->head.tiles.parts_n);
	ftt_walk_loop(walk, laps, 0, 0);
	if (!plan->head.tiles.thin_rows)
		walk->at_once = BATCH_BYTES / plan->cbs[cb].page_bytes;
}

/**
 * ftt_plan_sweep() - Plan an op for kernels/ops/sweep.h.
 * @plan: The plan. Its op has a result, an input with the rows, and up to two that are optional.
 * @passes: How often the kernel goes through each row, the pass that writes included. With only
 *	one, the result is a single column.
 * @flags: FTT_SWEEP_B_IS_MASK, FTT_SWEEP_B_IS_ROW, both or neither.
 */
void ftt_plan_sweep(struct ftt_plan *plan, u32 passes, u32 flags)
{
	const struct ftt_op *op = plan->op;
	u32 laps = passes;

	ftt_plan_work(plan, FTT_A);
	plan->head.folded = passes > 1 && sweep_fold(plan);
	if (plan->head.folded)
		flags &= ~FTT_SWEEP_B_IS_ROW;
	else
		sweep_divide(plan);
	if (sweep_size_cbs(plan) >= plan->head.tiles.per_n && passes > 1) {
		flags |= plan->head.tiles.per_n > 1 ? FTT_SWEEP_KEEPS : FTT_SWEEP_ONE_TILE;
		laps = 1;
	}
	sweep_stream(plan, FTT_A, FTT_CB_A, FTT_BRISC, laps);
	if (op->bytes[FTT_B]) {
		flags |= FTT_SWEEP_HAS_B;
		sweep_stream(plan, FTT_B, FTT_CB_B, FTT_NCRISC,
			     flags & FTT_SWEEP_B_IS_MASK ? laps : 1);
	}
	if (op->bytes[THIRD]) {
		flags |= FTT_SWEEP_HAS_C;
		sweep_stream(plan, THIRD, FTT_CB_C, FTT_NCRISC, 1);
	}
	/* Of the cores that share a single column, all but the first find it past the edge. */
	if (passes > 1)
		ftt_plan_part(plan, FTT_OUT, FTT_CB_OUT, FTT_NCRISC, 0);
	else
		ftt_plan_stream(plan, FTT_OUT, FTT_CB_OUT, FTT_NCRISC,
				FTT_WALK_BY_ROW | FTT_WALK_BY_COLUMN);
	plan->head.words[FTT_SWEEP_RECIPROCAL] = ftt_float_reciprocal(plan->head.tiles.n);
	plan->head.words[FTT_SWEEP_FLAGS] = flags;
}
