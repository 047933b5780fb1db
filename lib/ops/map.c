// SPDX-License-Identifier: GPL-2.0-only
/* The element-wise ops: ADD, SUB, MUL, DIV, UNARY and GATED. */
#include <foundry_tt/map.h>

#include "../plan.h"

#define FEW_TILES	4

_Static_assert(FTT_FUNCTIONS == DRM_FTT_FUNCTION_RSQRT + 1, "the kernel has every function");

/**
 * ftt_check_map() - Check that each input of an op has the shape of its result, or broadcasts to it.
 * @op: The op.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_check_map(const struct ftt_op *op, struct ftt_reason *why)
{
	const u32 *size = op->tensor[FTT_OUT].size;

	for (u32 i = FTT_A; i < FTT_OPERANDS && op->bytes[i]; i++) {
		const struct ftt_operand_def *def = &op->def->operand[i];
		const u32 *has = op->tensor[i].size;
		bool broadcasts = def->use & FTT_BROADCAST;

		for (u32 dim = 0; dim < DRM_FTT_DIMS; dim++)
			if (has[dim] != size[dim] && !(broadcasts && has[dim] == 1))
				return ftt_refuse(why, -EINVAL,
						  "%s has sizes %u, %u, %u, %u, and %s needs %u, %u, %u, %u%s",
						  def->name, has[0], has[1], has[2], has[3], op->name,
						  size[0], size[1], size[2], size[3],
						  broadcasts ? ", or 1 for any" : "");
	}
	return 0;
}

/* An input of one row or column has its first tiles read again, and the kernel spreads those. */
static void map_plan_input(struct ftt_plan *plan, u32 input, u32 mover)
{
	const u32 *size = plan->op->tensor[FTT_A + input].size;
	struct ftt_walk *walk = ftt_plan_part(plan, FTT_A + input, FTT_CB_A + input, mover, 0);
	u32 spreads = 0;

	if (size[0] != plan->work[0]) {
		walk->flags &= ~FTT_WALK_BY_COLUMN;
		walk->loop[0].columns = 0;
		spreads |= FTT_SPREAD_COLUMN;
	}
	if (size[1] != plan->work[1]) {
		walk->flags &= ~FTT_WALK_BY_ROW;
		spreads |= FTT_SPREAD_ROW;
	}
	plan->head.words[FTT_MAP_SPREADS] |= spreads << input * FTT_SPREAD_BITS;
}

static void map_plan(struct ftt_plan *plan)
{
	bool two_inputs = plan->op->bytes[FTT_B], split;

	memcpy(plan->head.words, plan->op->params, FTT_MAP_SPREADS * sizeof(u32));
	plan->head.brief = true;
	ftt_plan_work(plan, FTT_OUT);
	ftt_plan_spread(plan);
	/* A short op starts sooner with a mover for each input. DRAM prefers a NoC each way. */
	split = two_inputs && plan->head.tiles.per_m * plan->head.tiles.per_n <= FEW_TILES;
	map_plan_input(plan, 0, FTT_BRISC);
	if (two_inputs)
		map_plan_input(plan, 1, split ? FTT_NCRISC : FTT_BRISC);
	ftt_plan_part(plan, FTT_OUT, FTT_CB_OUT, FTT_NCRISC, 0);
}

static int function_check(const struct ftt_op *op, struct ftt_reason *why)
{
	u32 function = op->params[FTT_MAP_FUNCTION];

	if (function >= FTT_FUNCTIONS)
		return ftt_refuse(why, -EOPNOTSUPP, "%s has no function %u", op->name, function);
	if (function != DRM_FTT_FUNCTION_SCALE &&
	    (op->params[FTT_MAP_FACTOR] || op->params[FTT_MAP_OFFSET]))
		return ftt_refuse(why, -EOPNOTSUPP,
				  "function %u of %s has no parameters, so they must be zero",
				  function, op->name);
	return ftt_check_map(op, why);
}

#define MAP_RESULT		{ "out", FTT_FLOATS, FTT_WRITTEN }
#define MAP_INPUT(name)		{ name, FTT_FLOATS, FTT_IN_PLACE | FTT_BROADCAST }
#define MAP_BINARY {								\
	.operand = { MAP_RESULT, MAP_INPUT("a"), MAP_INPUT("b") },		\
	.cut = { .clocks = 900, .columns = true },				\
	.check = ftt_check_map,							\
	.plan = map_plan,							\
}

const struct ftt_op_def ftt_op_add = MAP_BINARY;
const struct ftt_op_def ftt_op_sub = MAP_BINARY;
const struct ftt_op_def ftt_op_mul = MAP_BINARY;
const struct ftt_op_def ftt_op_div = MAP_BINARY;

const struct ftt_op_def ftt_op_unary = {
	.operand = { MAP_RESULT, MAP_INPUT("a") },
	.nr_params = FTT_MAP_SPREADS,
	.cut = { .clocks = 3000, .columns = true },
	.check = function_check,
	.plan = map_plan,
};

const struct ftt_op_def ftt_op_gated = {
	.operand = { MAP_RESULT, MAP_INPUT("gate"), MAP_INPUT("up") },
	.nr_params = FTT_MAP_SPREADS,
	.cut = { .clocks = 1600, .columns = true },
	.check = function_check,
	.plan = map_plan,
};
