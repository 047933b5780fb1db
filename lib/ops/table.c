// SPDX-License-Identifier: GPL-2.0-only
/* The table of ops, made from ops.def. A type that has no row is refused. */
#include "../op.h"

/* NOP and RUN have no operands to check here and no plan. */
static const struct ftt_op_def unplanned;

static const struct row {
	const char *name;
	const struct ftt_op_def *def;
	u8 kernel;
} table[] = {
	[DRM_FTT_OP_NOP] = { "NOP", &unplanned },
	[DRM_FTT_OP_RUN] = { "RUN", &unplanned },
#define FTT_OP(TYPE, name, KERNEL) \
	[DRM_FTT_OP_##TYPE] = { #TYPE, &ftt_op_##name, FTT_KERNEL_##TYPE },
#include <foundry_tt/ops.def>
#undef FTT_OP
};

static const struct row *table_row(u32 type)
{
	static const struct row none;

	return type < ARRAY_SIZE(table) ? &table[array_index_nospec(type, ARRAY_SIZE(table))] : &none;
}

/* Both of these give NULL for a type that has no row. */
const char *ftt_op_name(u32 type)
{
	return table_row(type)->name;
}

const struct ftt_op_def *ftt_op_find(u32 type)
{
	return table_row(type)->def;
}

/**
 * ftt_op_begin() - Find an op's row, and check its fields.
 * @op: Receives it. The caller then copies in ``nr_tensors`` tensors and ``nr_params`` parameters.
 * @given: As userspace gave it.
 * @why: The reason for a refusal.
 *
 * Return: Zero, -EINVAL, -EOPNOTSUPP, or -E2BIG beyond a limit.
 */
int ftt_op_begin(struct ftt_op *op, const struct drm_ftt_op *given, struct ftt_reason *why)
{
	const struct row *row = table_row(given->type);

	/* Every later type will have tensors, so without them it is a mistake. */
	if (!row->def)
		return ftt_refuse(why, given->tensors.count ? -EOPNOTSUPP : -EINVAL,
				  "op type %u is unknown", given->type);
	memset(op, 0, sizeof(*op));
	op->def = row->def;
	op->name = row->name;
	op->type = row - table;
	op->kernel = row->kernel;
	return ftt_op_read_fields(op, given, why);
}

/**
 * ftt_op_explain() - Say why a built-in op failed its job.
 * @type: The op's type, as the card gave it.
 * @code: What its kernel returned.
 * @err: A negative errno.
 * @why: Receives the sentence.
 *
 * Return: @err, or zero if that is no built-in op or none of their codes.
 */
int ftt_op_explain(u32 type, u32 code, int err, struct ftt_reason *why)
{
	const struct row *row = table_row(type);

	if (!row->def || !row->def->plan)
		return 0;
	if ((code & FTT_FAIL_INDEX) && type == DRM_FTT_OP_ANGLES)
		return ftt_refuse(why, err, "ANGLES has the position %d, whose magnitude is not below %d",
				  DRM_FTT_CODE_INDEX(code), DRM_FTT_MAX_POSITION);
	if (code & FTT_FAIL_INDEX)
		return ftt_refuse(why, err, "%s has the index %d, which is not a row of its table",
				  row->name, DRM_FTT_CODE_INDEX(code));
	if (code == FTT_FAIL_RANGE)
		return ftt_refuse(why, err, "a value was out of range in %s", row->name);
	if (code == FTT_FAIL_EXTENT)
		return ftt_refuse(why, err, "the driver's plan for %s led outside an operand", row->name);
	return 0;
}
