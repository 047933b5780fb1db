// SPDX-License-Identifier: GPL-2.0-only
/* RMS_NORM: each core reads the whole of its rows for their statistics, and scales its part. */
#include "../plan.h"

#define FLOAT_INFINITY	0x7f800000

/* The bits of the float nearest to 1 / n. */
static u32 float_reciprocal(u32 n)
{
	u32 exponent = 0;

	while (1U << exponent < n)
		exponent++;
	/* The quotient lies in [2^23, 2^24), so its top bit adds one to the exponent. */
	return ((126 - exponent) << 23) + (u32)div_u64((1ULL << (23 + exponent)) + n / 2, n);
}

static int rms_norm_check(const struct ftt_op *op, struct ftt_reason *why)
{
	const u32 *size = op->tensor[FTT_OUT].size;

	if (op->params[0] >= FLOAT_INFINITY)
		return ftt_refuse(why, -EINVAL, "epsilon %#x is negative or not finite", op->params[0]);
	return ftt_check_shape(op, FTT_A, size, why) ?:
	       ftt_check_shape(op, FTT_B, FTT_SIZES(size[0], 1, 1, 1), why);
}

static void rms_norm_plan(struct ftt_plan *plan)
{
	struct ftt_tile_plan *tiles = &plan->head.tiles;
	u32 cores = ftt_plan_cores(plan);
	struct ftt_walk *walk;

	ftt_plan_work(plan, FTT_OUT);
	/* Cores that share a row each read all of it, so few do. */
	ftt_divide(tiles, cores,
		   min(cores / min(cores, tiles->mt), DIV_ROUND_UP(tiles->nt, FTT_DST_TILES)));
	plan->head.words[0] = plan->op->params[0];
	plan->head.words[1] = float_reciprocal(plan->op->tensor[FTT_OUT].size[0]);

	walk = ftt_plan_stream(plan, FTT_A, FTT_CB_C, FTT_BRISC,
			       FTT_WALK_BY_ROW | FTT_WALK_PAD_COLUMNS);
	ftt_walk_loop(walk, tiles->nt, 0, 1);
	ftt_plan_part(plan, FTT_A, FTT_CB_A, FTT_NCRISC, 0);
	walk = ftt_plan_stream(plan, FTT_B, FTT_CB_B, FTT_NCRISC, FTT_WALK_BY_COLUMN);
	ftt_walk_loop(walk, FTT_COUNT_COLUMNS, 0, tiles->parts_n);
	ftt_plan_part(plan, FTT_OUT, FTT_CB_OUT, FTT_BRISC, 0);
}

const struct ftt_op_def ftt_op_rms_norm = {
	.operand = {
		{ "out", FTT_FLOATS, FTT_WRITTEN },
		{ "a", FTT_FLOATS },
		{ "b", FTT_FLOATS },
	},
	.nr_params = 1,
	.check = rms_norm_check,
	.plan = rms_norm_plan,
};
