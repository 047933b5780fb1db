// SPDX-License-Identifier: GPL-2.0-only
/*
 * CONVERT, GATHER and SCATTER. The movers see to layouts, strides and indices. The TRISCs run
 * only if the format changes; otherwise one mover writes the very pages that the other has read.
 */
#include "../plan.h"

#define INTEGERS	(FTT_FORMAT(I32) | FTT_FORMAT(I64))
#define ANY_FORMAT	(FTT_FLOATS | INTEGERS | FTT_BLOCK_FLOATS)

#define INDICES		2
#define CONVERT_CLOCKS	1500

static bool is_transposed_block(const struct drm_ftt_tensor *tensor)
{
	return ftt_is_block_float(tensor) && tensor->layout == DRM_FTT_LAYOUT_TRANSPOSED_TILES;
}

static int convert_check_formats(const struct ftt_op *op, struct ftt_reason *why)
{
	u32 to = op->tensor[FTT_OUT].format, from = op->tensor[FTT_A].format;

	if (to != from && ((BIT(to) | BIT(from)) & INTEGERS))
		return ftt_refuse(why, -EOPNOTSUPP, "%s cannot turn %s into %s", op->name,
				  ftt_format_name(from), ftt_format_name(to));
	return 0;
}

static int convert_check(const struct ftt_op *op, struct ftt_reason *why)
{
	const struct drm_ftt_tensor *out = &op->tensor[FTT_OUT], *a = &op->tensor[FTT_A];
	int err = ftt_check_map(op, why) ?: convert_check_formats(op, why);

	if (!err && ftt_is_block_float(out) && ftt_is_block_float(a) && out->layout != a->layout)
		return ftt_refuse(why, -EOPNOTSUPP,
				  "CONVERT cannot transpose from one block float into another");
	return err;
}

/* Views a tensor's transpose. */
static void convert_transpose(struct drm_ftt_tensor *tensor)
{
	swap(tensor->size[0], tensor->size[1]);
	swap(tensor->stride[0], tensor->stride[1]);
	if (tensor->layout == DRM_FTT_LAYOUT_TILES)
		tensor->layout = DRM_FTT_LAYOUT_TRANSPOSED_TILES;
	else if (tensor->layout == DRM_FTT_LAYOUT_TRANSPOSED_TILES)
		tensor->layout = DRM_FTT_LAYOUT_TILES;
}

static void convert_plan_streams(struct ftt_plan *plan, u32 out_flags, u32 in_flags)
{
	const struct drm_ftt_tensor *out = &plan->op->tensor[FTT_OUT], *a = &plan->op->tensor[FTT_A];

	plan->head.kernel = FTT_KERNEL_CONVERT;
	plan->head.brief = true;
	plan->movers_only = out->format == a->format;
	/* Padding would share exponents with real elements. */
	if (ftt_is_block_float(out) && !ftt_is_block_float(a))
		in_flags |= FTT_WALK_PAD_COLUMNS | FTT_WALK_PAD_ROWS;
	ftt_plan_part(plan, FTT_A, FTT_CB_A, FTT_BRISC, in_flags);
	ftt_plan_part(plan, FTT_OUT, plan->movers_only ? FTT_CB_A : FTT_CB_OUT, FTT_NCRISC, out_flags);
}

static void convert_plan(struct ftt_plan *plan)
{
	struct drm_ftt_tensor *out = &plan->op->tensor[FTT_OUT], *a = &plan->op->tensor[FTT_A];

	/* Block float can only be moved in whole tiles, so the other tensor takes the transpose. */
	if (is_transposed_block(out) || is_transposed_block(a)) {
		convert_transpose(out);
		convert_transpose(a);
	}
	ftt_plan_work(plan, FTT_OUT);
	if (plan->op->has_runs) {
		convert_plan_streams(plan, 0, 0);
		ftt_plan_strips(plan, ftt_plan_cores(plan));
		return;
	}
	ftt_plan_spread(plan);
	convert_plan_streams(plan, 0, 0);
}

const struct ftt_op_def ftt_op_convert = {
	.operand = {
		{ "out", ANY_FORMAT, FTT_WRITTEN | FTT_TRANSPOSES },
		{ "a", ANY_FORMAT, FTT_TRANSPOSES },
	},
	.cut = { .clocks = CONVERT_CLOCKS, .columns = true },
	.check = convert_check,
	.plan = convert_plan,
};

/* @rows is the operand that has a row for each index, and @table the other. */
static int indexed_check(const struct ftt_op *op, u32 rows, u32 table, struct ftt_reason *why)
{
	const u32 *size = op->tensor[rows].size;

	return ftt_check_shape(op, table,
			       FTT_SIZES(size[0], op->tensor[table].size[1], size[2], size[3]), why) ?:
	       ftt_check_shape(op, INDICES, FTT_SIZES(size[1], size[2], size[3], 1), why) ?:
	       convert_check_formats(op, why);
}

static int gather_check(const struct ftt_op *op, struct ftt_reason *why)
{
	return indexed_check(op, FTT_OUT, FTT_A, why);
}

static void gather_plan(struct ftt_plan *plan)
{
	ftt_plan_work(plan, FTT_OUT);
	convert_plan_streams(plan, 0, FTT_WALK_INDEXED);
	ftt_plan_strips(plan, ftt_plan_cores(plan));
	ftt_plan_indices(plan, INDICES);
}

const struct ftt_op_def ftt_op_gather = {
	.operand = {
		{ "out", ANY_FORMAT, FTT_WRITTEN },
		{ "table", FTT_FLOATS | INTEGERS, FTT_BROADCAST | FTT_ALL_ROWS },
		{ "indices", INTEGERS, FTT_INDICES | FTT_BROADCAST },
	},
	.cut = { .clocks = CONVERT_CLOCKS, .columns = true },
	.check = gather_check,
	.plan = gather_plan,
};

static int scatter_check(const struct ftt_op *op, struct ftt_reason *why)
{
	if (op->params[0] > DRM_FTT_ORDER_ANY)
		return ftt_refuse(why, -EOPNOTSUPP, "SCATTER has no order %u", op->params[0]);
	return indexed_check(op, FTT_A, FTT_OUT, why);
}

static void scatter_plan(struct ftt_plan *plan)
{
	ftt_plan_work(plan, FTT_A);
	convert_plan_streams(plan, FTT_WALK_INDEXED, 0);
	/* If one core writes all the rows of a column, in order, the last at an index stays. */
	ftt_plan_strips(plan, plan->op->params[0] == DRM_FTT_ORDER_ANY ? ftt_plan_cores(plan) : 1);
	ftt_plan_indices(plan, INDICES);
}

const struct ftt_op_def ftt_op_scatter = {
	.operand = {
		{ "table", FTT_FLOATS | INTEGERS, FTT_WRITTEN | FTT_ALL_ROWS },
		{ "a", ANY_FORMAT },
		{ "indices", INTEGERS, FTT_INDICES | FTT_BROADCAST },
	},
	.nr_params = 1,
	.cut = { .clocks = CONVERT_CLOCKS, .columns = true, .work = FTT_A },
	.check = scatter_check,
	.plan = scatter_plan,
};
