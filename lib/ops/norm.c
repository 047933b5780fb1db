// SPDX-License-Identifier: GPL-2.0-only
/* RMS_NORM and LAYER_NORM. */
#include "sweep.h"

enum { WEIGHT = FTT_B, BIAS };

static int norm_check(const struct ftt_op *op, struct ftt_reason *why)
{
	const u32 *size = op->tensor[FTT_OUT].size;

	if (op->params[0] >= FTT_FLOAT_INFINITY)
		return ftt_refuse(why, -EINVAL, "epsilon %#x of %s is negative or not finite",
				  op->params[0], op->name);
	return ftt_check_shape(op, FTT_A, size, why) ?:
	       ftt_check_shared(op, WEIGHT, size[0], 1, why) ?:
	       ftt_check_shared(op, BIAS, size[0], 1, why);
}

static void norm_plan(struct ftt_plan *plan, u32 passes)
{
	u32 epsilon = plan->op->params[0];

	ftt_plan_sweep(plan, passes, FTT_SWEEP_B_IS_ROW);
	plan->head.words[FTT_SWEEP_PARAMETER] = epsilon < FTT_FLOAT_SMALLEST ? 0 : epsilon;
}

static void rms_norm_plan(struct ftt_plan *plan)
{
	norm_plan(plan, plan->op->params[0] < FTT_LEAST_PLAIN_EPSILON ? 3 : 2);
}

const struct ftt_op_def ftt_op_rms_norm = {
	.operand = {
		{ "out", FTT_FLOATS, FTT_WRITTEN },
		{ "a", FTT_FLOATS },
		/* The short form has the weight in its field of that name. */
		{ "b", FTT_FLOATS, FTT_OPTIONAL },
		{ "bias", FTT_FLOATS, FTT_OPTIONAL },
	},
	.nr_params = 1,
	.cut = { .clocks = 900 },
	.check = norm_check,
	.plan = rms_norm_plan,
};

static void layer_norm_plan(struct ftt_plan *plan)
{
	norm_plan(plan, 4);
}

const struct ftt_op_def ftt_op_layer_norm = {
	.operand = {
		{ "out", FTT_FLOATS, FTT_WRITTEN },
		{ "a", FTT_FLOATS },
		{ "weight", FTT_FLOATS, FTT_OPTIONAL },
		{ "bias", FTT_FLOATS, FTT_OPTIONAL },
	},
	.nr_params = 1,
	.cut = { .clocks = 900 },
	.check = norm_check,
	.plan = layer_norm_plan,
};
