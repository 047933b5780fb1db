// SPDX-License-Identifier: GPL-2.0-only
/* Checks which fields of a struct drm_ftt_op are set, and turns a short form into tensors. */
#include "../op.h"

enum field {
	OUT = BIT(0), A = BIT(1), B = BIT(2),
	BYTES = BIT(3), M = BIT(4), N = BIT(5), K = BIT(6), FORMAT = BIT(7), VALUE = BIT(8),
	PROGRAM = BIT(9), SEMAPHORES = BIT(10), ARGS = BIT(11), CBS = BIT(12),
	TENSORS = ARGS, PARAMS = CBS,
};

static const char * const field_names[] = {
	"out", "a", "b", "bytes", "m", "n", "k", "format", "value", "program", "semaphores",
	"args or tensors", "cbs or params", "flags", "pad",
};

struct form {
	u32 needs, may_have;
};

/* No later op has a short form. Whether operands name buffers is checked with their extents. */
static const struct form short_forms[] = {
	[DRM_FTT_OP_NOP] = {},
	[DRM_FTT_OP_COPY] = { BYTES, OUT | A },
	[DRM_FTT_OP_FILL] = { BYTES, OUT | VALUE },
	[DRM_FTT_OP_ADD] = { M | N, OUT | A | B },
	[DRM_FTT_OP_MUL] = { M | N, OUT | A | B },
	[DRM_FTT_OP_MATMUL] = { M | N | K, OUT | A | B | FORMAT },
	[DRM_FTT_OP_RMS_NORM] = { M | N, OUT | A | B | VALUE },
	[DRM_FTT_OP_RUN] = { PROGRAM, OUT | SEMAPHORES | ARGS | CBS },
};

static int check_form(const struct ftt_op *op, const struct drm_ftt_op *given,
		      const struct form *form, struct ftt_reason *why)
{
	const bool set[] = {
		ftt_operand_is_set(&given->out), ftt_operand_is_set(&given->a),
		ftt_operand_is_set(&given->b), given->bytes, given->m, given->n, given->k,
		given->format, given->value, given->program, given->semaphores, given->args.count,
		given->cbs.count, given->flags, given->pad,
	};

	for (u32 i = 0; i < ARRAY_SIZE(set); i++) {
		if (!set[i] && (form->needs & BIT(i)))
			return ftt_refuse(why, -EINVAL, "%s needs %s, which is zero", op->name,
					  field_names[i]);
		if (set[i] && !((form->needs | form->may_have) & BIT(i)))
			return ftt_refuse(why, -EINVAL, "%s%s does not use %s, which must be zero",
					  op->name, form->needs & TENSORS ? " with tensors" : "",
					  field_names[i]);
	}
	return 0;
}

static void set_matrix(struct drm_ftt_tensor *tensor, u32 rows, u32 columns, u32 format)
{
	tensor->format = format;
	tensor->layout = DRM_FTT_LAYOUT_TILES;
	tensor->size[0] = columns;
	tensor->size[1] = rows;
	tensor->size[2] = 1;
	tensor->size[3] = 1;
	tensor->stride[0] = ftt_tile_bytes(format);
	tensor->stride[1] = tensor->stride[0] * ftt_tiles(columns);
}

static int read_short_form(struct ftt_op *op, const struct drm_ftt_op *given,
			   struct ftt_reason *why)
{
	u32 b_rows = op->type == DRM_FTT_OP_RMS_NORM ? 1 : given->k ?: given->m;

	if (given->semaphores > DRM_FTT_MAX_SEMAPHORES)
		return ftt_refuse(why, -E2BIG, "there are %u semaphores; the limit is %u",
				  given->semaphores, DRM_FTT_MAX_SEMAPHORES);
	if (given->format > DRM_FTT_FORMAT_BFP4)
		return ftt_refuse(why, -EINVAL, "format %u is not bf16, bfp8 or bfp4", given->format);
	op->tensor[FTT_OUT].at = given->out;
	op->tensor[FTT_A].at = given->a;
	op->tensor[FTT_B].at = given->b;
	op->params[0] = given->value;
	for (u32 i = 0; given->bytes && op->def->operand[i].name; i++)
		op->bytes[i] = given->bytes;
	if (given->m) {
		set_matrix(&op->tensor[FTT_OUT], given->m, given->n, DRM_FTT_FORMAT_BF16);
		set_matrix(&op->tensor[FTT_A], given->m, given->k ?: given->n, DRM_FTT_FORMAT_BF16);
		set_matrix(&op->tensor[FTT_B], b_rows, given->n, given->format);
	}
	return 0;
}

/* The second half of ftt_op_begin(). */
int ftt_op_read_fields(struct ftt_op *op, const struct drm_ftt_op *given, struct ftt_reason *why)
{
	static const struct form tensor_form = { TENSORS, PARAMS };
	const struct ftt_operand_def *operand = op->def->operand;
	u32 tensors = given->tensors.count;

	if (op->type < ARRAY_SIZE(short_forms) && !(tensors && operand->formats)) {
		u32 type = array_index_nospec(op->type, ARRAY_SIZE(short_forms));

		return check_form(op, given, &short_forms[type], why) ?: read_short_form(op, given, why);
	}
	if (tensors > FTT_OPERANDS || (tensors && !operand[tensors - 1].name))
		return ftt_refuse(why, -EOPNOTSUPP, "%s does not take %u tensors", op->name, tensors);
	if (given->params.count > DRM_FTT_MAX_PARAMS)
		return ftt_refuse(why, -E2BIG, "there are %u parameters; the limit is %u",
				  given->params.count, DRM_FTT_MAX_PARAMS);
	op->nr_tensors = tensors;
	op->nr_params = given->params.count;
	return check_form(op, given, &tensor_form, why);
}
