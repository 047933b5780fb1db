// SPDX-License-Identifier: GPL-2.0-only
/* Reads ops from userspace, resolves their handles, and has them checked and encoded. */
#include <linux/sched/signal.h>

#include "exec/park.h"
#include "file/bo.h"
#include "file/list.h"
#include "file/op.h"
#include "file/program.h"
#include "mem/overlap.h"

struct builder {
	struct ftt_client *client;
	struct ftt_list *list;
	struct ftt_partition *part;
	u32 nr_buffers;
	struct ftt_bound_op *bound;	/* scratch */
	struct ftt_run *run;		/* scratch, made for the first RUN */
	struct ftt_reason *why;
};

static void list_release(struct ftt_object *object)
{
	struct ftt_list *list = container_of(object, struct ftt_list, object);
	struct ftt_program *program;
	unsigned long handle;
	struct ftt_bo *bo;

	if (!list->group)
		return;
	ftt_commands_release(&list->commands);
	xa_for_each(&list->buffers, handle, bo) {
		ftt_bo_put(bo);
		cond_resched();
	}
	xa_for_each(&list->programs, handle, program)
		ftt_object_put(&program->object);
	xa_destroy(&list->buffers);
	xa_destroy(&list->programs);
	ftt_object_put(&list->group->object);
	kvfree(list->dirty);
}

const struct ftt_object_type ftt_list_type = {
	.name = "list",
	.size = sizeof(struct ftt_list),
	.release = list_release,
};

/* The list that a submit makes of its own ops. */
const struct ftt_object_type ftt_job_list_type = {
	.name = "list",
	.size = sizeof(struct ftt_list),
	.brief = true,
	.release = list_release,
};

static u32 list_cores(const struct builder *b)
{
	return ftt_rect_cores(&b->part->home);
}

static int list_hold(struct builder *b, struct xarray *held, u32 handle, void *object)
{
	unsigned long neighbour = handle & ~XA_CHUNK_MASK;
	u64 bytes = sizeof(*b->list->dirty);

	/* An xarray keeps neighbours in one node. */
	if (!xa_find(held, &neighbour, handle | XA_CHUNK_MASK, XA_PRESENT))
		bytes += sizeof(struct xa_node);
	return ftt_charge_add(&b->list->object.charge, FTT_REGION_OVERHEAD, bytes, b->why) ?:
	       xa_insert(held, handle, object, GFP_KERNEL_ACCOUNT);
}

static struct ftt_bo *list_hold_buffer(struct builder *b, u32 handle)
{
	struct ftt_bo *bo = xa_load(&b->list->buffers, handle);

	if (bo)
		return bo;
	bo = ftt_bo_find(b->client, handle, b->why);
	if (IS_ERR(bo))
		return bo;
	if (list_hold(b, &b->list->buffers, handle, bo)) {
		ftt_bo_put(bo);
		return ERR_PTR(-ENOMEM);
	}
	b->nr_buffers++;
	/* Its addresses may be another client's by now. */
	if (bo->dirty.epoch != b->part->epoch)
		return ERR_PTR(ftt_refuse(b->why, -EIO, "the chip has been reset"));
	if (bo->group && bo->group != b->list->group)
		return ERR_PTR(ftt_refuse(b->why, -EINVAL, "buffer %u is in another group's L1",
					  handle));
	return bo;
}

static struct ftt_program *list_hold_program(struct builder *b, u32 handle)
{
	struct ftt_program *program = xa_load(&b->list->programs, handle);

	if (program)
		return program;
	program = ftt_object_find(b->client, handle, &ftt_program_type, b->why);
	if (IS_ERR(program) || !list_hold(b, &b->list->programs, handle, program))
		return program;
	ftt_object_put(&program->object);
	return ERR_PTR(-ENOMEM);
}

/* The place means something only once the operand has passed its check against the extent. */
static int list_resolve(struct builder *b, const struct drm_ftt_operand *operand,
			struct ftt_extent *extent, struct ftt_buffer *place)
{
	struct ftt_bo *bo;

	*extent = (struct ftt_extent){};
	*place = (struct ftt_buffer){};
	if (!operand->buffer)
		return 0;
	bo = list_hold_buffer(b, operand->buffer);
	if (IS_ERR(bo))
		return PTR_ERR(bo);
	*extent = (struct ftt_extent){ bo, 0, bo->place.bytes, bo->group };
	if (bo->pages) {
		extent->space = bo->pages;
		extent->base = offset_in_page(bo->pages->address);
		extent->read_only = bo->pages->read_only;
		extent->compare = ftt_pages_compare;
	}
	*place = bo->place;
	place->offset += operand->offset;
	place->bytes -= operand->offset;
	if (bo->group && operand->core < list_cores(b)) {
		place->kind = FTT_BUFFER_L1;
		place->where = ftt_rect_core_xy(&b->part->home, operand->core);
		FTT_BUFFER_CORE(place) = operand->core;
	}
	return 0;
}

static int list_add_arg(struct builder *b, const struct drm_ftt_arg *arg)
{
	struct ftt_run *run = b->run;
	u32 value = arg->value;
	struct ftt_extent extent;
	int err;

	err = list_resolve(b, &arg->operand, &extent, &run->buffers[run->nr_buffers]) ?:
	      ftt_arg_check(arg, &extent, list_cores(b), b->why);
	if (err)
		return err;
	if (extent.space) {
		if (run->nr_buffers == DRM_FTT_MAX_BUFFER_ARGS)
			return ftt_refuse(b->why, -E2BIG, "more than %u arguments name buffers",
					  DRM_FTT_MAX_BUFFER_ARGS);
		value = run->nr_buffers++;
	}
	for (u32 processor = 0; processor < FTT_PROCESSORS; processor++) {
		u32 index = run->nr_args[processor];

		if (!(arg->processors & BIT(processor)))
			continue;
		if (index == DRM_FTT_MAX_ARGS)
			return ftt_refuse(b->why, -E2BIG, "processor %u has more than %u arguments",
					  processor, DRM_FTT_MAX_ARGS);
		run->args[processor][index] = value;
		run->is_buffer[processor] |= extent.space ? BIT(index) : 0;
		run->nr_args[processor]++;
	}
	return 0;
}

static int list_add_run(struct builder *b, const struct drm_ftt_op *op)
{
	struct ftt_program *program = list_hold_program(b, op->program);
	struct ftt_extent extent;
	struct ftt_buffer log;
	struct ftt_run *run;
	int err;

	err = PTR_ERR_OR_ZERO(program) ?: list_resolve(b, &op->out, &extent, &log) ?:
	      ftt_log_check(&op->out, &extent, list_cores(b), b->why) ?:
	      ftt_array_check(&op->args, "args", 0, FTT_PROCESSORS * DRM_FTT_MAX_ARGS, b->why) ?:
	      ftt_array_check(&op->cbs, "cbs", 0, DRM_FTT_MAX_CBS, b->why);
	if (err)
		return err;
	b->run = b->run ?: kmalloc(sizeof(*run), GFP_KERNEL);
	run = b->run;
	if (!run)
		return -ENOMEM;
	memset(run, 0, sizeof(*run));
	run->program = &program->code;
	run->semaphores = op->semaphores;
	run->nr_cbs = op->cbs.count;
	for (u32 i = 0; !err && i < op->cbs.count; i++)
		err = ftt_array_read(&op->cbs, "cbs", i, &run->cbs[i], sizeof(run->cbs[i]), b->why);
	for (u32 i = 0; !err && i < op->args.count; i++) {
		struct drm_ftt_arg arg;

		err = ftt_array_read(&op->args, "args", i, &arg, sizeof(arg), b->why) ?:
		      list_add_arg(b, &arg);
	}
	run->has_log = op->out.buffer;
	if (run->has_log)
		run->buffers[run->nr_buffers++] = log;
	return err ?: ftt_commands_add_run(&b->list->commands, run, b->why);
}

static int list_add_op(struct builder *b, const struct drm_ftt_array *ops, u32 index)
{
	struct ftt_extent extents[FTT_OPERANDS];
	struct ftt_op *op = &b->bound->whole.op;
	struct drm_ftt_op given;
	int err;

	err = ftt_op_copy_in(op, &given, ops, index, b->why);
	if (!err && op->type == DRM_FTT_OP_RUN && b->part->shared)
		return ftt_refuse(b->why, -EINVAL,
				  "a shared group runs only built-in ops; a program needs an exclusive one");
	if (!err && op->type == DRM_FTT_OP_RUN)
		return list_add_run(b, &given);
	for (u32 i = 0; !err && i < FTT_OPERANDS; i++)
		if (op->bytes[i])
			err = list_resolve(b, &op->tensor[i].at, &extents[i],
					   &b->bound->whole.places[i]);
	return err ?: ftt_op_check_extents(op, extents, list_cores(b), b->why) ?:
	       ftt_commands_add_op(&b->list->commands, &b->client->fdev->ops, b->bound, b->why);
}

static int list_find_dirty(struct ftt_list *list, u32 nr_buffers)
{
	unsigned long handle;
	struct ftt_bo *bo;

	xa_for_each(&list->buffers, handle, bo) {
		if (ftt_is_clean(&bo->dirty))
			continue;
		list->dirty = list->dirty ?:
			      kvmalloc_array(nr_buffers, sizeof(*list->dirty), GFP_KERNEL_ACCOUNT);
		if (!list->dirty)
			return -ENOMEM;
		list->dirty[list->nr_dirty++] = &bo->dirty;
	}
	return 0;
}

static int list_add_times(struct builder *b, const struct drm_ftt_operand *times, u32 nr_ops)
{
	struct ftt_extent extent;

	return list_resolve(b, times, &extent, &b->list->commands.times) ?:
	       ftt_times_check(times, &extent, nr_ops, list_cores(b), b->why);
}

static int list_build(struct builder *b, const struct drm_ftt_array *ops,
		      const struct drm_ftt_operand *times)
{
	int err = times ? list_add_times(b, times, ops->count) : 0;

	if (err)
		return err;
	b->bound = kmalloc(sizeof(*b->bound), GFP_KERNEL);
	if (!b->bound)
		return -ENOMEM;
	for (u32 i = 0; !err && i < ops->count; i++) {
		err = fatal_signal_pending(current) ? -EINTR : list_add_op(b, ops, i);
		if (err)
			b->why->op = i;
		cond_resched();
	}
	kfree(b->bound);
	kfree(b->run);
	return err ?: list_find_dirty(b->list, b->nr_buffers);
}

/**
 * ftt_list_create() - Make a list.
 * @client: The file.
 * @type: &ftt_list_type, or &ftt_job_list_type.
 * @handle: The handle of its group.
 * @ops: In userspace.
 * @times: Where each job writes the clocks of its ops, or NULL.
 * @why: The reason for a refusal, and the op at fault.
 *
 * Return: The list, without a handle; or an ERR_PTR().
 */
struct ftt_list *ftt_list_create(struct ftt_client *client, const struct ftt_object_type *type,
				 u32 handle, const struct drm_ftt_array *ops,
				 const struct drm_ftt_operand *times, struct ftt_reason *why)
{
	int err = ftt_array_check(ops, "ops", 1, DRM_FTT_MAX_OPS, why);
	struct ftt_group *group;
	struct ftt_list *list;

	if (err)
		return ERR_PTR(err);
	list = ftt_object_create(client, type, why);
	if (IS_ERR(list))
		return list;
	group = ftt_object_find(client, handle, &ftt_group_type, why);
	if (IS_ERR(group)) {
		ftt_object_put(&list->object);
		return ERR_CAST(group);
	}
	list->group = group;
	ftt_commands_init(&list->commands, &group->part->chunks, &group->part->shape,
			  &list->object.charge);
	if (group->part->shared) {
		list->commands.shared = true;
		list->commands.elastic = group->part->shared->claim.elastic;
		list->commands.fit = ftt_queue_shape(&group->part->queue);
	}
	xa_init_flags(&list->buffers, XA_FLAGS_ACCOUNT);
	xa_init_flags(&list->programs, XA_FLAGS_ACCOUNT);

	err = list_build(&(struct builder){ client, list, group->part, .why = why }, ops, times);
	if (!err)
		return list;
	ftt_object_put(&list->object);
	return ERR_PTR(err);
}

int ftt_list_create_ioctl(struct ftt_client *client, struct drm_ftt_list_create *args,
			  struct ftt_reason *why)
{
	int err = ftt_check_flags(args->flags, DRM_FTT_LIST_CHECK | DRM_FTT_LIST_TIMED, args->pad, why);
	const struct drm_ftt_operand *times = args->flags & DRM_FTT_LIST_TIMED ? &args->times : NULL;
	struct ftt_list *list;

	if (err)
		return err;
	if (args->flags & DRM_FTT_LIST_CHECK)
		return args->group ? ftt_refuse(why, -EINVAL, "a check takes no group") :
				     ftt_ops_check(&args->ops, why);
	list = ftt_list_create(client, &ftt_list_type, args->group, &args->ops, times, why);
	return PTR_ERR_OR_ZERO(list) ?: ftt_object_publish(client, &list->object, &args->handle, why);
}
