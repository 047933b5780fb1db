// SPDX-License-Identifier: GPL-2.0-only
/* Copies ops in from userspace, and checks what can be said of them without buffers. */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "file/args.h"
#include "file/op.h"

static int op_copy_array(void *to, size_t size, u32 count, const struct drm_ftt_array *array,
			 const char *name, struct ftt_reason *why)
{
	int err = count ? ftt_array_check(array, name, count, count, why) : 0;

	for (u32 i = 0; !err && i < count; i++)
		err = ftt_array_read(array, name, i, to + i * size, size, why);
	return err;
}

/**
 * ftt_op_copy_in() - Read one op, once, and check it.
 * @op: Receives it as tensors.
 * @given: Receives it as it was.
 * @ops: In userspace.
 * @index: Which of them.
 * @why: The reason for a refusal.
 *
 * Return: As ftt_op_check(), or -EFAULT.
 */
int ftt_op_copy_in(struct ftt_op *op, struct drm_ftt_op *given, const struct drm_ftt_array *ops,
		   u32 index, struct ftt_reason *why)
{
	return ftt_array_read(ops, "ops", index, given, sizeof(*given), why) ?:
	       ftt_op_begin(op, given, why) ?:
	       op_copy_array(op->tensor, sizeof(*op->tensor), op->nr_tensors, &given->tensors,
			     "tensors", why) ?:
	       op_copy_array(op->params, sizeof(*op->params), op->nr_params, &given->params,
			     "params", why) ?:
	       ftt_op_check(op, why);
}

/**
 * ftt_ops_check() - Say whether the card can run some ops, for DRM_FTT_LIST_CHECK.
 * @ops: In userspace.
 * @why: The reason for a refusal, and the op at fault.
 *
 * Return: Zero or a negative errno.
 */
int ftt_ops_check(const struct drm_ftt_array *ops, struct ftt_reason *why)
{
	struct ftt_op *op __free(kfree) = kmalloc(sizeof(*op), GFP_KERNEL);
	int err = op ? ftt_array_check(ops, "ops", 1, DRM_FTT_MAX_OPS, why) : -ENOMEM;
	struct drm_ftt_op given;

	for (u32 i = 0; !err && i < ops->count; i++) {
		err = fatal_signal_pending(current) ? -EINTR : ftt_op_copy_in(op, &given, ops, i, why);
		if (err)
			why->op = i;
		cond_resched();
	}
	return err;
}
