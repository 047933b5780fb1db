// SPDX-License-Identifier: GPL-2.0-only
/* Holds operands against their buffers and one another. For all ops, this is the only such check. */
#include "../op.h"

#define TILE_ALIGNMENT	64
#define L1_ALIGNMENT	16U

/* A range of a buffer that an op would touch. */
struct access {
	const struct ftt_operand_def *def;
	const struct drm_ftt_operand *at;
	const struct ftt_extent *extent;
	u64 bytes;
	u32 alignment;
};

static int access_check(const struct access *access, u32 cores, struct ftt_reason *why)
{
	const struct ftt_extent *extent = access->extent;
	const struct drm_ftt_operand *at = access->at;
	u32 alignment = extent->l1 ? min(access->alignment, L1_ALIGNMENT) : access->alignment;
	const char *name = access->def->name;

	if (!extent->space)
		return ftt_refuse(why, -EINVAL, "%s names no buffer", name);
	if (at->offset > extent->bytes || access->bytes > extent->bytes - at->offset)
		return ftt_refuse(why, -EINVAL,
				  "%s needs %llu bytes at offset %llu, outside its buffer of %llu",
				  name, access->bytes, at->offset, extent->bytes);
	if ((extent->base + at->offset) & (alignment - 1))
		return ftt_refuse(why, -EINVAL, "%s, at offset %llu, is not aligned to %u bytes",
				  name, at->offset, alignment);
	if (at->core && !extent->l1)
		return ftt_refuse(why, -EINVAL, "%s names a core, but its buffer is not in L1", name);
	if (at->core == DRM_FTT_EVERY_CORE && !(access->def->use & FTT_EVERY_CORE))
		return ftt_refuse(why, -EINVAL, "%s must be on one core, not on every core", name);
	if (at->core != DRM_FTT_EVERY_CORE && at->core >= cores)
		return ftt_refuse(why, -EINVAL, "%s names core %u of a group of %u", name, at->core,
				  cores);
	if (extent->read_only && (access->def->use & FTT_WRITTEN))
		return ftt_refuse(why, -EACCES, "%s would be written, but its buffer is read-only",
				  name);
	return 0;
}

static u32 operand_alignment(const struct ftt_op *op, u32 operand)
{
	const struct drm_ftt_tensor *tensor = &op->tensor[operand];

	if (!op->def->operand[operand].formats)
		return 1;
	return tensor->layout == DRM_FTT_LAYOUT_ROWS ? ftt_element_bytes(tensor->format) :
						       TILE_ALIGNMENT;
}

/* Whether two tensors that start at one place have each element at one place. */
static bool is_same_view(const struct drm_ftt_tensor *a, const struct drm_ftt_tensor *b)
{
	return !memcmp(&a->format, &b->format, sizeof(*a) - offsetof(struct drm_ftt_tensor, format));
}

/* Returns the &enum ftt_relation of a written operand to another, or to itself; or an errno. */
static int relate_operands(const struct ftt_op *op, const struct ftt_extent *extents, u32 out,
			   u32 other)
{
	const struct drm_ftt_operand *out_at = &op->tensor[out].at, *at = &op->tensor[other].at;
	const struct ftt_span a = { extents[out].space, out_at->offset, op->bytes[out] };
	const struct ftt_span b = { extents[other].space, at->offset, op->bytes[other] };

	if (extents[out].compare && extents[other].compare)
		return extents[out].compare(&a, other == out ? NULL : &b);
	if (other == out || a.space != b.space ||
	    (out_at->core != at->core && out_at->core != DRM_FTT_EVERY_CORE) ||
	    a.offset >= b.offset + b.bytes || b.offset >= a.offset + a.bytes)
		return FTT_APART;
	return a.offset == b.offset && a.bytes == b.bytes ? FTT_SAME : FTT_OVERLAP;
}

static int check_apart(const struct ftt_op *op, const struct ftt_extent *extents, u32 out, u32 other,
		       struct ftt_reason *why)
{
	const struct ftt_operand_def *defs = op->def->operand;
	int relation = relate_operands(op, extents, out, other);

	if (relation < 0)
		return relation;
	if (relation == FTT_APART || (relation == FTT_SAME && (defs[other].use & FTT_IN_PLACE) &&
				      is_same_view(&op->tensor[out], &op->tensor[other])))
		return 0;
	return ftt_refuse(why, -EINVAL, "%s, at offset %llu, overlaps %s, at %llu", defs[out].name,
			  op->tensor[out].at.offset, other == out ? "itself" : defs[other].name,
			  op->tensor[other].at.offset);
}

/**
 * ftt_op_check_extents() - Check that an op stays inside its buffers.
 * @op: It has passed ftt_op_check().
 * @extents: The buffers that its operands name.
 * @cores: In the group.
 * @why: The reason for a refusal.
 *
 * Return: Zero, -EINVAL, -ENOMEM, or -EACCES if it would write a read-only buffer.
 */
int ftt_op_check_extents(const struct ftt_op *op, const struct ftt_extent extents[FTT_OPERANDS],
			 u32 cores, struct ftt_reason *why)
{
	int err = 0;

	for (u32 i = 0; !err && i < FTT_OPERANDS; i++) {
		const struct access access = {
			&op->def->operand[i], &op->tensor[i].at, &extents[i], op->bytes[i],
			operand_alignment(op, i),
		};

		if (access.bytes)
			err = access_check(&access, cores, why);
	}
	for (u32 out = 0; out < FTT_OPERANDS; out++) {
		if (!op->bytes[out] || !(op->def->operand[out].use & FTT_WRITTEN))
			continue;
		for (u32 other = 0; !err && other < FTT_OPERANDS; other++)
			if (op->bytes[other])
				err = check_apart(op, extents, out, other, why);
	}
	return err;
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
	static const struct ftt_operand_def def = { "an argument", 0, FTT_EVERY_CORE };

	if (!arg->processors || arg->processors >> FTT_PROCESSORS)
		return ftt_refuse(why, -EINVAL, "an argument is for processors %#x, not bits 0 to 4",
				  arg->processors);
	if (!ftt_operand_is_set(&arg->operand))
		return 0;
	if (arg->value)
		return ftt_refuse(why, -EINVAL, "an argument has both a value and a buffer");
	return access_check(&(struct access){ &def, &arg->operand, extent, 1, 1 }, cores, why);
}

/**
 * ftt_log_check() - Check where a RUN's logs go, if they go anywhere.
 * @log: The op's ``out``.
 * @extent: The buffer that it names.
 * @cores: In the group.
 * @why: The reason for a refusal.
 *
 * Return: As ftt_op_check_extents().
 */
int ftt_log_check(const struct drm_ftt_operand *log, const struct ftt_extent *extent, u32 cores,
		  struct ftt_reason *why)
{
	static const struct ftt_operand_def def = { "out", 0, FTT_WRITTEN };
	const struct access access = {
		&def, log, extent, cores * FTT_PROCESSORS * sizeof(struct drm_ftt_log), L1_ALIGNMENT,
	};

	return ftt_operand_is_set(log) ? access_check(&access, cores, why) : 0;
}

/**
 * ftt_times_check() - Check where a timed list's clocks go.
 * @times: As userspace gave it.
 * @extent: The buffer that it names.
 * @ops: How many the list has.
 * @cores: In the group.
 * @why: The reason for a refusal.
 *
 * Return: As ftt_op_check_extents().
 */
int ftt_times_check(const struct drm_ftt_operand *times, const struct ftt_extent *extent, u32 ops,
		    u32 cores, struct ftt_reason *why)
{
	static const struct ftt_operand_def def = { "times", 0, FTT_WRITTEN };

	return access_check(&(struct access){ &def, times, extent, ops * sizeof(u64), sizeof(u64) },
			    cores, why);
}
