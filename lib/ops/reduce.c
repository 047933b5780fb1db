// SPDX-License-Identifier: GPL-2.0-only
/* REDUCE and SOFTMAX. */
#include "sweep.h"

#define MASK		FTT_B
/* Beyond this power of two, either way, a factor of SOFTMAX's would underflow. */
#define SCALE_RANGE	100

static int reduce_check(const struct ftt_op *op, struct ftt_reason *why)
{
	const u32 *size = op->tensor[FTT_A].size;

	if (op->params[0] > DRM_FTT_REDUCE_MAX)
		return ftt_refuse(why, -EOPNOTSUPP, "REDUCE has no reduction %u", op->params[0]);
	return ftt_check_shape(op, FTT_OUT, FTT_SIZES(1, size[1], size[2], size[3]), why);
}

static void reduce_plan(struct ftt_plan *plan)
{
	u32 reduction = plan->op->params[0];

	ftt_plan_sweep(plan, 1, 0);
	if (reduction != DRM_FTT_REDUCE_MEAN)
		plan->head.words[FTT_SWEEP_RECIPROCAL] =
			reduction == DRM_FTT_REDUCE_SUM ? FTT_FLOAT_POWER(0) : 0;
}

const struct ftt_op_def ftt_op_reduce = {
	.operand = {
		{ "out", FTT_FLOATS, FTT_WRITTEN },
		{ "a", FTT_FLOATS },
	},
	.nr_params = 1,
	.cut = { .clocks = 900 },
	.check = reduce_check,
	.plan = reduce_plan,
};

static int softmax_check(const struct ftt_op *op, struct ftt_reason *why)
{
	const u32 *size = op->tensor[FTT_OUT].size;

	if (op->params[0] < FTT_FLOAT_POWER(-SCALE_RANGE) ||
	    op->params[0] > FTT_FLOAT_POWER(SCALE_RANGE))
		return ftt_refuse(why, -EINVAL,
				  "the scale %#x of SOFTMAX is not from 2^-%u to 2^%u",
				  op->params[0], SCALE_RANGE, SCALE_RANGE);
	return ftt_check_shape(op, FTT_A, size, why) ?:
	       ftt_check_shared(op, MASK, size[0], op->tensor[MASK].size[1] == 1 ? 1 : size[1],
				why);
}

/* Neither the input's factor nor the mask's exceeds a quarter, so no distance overflows. */
static void softmax_plan(struct ftt_plan *plan)
{
	const u32 unit = 1 << FTT_FLOAT_FRACTION_BITS, scale = plan->op->params[0];
	const int exponent = (int)(scale / unit) - FTT_FLOAT_BIAS, power = min(exponent, 0) - 2;
	u32 rows = plan->op->tensor[MASK].size[1], *words = plan->head.words;

	ftt_plan_sweep(plan, 3,
		       (rows ? FTT_SWEEP_B_IS_MASK : 0) | (rows == 1 ? FTT_SWEEP_B_IS_ROW : 0));
	words[FTT_SWEEP_A_FACTOR] = FTT_FLOAT_POWER(power);
	words[FTT_SWEEP_MASK_FACTOR] = ftt_float_reciprocal(unit + scale % unit) +
				       (FTT_FLOAT_FRACTION_BITS + power - exponent) * unit;
	words[FTT_SWEEP_REST] = scale - power * unit;
}

const struct ftt_op_def ftt_op_softmax = {
	.operand = {
		{ "out", FTT_FLOATS, FTT_WRITTEN },
		{ "a", FTT_FLOATS },
		{ "mask", FTT_FLOATS, FTT_OPTIONAL },
	},
	.nr_params = 1,
	.cut = { .clocks = 1500 },
	.check = softmax_check,
	.plan = softmax_plan,
};
