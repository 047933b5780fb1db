// SPDX-License-Identifier: GPL-2.0-only
/* Checks an op against the buffers that it names. */
#include "op.h"

#define FLOAT_INFINITY	0x7f800000

enum field {
	OUT = BIT(FTT_OUT), A = BIT(FTT_A), B = BIT(FTT_B),
	BYTES = BIT(3), M = BIT(4), N = BIT(5), K = BIT(6), FORMAT = BIT(7), VALUE = BIT(8),
	PROGRAM = BIT(9), SEMAPHORES = BIT(10), ARGS = BIT(11), CBS = BIT(12),
	MATRICES = OUT | A | B | M | N,
};

static const char * const field_names[] = {
	"out", "a", "b", "bytes", "m", "n", "k", "format", "value", "program", "semaphores",
	"args", "cbs", "flags", "pad",
};

static const struct {
	const char *name;
	u32 needs, may_have;
} types[] = {
	[DRM_FTT_OP_NOP] = { "NOP" },
	[DRM_FTT_OP_COPY] = { "COPY", OUT | A | BYTES },
	[DRM_FTT_OP_FILL] = { "FILL", OUT | BYTES, VALUE },
	[DRM_FTT_OP_ADD] = { "ADD", MATRICES },
	[DRM_FTT_OP_MUL] = { "MUL", MATRICES },
	[DRM_FTT_OP_MATMUL] = { "MATMUL", MATRICES | K, FORMAT },
	[DRM_FTT_OP_RMS_NORM] = { "RMS_NORM", MATRICES, VALUE },
	[DRM_FTT_OP_RUN] = { "RUN", PROGRAM, OUT | SEMAPHORES | ARGS | CBS },
};

/**
 * ftt_tile_bytes() - The size of a tile.
 * @format: An enum drm_ftt_format.
 *
 * Return: Bytes, or zero for an unknown format.
 */
u32 ftt_tile_bytes(u32 format)
{
	static const u16 bytes[] = {
		[DRM_FTT_FORMAT_BF16] = FTT_TILE_BYTES,
		[DRM_FTT_FORMAT_BFP8] = 1088,
		[DRM_FTT_FORMAT_BFP4] = 576,
	};

	return format < ARRAY_SIZE(bytes) ? bytes[format] : 0;
}

static bool operand_is_set(const struct drm_ftt_operand *operand)
{
	return operand->buffer || operand->core || operand->offset;
}

/**
 * ftt_op_check_fields() - Check what can be said of an op without its buffers.
 * @op: As userspace gave it.
 * @why: The reason for a refusal.
 *
 * Return: Zero, -EINVAL, or -E2BIG beyond a limit.
 */
int ftt_op_check_fields(const struct drm_ftt_op *op, struct ftt_reason *why)
{
	const bool set[] = {
		operand_is_set(&op->out), operand_is_set(&op->a), operand_is_set(&op->b),
		op->bytes, op->m, op->n, op->k, op->format, op->value, op->program,
		op->semaphores, op->args.count, op->cbs.count, op->flags, op->pad,
	};
	u32 largest = max(op->m, op->n);

	if (op->type >= ARRAY_SIZE(types))
		return ftt_refuse(why, -EINVAL, "op type %u is unknown", op->type);
	for (u32 i = 0; i < ARRAY_SIZE(set); i++) {
		u32 needs = types[op->type].needs & BIT(i);

		if (!set[i] && needs)
			return ftt_refuse(why, -EINVAL, "%s needs %s, which is zero",
					  types[op->type].name, field_names[i]);
		if (set[i] && !needs && !(types[op->type].may_have & BIT(i)))
			return ftt_refuse(why, -EINVAL, "%s does not use %s, which must be zero",
					  types[op->type].name, field_names[i]);
	}
	largest = max(largest, op->k);
	if (largest > DRM_FTT_MAX_DIM)
		return ftt_refuse(why, -E2BIG, "a dimension is %u; the limit is %u", largest,
				  DRM_FTT_MAX_DIM);
	if (op->semaphores > DRM_FTT_MAX_SEMAPHORES)
		return ftt_refuse(why, -E2BIG, "there are %u semaphores; the limit is %u",
				  op->semaphores, DRM_FTT_MAX_SEMAPHORES);
	if (!ftt_tile_bytes(op->format))
		return ftt_refuse(why, -EINVAL, "format %u is unknown", op->format);
	if (op->type == DRM_FTT_OP_RMS_NORM && op->value >= FLOAT_INFINITY)
		return ftt_refuse(why, -EINVAL, "epsilon %#x is negative or not finite", op->value);
	return 0;
}

/* How an op uses an operand. */
struct use {
	const char *name;
	u64 bytes;
	u32 alignment;
	bool every_core;
};

static int check_operand(const struct drm_ftt_operand *operand, const struct ftt_extent *extent,
			 const struct use *use, u32 cores, struct ftt_reason *why)
{
	u32 alignment = extent->l1 ? min(use->alignment, 16U) : use->alignment;

	if (!extent->space)
		return ftt_refuse(why, -EINVAL, "%s names no buffer", use->name);
	if (operand->offset > extent->bytes || use->bytes > extent->bytes - operand->offset)
		return ftt_refuse(why, -EINVAL,
				  "%s needs %llu bytes at offset %llu, outside its buffer of %llu",
				  use->name, use->bytes, operand->offset, extent->bytes);
	if ((extent->base + operand->offset) & (alignment - 1))
		return ftt_refuse(why, -EINVAL, "%s, at offset %llu, is not aligned to %u bytes",
				  use->name, operand->offset, alignment);
	if (operand->core && !extent->l1)
		return ftt_refuse(why, -EINVAL, "%s names a core, but its buffer is not in L1",
				  use->name);
	if (operand->core == DRM_FTT_EVERY_CORE && !use->every_core)
		return ftt_refuse(why, -EINVAL, "%s must be on one core, not on every core",
				  use->name);
	if (operand->core != DRM_FTT_EVERY_CORE && operand->core >= cores)
		return ftt_refuse(why, -EINVAL, "%s names core %u of a group of %u", use->name,
				  operand->core, cores);
	return 0;
}

static u64 matrix_bytes(u32 rows, u32 columns, u32 format)
{
	return (u64)ftt_tiles(rows) * ftt_tiles(columns) * ftt_tile_bytes(format);
}

static void find_uses(const struct drm_ftt_op *op, u32 cores, struct use uses[FTT_OPERANDS])
{
	for (u32 i = 0; i < FTT_OPERANDS; i++)
		uses[i] = (struct use){
			.name = field_names[i],
			.bytes = op->bytes ?: matrix_bytes(op->m, op->n, DRM_FTT_FORMAT_BF16),
			.alignment = op->bytes ? 1 : 64,
			.every_core = op->bytes && i == FTT_OUT,
		};
	if (op->type == DRM_FTT_OP_MATMUL) {
		uses[FTT_A].bytes = matrix_bytes(op->m, op->k, DRM_FTT_FORMAT_BF16);
		uses[FTT_B].bytes = matrix_bytes(op->k, op->n, op->format);
	} else if (op->type == DRM_FTT_OP_RMS_NORM) {
		uses[FTT_B].bytes = matrix_bytes(1, op->n, DRM_FTT_FORMAT_BF16);
	} else if (op->type == DRM_FTT_OP_RUN) {
		uses[FTT_OUT].bytes = cores * FTT_PROCESSORS * sizeof(struct drm_ftt_log);
		uses[FTT_OUT].alignment = 16;
	}
}

/**
 * ftt_op_check() - Check that an op stays inside its buffers.
 * @op: It has passed ftt_op_check_fields().
 * @extents: The buffers that its operands name.
 * @cores: In the group.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_op_check(const struct drm_ftt_op *op, const struct ftt_extent extents[FTT_OPERANDS],
		 u32 cores, struct ftt_reason *why)
{
	bool elementwise = op->type == DRM_FTT_OP_ADD || op->type == DRM_FTT_OP_MUL;
	u64 out = extents[FTT_OUT].base + op->out.offset;
	struct use uses[FTT_OPERANDS];

	find_uses(op, cores, uses);
	for (u32 i = 0; i < FTT_OPERANDS; i++) {
		const struct drm_ftt_operand *operand = ftt_op_operand(op, i);
		u64 start = extents[i].base + operand->offset;
		int err;

		if (!operand_is_set(operand))
			continue;
		err = check_operand(operand, &extents[i], &uses[i], cores, why);
		if (err)
			return err;
		if (i == FTT_OUT || extents[i].space != extents[FTT_OUT].space ||
		    (op->out.core != operand->core && op->out.core != DRM_FTT_EVERY_CORE))
			continue;
		if (start < out + uses[FTT_OUT].bytes && out < start + uses[i].bytes &&
		    !(elementwise && start == out))
			return ftt_refuse(why, -EINVAL, "out, at offset %llu, overlaps %s, at %llu",
					  op->out.offset, uses[i].name, operand->offset);
	}
	return 0;
}

/**
 * ftt_arg_check() - Check an argument of a RUN.
 * @arg: As userspace gave it.
 * @extent: The buffer that it names, if any.
 * @cores: In the group.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_arg_check(const struct drm_ftt_arg *arg, const struct ftt_extent *extent, u32 cores,
		  struct ftt_reason *why)
{
	static const struct use use = { "an argument", 1, 1, true };

	if (!arg->processors || arg->processors >> FTT_PROCESSORS)
		return ftt_refuse(why, -EINVAL, "an argument is for processors %#x, not bits 0 to 4",
				  arg->processors);
	if (!operand_is_set(&arg->operand))
		return 0;
	if (arg->value)
		return ftt_refuse(why, -EINVAL, "an argument has both a value and a buffer");
	return check_operand(&arg->operand, extent, &use, cores, why);
}
