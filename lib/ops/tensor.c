// SPDX-License-Identifier: GPL-2.0-only
/* Judges an op's tensors without their buffers, and works out the extent of each. */
#include "../op.h"

/* How many elements, or tiles, a tensor has along a dimension. */
static u32 tensor_steps(const struct drm_ftt_tensor *tensor, u32 dim)
{
	return dim < 2 && tensor->layout != DRM_FTT_LAYOUT_ROWS ? ftt_tiles(tensor->size[dim]) :
								  tensor->size[dim];
}

static u32 tensor_unit_bytes(const struct drm_ftt_tensor *tensor)
{
	return tensor->layout == DRM_FTT_LAYOUT_ROWS ? ftt_element_bytes(tensor->format) :
						       ftt_tile_bytes(tensor->format);
}

static int tensor_check_storage(const struct ftt_op *op, u32 operand, struct ftt_reason *why)
{
	const struct ftt_operand_def *def = &op->def->operand[operand];
	const struct drm_ftt_tensor *tensor = &op->tensor[operand];
	const char *format = ftt_format_name(tensor->format);

	if (!format || tensor->layout >= FTT_LAYOUTS)
		return ftt_refuse(why, -EOPNOTSUPP, "%s has format %u and layout %u; one is unknown",
				  def->name, tensor->format, tensor->layout);
	if (!tensor_unit_bytes(tensor))
		return ftt_refuse(why, -EINVAL, "%s is %s, which exists only as tiles", def->name,
				  format);
	if (!(def->formats & BIT(tensor->format)))
		return ftt_refuse(why, -EOPNOTSUPP, "%s does not take %s in %s", op->name, def->name,
				  format);
	if (ftt_is_block_float(tensor) && tensor->layout != DRM_FTT_LAYOUT_TILES &&
	    (!(def->use & FTT_TRANSPOSES) || tensor->format == DRM_FTT_FORMAT_INT4))
		return ftt_refuse(why, -EOPNOTSUPP, "%s does not take %s as transposed tiles of %s",
				  op->name, def->name, format);
	if ((def->use & FTT_INDICES) && tensor->layout != DRM_FTT_LAYOUT_ROWS)
		return ftt_refuse(why, -EOPNOTSUPP, "%s does not take %s as tiles", op->name,
				  def->name);
	return 0;
}

/* Strides that are never stepped along become zero, so that equal tensors look equal. */
static int tensor_measure(struct drm_ftt_tensor *tensor, const char *name, u64 *bytes,
			  struct ftt_reason *why)
{
	u32 unit = tensor_unit_bytes(tensor);

	*bytes = unit;
	for (u32 dim = 0; dim < DRM_FTT_DIMS; dim++) {
		u64 *stride = &tensor->stride[dim], reach;

		if (!tensor->size[dim])
			return ftt_refuse(why, -EINVAL, "size[%u] of %s is zero", dim, name);
		if (tensor->size[dim] > DRM_FTT_MAX_DIM)
			return ftt_refuse(why, -E2BIG, "a dimension of %s is %u; the limit is %u", name,
					  tensor->size[dim], DRM_FTT_MAX_DIM);
		if (tensor_steps(tensor, dim) == 1)
			*stride = 0;
		if (div_u64(*stride, unit) * unit != *stride)
			return ftt_refuse(why, -EINVAL, "stride[%u] of %s is %llu, not a multiple of %u",
					  dim, name, *stride, unit);
		if (check_mul_overflow(*stride, (u64)tensor_steps(tensor, dim) - 1, &reach) ||
		    check_add_overflow(*bytes, reach, bytes))
			return ftt_refuse(why, -EINVAL, "the strides of %s lead outside any buffer", name);
	}
	if ((u64)tensor->size[2] * tensor->size[3] > DRM_FTT_MAX_MATRICES)
		return ftt_refuse(why, -E2BIG, "%s has %u x %u matrices; the limit is %u in all", name,
				  tensor->size[2], tensor->size[3], DRM_FTT_MAX_MATRICES);
	return 0;
}

/* Each stride must step over all that the smaller ones reach, or two cores could write one place. */
static int tensor_check_distinct(const struct drm_ftt_tensor *tensor, const char *name,
				 struct ftt_reason *why)
{
	for (u32 dim = 0; dim < DRM_FTT_DIMS; dim++) {
		u64 reach = tensor_unit_bytes(tensor);

		for (u32 other = 0; other < DRM_FTT_DIMS; other++)
			if (other != dim && tensor->stride[other] <= tensor->stride[dim])
				reach += tensor->stride[other] * (tensor_steps(tensor, other) - 1);
		if (tensor_steps(tensor, dim) > 1 && tensor->stride[dim] < reach)
			return ftt_refuse(why, -EINVAL,
					  "%s overlaps itself: stride[%u] is %llu, and must be at least %llu",
					  name, dim, tensor->stride[dim], reach);
	}
	return 0;
}

static int tensor_check(struct ftt_op *op, u32 operand, struct ftt_reason *why)
{
	static const struct drm_ftt_tensor absent;
	const struct ftt_operand_def *def = &op->def->operand[operand];
	struct drm_ftt_tensor *tensor = &op->tensor[operand];
	int err;

	if (!memcmp(tensor, &absent, sizeof(absent)))
		return def->use & FTT_OPTIONAL ? 0 :
		       ftt_refuse(why, -EINVAL, "%s needs the tensor %s", op->name, def->name);
	err = tensor_check_storage(op, operand, why) ?:
	      tensor_measure(tensor, def->name, &op->bytes[operand], why);
	if (err)
		return err;
	op->has_runs |= op->def->has_runs || tensor->layout != DRM_FTT_LAYOUT_TILES;
	return def->use & FTT_WRITTEN ? tensor_check_distinct(tensor, def->name, why) : 0;
}

/**
 * ftt_op_check() - Check all that can be said of an op without its buffers.
 * @op: From ftt_op_begin(), with its tensors and parameters. Its extents are filled in.
 * @why: The reason for a refusal.
 *
 * Return: Zero, -EINVAL, -E2BIG beyond a limit, or -EOPNOTSUPP for what a later driver might do.
 */
int ftt_op_check(struct ftt_op *op, struct ftt_reason *why)
{
	const struct ftt_op_def *def = op->def;

	for (u32 i = 0; i < FTT_OPERANDS && def->operand[i].formats; i++) {
		int err = tensor_check(op, i, why);

		if (err)
			return err;
	}
	/* The movers count elements in 32 bits. */
	for (u32 i = 0; i < FTT_OPERANDS && op->has_runs; i++) {
		u32 element_bytes = ftt_element_bytes(op->tensor[i].format);

		if (element_bytes && op->bytes[i] > DRM_FTT_MAX_SPAN * element_bytes)
			return ftt_refuse(why, -E2BIG, "%s spans %llu elements; the limit is %llu",
					  def->operand[i].name, div_u64(op->bytes[i], element_bytes),
					  DRM_FTT_MAX_SPAN);
	}
	for (u32 i = def->nr_params; i < op->nr_params; i++)
		if (op->params[i])
			return ftt_refuse(why, -EOPNOTSUPP, "%s has no parameter %u, which must be zero",
					  op->name, i);
	return def->check ? def->check(op, why) : 0;
}

/**
 * ftt_check_shape() - Check an operand's sizes, for an op's own check.
 * @op: The op.
 * @operand: Which.
 * @size: What the other operands say that they must be.
 * @why: The reason for a refusal.
 *
 * An operand that is FTT_BROADCAST may have a size of 1 in place of any that counts matrices.
 *
 * Return: Zero, -EINVAL, or -EOPNOTSUPP if an element-wise op would broadcast rows or columns.
 */
int ftt_check_shape(const struct ftt_op *op, u32 operand, const u32 size[DRM_FTT_DIMS],
		    struct ftt_reason *why)
{
	const struct ftt_operand_def *def = &op->def->operand[operand];
	const u32 *has = op->tensor[operand].size;
	u32 first_of_matrices = def->use & FTT_INDICES ? 1 : 2;
	int err = 0;

	for (u32 dim = 0; dim < DRM_FTT_DIMS && err != -EINVAL; dim++) {
		if (has[dim] == size[dim])
			continue;
		if (has[dim] != 1 || !(def->use & FTT_BROADCAST))
			err = -EINVAL;
		else if (dim < first_of_matrices)
			err = op->def->check == ftt_check_map ? -EOPNOTSUPP : -EINVAL;
	}
	if (err)
		return ftt_refuse(why, err, "%s has sizes %u, %u, %u, %u, and %s needs %u, %u, %u, %u",
				  def->name, has[0], has[1], has[2], has[3], op->name, size[0], size[1],
				  size[2], size[3]);
	return 0;
}
