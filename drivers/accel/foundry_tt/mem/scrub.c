// SPDX-License-Identifier: GPL-2.0-only
/*
 * New DRAM and L1 read as zero, and the card does the zeroing. A free core works through
 * large buffers in slices, between which it gives way to anyone who wants cores. Whatever
 * is left when a buffer is first used, the using partition does, as a job just ahead.
 */
#include <drm/drm_drv.h>
#include <linux/sizes.h>
#include <linux/wait_bit.h>

#include "exec/encode.h"
#include "exec/partition.h"
#include "params.h"

/* A smaller buffer is zeroed in less time than a core takes to boot. */
#define BACKGROUND_BYTES	SZ_32M
#define SLICE_BYTES		SZ_64M

struct scrub_job {
	struct ftt_job job;
	struct ftt_partition *part;
	struct ftt_commands commands;
	struct ftt_dependency *after;
	u32 nr_after;
	u32 count;
	struct {
		struct ftt_dirty *dirty;
		u64 end;
	} buffers[];
};

static u32 spans(const struct ftt_device *fdev, const struct ftt_dirty *dirty)
{
	return dirty->place->kind == FTT_BUFFER_INTERLEAVED ? fdev->hw.grid.banks.count : 1;
}

static void free_job(struct scrub_job *job)
{
	for (u32 i = 0; i < job->count; i++)
		drm_gem_object_put(job->buffers[i].dirty->gem);
	for (u32 i = 0; i < job->nr_after; i++)
		ftt_partition_put(ftt_queue_partition(job->after[i].queue));
	ftt_commands_release(&job->commands);
	kvfree(job->after);
	kvfree(job);
}

static void job_done(struct ftt_job *base, int error)
{
	struct scrub_job *job = container_of(base, struct scrub_job, job);

	scoped_guard(mutex, &job->part->fdev->scrub.lock) {
		for (u32 i = 0; i < job->count; i++) {
			struct ftt_dirty *dirty = job->buffers[i].dirty;

			/* A job that has been taken over proves nothing: a later one zeroes again. */
			if (dirty->part != job->part || dirty->seqno != base->seqno)
				continue;
			dirty->part = NULL;
			if (!error)
				WRITE_ONCE(dirty->clean, job->buffers[i].end);
		}
	}
	free_job(job);
}

static struct scrub_job *new_job(struct ftt_partition *part, u32 buffers)
{
	struct scrub_job *job = kvzalloc(struct_size(job, buffers, buffers), GFP_KERNEL_ACCOUNT);

	if (!job)
		return NULL;
	job->part = part;
	ftt_commands_init(&job->commands, &part->fdev->hw, &part->shape);
	job->after = kvcalloc(buffers, sizeof(*job->after), GFP_KERNEL_ACCOUNT);
	if (job->after)
		return job;
	free_job(job);
	return NULL;
}

/* Each bank's part of an interleaved buffer is filled on its own, in long writes. */
static int add_fills(struct scrub_job *job, struct ftt_dirty *dirty, u64 end)
{
	struct ftt_device *fdev = job->part->fdev;
	struct drm_ftt_op op = { .type = DRM_FTT_OP_FILL, .bytes = end - dirty->clean };
	struct ftt_buffer places[FTT_OPERANDS] = { [FTT_OUT] = *dirty->place };
	struct ftt_reason why;
	int err = 0;

	places[FTT_OUT].offset = dirty->clean;
	if (dirty->place->kind == FTT_BUFFER_OWN_L1)
		op.out.core = DRM_FTT_EVERY_CORE;
	for (u32 bank = 0; !err && bank < spans(fdev, dirty); bank++) {
		if (dirty->place->kind == FTT_BUFFER_INTERLEAVED) {
			places[FTT_OUT].kind = FTT_BUFFER_BANK;
			places[FTT_OUT].where = bank;
			places[FTT_OUT].address = dirty->place->bank_address[bank];
		}
		err = ftt_commands_add_op(&job->commands, &fdev->ops, &op, places, &why);
	}
	drm_gem_object_get(dirty->gem);
	job->buffers[job->count].dirty = dirty;
	job->buffers[job->count++].end = end;
	return err;
}

/* Frees the job if it cannot be queued. */
static int submit(struct scrub_job *job, bool background, u64 *seqno)
{
	int err;

	job->job = (struct ftt_job){
		.slot = &job->commands.slot,
		.timeout_ms = ftt_job_timeout_ms,
		.after = job->after,
		.nr_after = job->nr_after,
		.done = job_done,
	};
	err = ftt_queue_submit(&job->part->queue, &job->job, false, seqno);
	if (err) {
		free_job(job);
		return err;
	}
	/* The lock keeps job_done() waiting. */
	for (u32 i = 0; i < job->count; i++) {
		job->buffers[i].dirty->part = job->part;
		job->buffers[i].dirty->seqno = *seqno;
		job->buffers[i].dirty->background = background;
	}
	return 0;
}

static int claim(struct scrub_job *job, struct ftt_dirty *dirty)
{
	struct ftt_queue *other = dirty->part ? &dirty->part->queue : NULL;
	bool reliable = false;

	if (ftt_is_clean(dirty) || dirty->part == job->part)
		return 0;
	if (other) {
		/* Read first: once a queue has failed, what it has completed is final. */
		bool failed = READ_ONCE(other->cause);

		smp_rmb(); /* pairs with the queue's lock */
		reliable = !dirty->background &&
			   (!failed || ftt_queue_has_completed(other, dirty->seqno));
		job->after[job->nr_after++] = (struct ftt_dependency){
			&ftt_partition_get(dirty->part)->queue, dirty->seqno, !reliable
		};
	}
	return reliable ? 0 : add_fills(job, dirty, dirty->bytes);
}

/**
 * ftt_scrub_before_use() - See that some buffers are zeroed before a partition's next job.
 * @part: The partition.
 * @buffers: What the job uses; the caller holds them.
 * @count: How many.
 *
 * Return: Zero, -ENOMEM, -ENODEV, or as ftt_queue_submit().
 */
int ftt_scrub_before_use(struct ftt_partition *part, struct ftt_dirty **buffers, u32 count)
{
	static const struct drm_ftt_op nop = { .type = DRM_FTT_OP_NOP };
	struct ftt_device *fdev = part->fdev;
	struct scrub_job *job;
	int err = 0, cookie;
	u64 seqno;

	guard(mutex)(&fdev->scrub.lock);
	job = new_job(part, count);
	if (!job)
		return -ENOMEM;
	if (!drm_dev_enter(&fdev->drm, &cookie)) {
		free_job(job);
		return -ENODEV;
	}
	for (u32 i = 0; !err && i < count; i++)
		err = claim(job, buffers[i]);
	/* With nothing to zero, the job only waits for those that do. */
	if (!err && !job->count && job->nr_after)
		err = ftt_commands_add_op(&job->commands, &fdev->ops, &nop, NULL, NULL);
	drm_dev_exit(cookie);
	if (err || !job->commands.count) {
		free_job(job);
		return err;
	}
	return submit(job, false, &seqno);
}

/* Returns the next buffer for the background, dropping those that no longer need it. */
static struct ftt_dirty *next_buffer(struct ftt_scrub *scrub)
{
	struct ftt_dirty *dirty, *next;

	list_for_each_entry_safe(dirty, next, &scrub->buffers, link) {
		if (!ftt_is_clean(dirty) && !dirty->part)
			return dirty;
		list_del_init(&dirty->link);
	}
	return NULL;
}

static int start_slice(struct ftt_partition *part, u64 *seqno)
{
	struct ftt_scrub *scrub = &part->fdev->scrub;
	struct ftt_dirty *dirty;
	struct scrub_job *job;
	u64 slice;
	int err;

	guard(mutex)(&scrub->lock);
	dirty = next_buffer(scrub);
	job = dirty ? new_job(part, 1) : NULL;
	if (!job)
		return -ENOENT;
	slice = ALIGN(SLICE_BYTES / spans(part->fdev, dirty), FTT_PAGE_BYTES);
	err = add_fills(job, dirty, min(dirty->bytes, dirty->clean + slice));
	if (err) {
		free_job(job);
		return err;
	}
	err = submit(job, true, seqno);
	if (!err)
		WRITE_ONCE(scrub->slice, dirty);
	return err;
}

static bool has_work(struct ftt_scrub *scrub)
{
	guard(mutex)(&scrub->lock);
	return next_buffer(scrub);
}

/* Whatever this leaves undone, for any reason, falls to each buffer's first user. */
static void background(struct work_struct *work)
{
	static const struct ftt_request one_core = {
		.shapes = { { .width = 1, .height = 1 } }, .nr_shapes = 1, .borrow = true,
	};
	struct ftt_device *fdev = container_of(work, struct ftt_device, scrub.work);
	struct ftt_partition *part;
	struct ftt_reason why;
	u64 seqno;

	if (!has_work(&fdev->scrub))
		return;
	part = ftt_partition_create(fdev, &one_core, FTT_CB_ARENA_BYTES, NULL, &why);
	if (IS_ERR(part))
		return;
	while (!ftt_pool_wanted(&fdev->pool) && !start_slice(part, &seqno)) {
		ftt_queue_wait(&part->queue, seqno, KTIME_MAX);
		flush_work(&part->queue.retire);
		WRITE_ONCE(fdev->scrub.slice, NULL);
		smp_mb(); /* as wake_up_var() requires */
		wake_up_var(&fdev->scrub.slice);
	}
	ftt_partition_cancel(part);
	ftt_partition_put(part);
}

void ftt_scrub_init(struct ftt_scrub *scrub)
{
	mutex_init(&scrub->lock);
	INIT_LIST_HEAD(&scrub->buffers);
	INIT_WORK(&scrub->work, background);
}

/**
 * ftt_scrub_offer() - Let the background start on a new buffer, if that is worth it.
 * @fdev: The card, which the caller keeps from being removed.
 * @dirty: The buffer, which is getting its handle.
 */
void ftt_scrub_offer(struct ftt_device *fdev, struct ftt_dirty *dirty)
{
	if (dirty->bytes * spans(fdev, dirty) < BACKGROUND_BYTES)
		return;
	scoped_guard(mutex, &fdev->scrub.lock)
		list_add_tail(&dirty->link, &fdev->scrub.buffers);
	queue_work(system_long_wq, &fdev->scrub.work);
}

/**
 * ftt_scrub_withdraw() - Take a buffer from the background, so that it can be freed at once.
 * @fdev: The card.
 * @dirty: The buffer, which is losing its handle.
 */
void ftt_scrub_withdraw(struct ftt_device *fdev, struct ftt_dirty *dirty)
{
	scoped_guard(mutex, &fdev->scrub.lock)
		list_del_init(&dirty->link);
	wait_var_event_killable(&fdev->scrub.slice, READ_ONCE(fdev->scrub.slice) != dirty);
}
