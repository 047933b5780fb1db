// SPDX-License-Identifier: GPL-2.0-only
/* Has the card zero new DRAM and L1, for a job that needs it or in the background. */
#include <linux/delay.h>
#include <linux/sizes.h>
#include <linux/wait_bit.h>

#include "exec/encode.h"
#include "exec/park.h"
#include "exec/partition.h"
#include "mem/scrub.h"

/* A smaller buffer is zeroed in less time than a core takes to boot. */
#define BACKGROUND_BYTES	SZ_32M
/* What one errand zeroes, for each of its cores; and how much of that may be for later jobs. */
#define SLICE_BYTES		SZ_64M
#define AHEAD_BYTES		SZ_1M
#define MAX_FILLS		256
/* How soon a job that cannot get on looks again, and so sees that its queue has failed. */
#define RETRY_MS		10

/**
 * struct scrub_batch - One errand.
 * @part: Who runs it.
 * @commands: Its fills.
 * @error: Why they could not all be encoded, or zero.
 * @room: How many more bytes it may take on.
 * @claims: The buffers that it has claimed.
 */
struct scrub_batch {
	struct ftt_partition *part;
	struct ftt_commands commands;
	int error;
	u64 room;
	struct ftt_dirty *claims;
};

static u32 scrub_spans(const struct ftt_device *fdev, const struct ftt_dirty *dirty)
{
	return dirty->place->kind == FTT_BUFFER_INTERLEAVED ? fdev->hw.grid.banks.count : 1;
}

static void scrub_begin(struct scrub_batch *batch, struct ftt_partition *part)
{
	struct ftt_shape shape = ftt_queue_shape(&part->queue);

	*batch = (struct scrub_batch){ .part = part };
	batch->room = (u64)SLICE_BYTES * shape.width * shape.height;
	ftt_commands_init(&batch->commands, &part->chunks, &shape, NULL);
}

/* Each bank's part of an interleaved buffer is filled on its own, in long writes. */
static int scrub_add_fills(struct scrub_batch *batch, const struct ftt_dirty *dirty)
{
	struct ftt_device *fdev = batch->part->fdev;
	struct ftt_buffer place = *dirty->place;
	struct ftt_reason why;
	int err = 0;

	place.offset = dirty->clean;
	place.bytes = dirty->clean_next - dirty->clean;
	for (u32 bank = 0; !err && bank < scrub_spans(fdev, dirty); bank++) {
		if (dirty->place->kind == FTT_BUFFER_INTERLEAVED) {
			place.kind = FTT_BUFFER_BANK;
			place.where = bank;
			place.address = dirty->place->bank_address[bank];
		}
		err = ftt_commands_add_move(&batch->commands, &fdev->ops, &place, NULL, &why);
	}
	return err;
}

static void scrub_release(struct ftt_dirty *dirty, bool zeroed)
{
	if (zeroed)
		smp_store_release(&dirty->clean, dirty->clean_next); /* for ftt_is_clean() */
	/* A full barrier, for the next claimer and as wake_up_var() requires. */
	xchg(&dirty->claimer, NULL);
	wake_up_var(&dirty->claimer);
}

/* Takes on as much of a buffer as it can. Returns whether the errand will leave it all clean. */
static bool scrub_claim(struct scrub_batch *batch, struct ftt_dirty *dirty)
{
	u32 spans = scrub_spans(batch->part->fdev, dirty);

	if (ftt_is_clean(dirty))
		return true;
	if (READ_ONCE(dirty->claimer) == batch)
		return dirty->clean_next == dirty->bytes;
	if (batch->error || !batch->room || batch->commands.count >= MAX_FILLS ||
	    cmpxchg(&dirty->claimer, NULL, batch))
		return false;
	if (ftt_is_clean(dirty)) {
		scrub_release(dirty, false);
		return true;
	}
	dirty->clean_next = min(dirty->bytes,
				dirty->clean + ALIGN(DIV_ROUND_UP(batch->room, spans), FTT_PAGE_BYTES));
	dirty->next_claim = batch->claims;
	batch->claims = dirty;
	batch->room -= min(batch->room, (dirty->clean_next - dirty->clean) * spans);
	batch->error = scrub_add_fills(batch, dirty);
	return dirty->clean_next == dirty->bytes;
}

/* Runs the errand, and gives up its claims. */
static int scrub_finish(struct scrub_batch *batch)
{
	int err = batch->error;

	if (!err && batch->claims)
		err = ftt_queue_run_errand(&batch->part->queue, &batch->commands);
	for (struct ftt_dirty *dirty = batch->claims, *next; dirty; dirty = next) {
		next = dirty->next_claim;
		scrub_release(dirty, !err);
	}
	ftt_commands_release(&batch->commands);
	return err;
}

/* Returns the index of the first buffer from @first on that is not clean, or their count. */
static u32 scrub_first_dirty(const struct ftt_scrubbed_job *job, u32 first)
{
	while (first < job->count && ftt_is_clean(job->buffers[first]))
		first++;
	return first;
}

bool ftt_scrub_is_done(const struct ftt_scrubbed_job *job)
{
	return scrub_first_dirty(job, 0) == job->count;
}

static bool scrub_claim_all(struct scrub_batch *batch, const struct ftt_scrubbed_job *job, u32 first)
{
	while (first < job->count && scrub_claim(batch, job->buffers[first]))
		first++;
	return first == job->count;
}

/* Returns the next job in the queue that is waiting for this step, or NULL. */
static struct ftt_scrubbed_job *scrub_next_job(struct ftt_queue *queue, struct ftt_scrubbed_job *job)
{
	struct ftt_job *next = &job->job;

	do
		next = ftt_queue_next_held(queue, next);
	while (next && next->prepare != ftt_scrub_prepare);
	return next ? container_of(next, struct ftt_scrubbed_job, job) : NULL;
}

/* Each errand empties the ring, so it also takes the small buffers of the jobs that follow. */
static void scrub_claim_ahead(struct scrub_batch *batch, struct ftt_scrubbed_job *job)
{
	batch->room = min(batch->room, (u64)AHEAD_BYTES * ftt_partition_cores(batch->part));
	do
		job = scrub_next_job(&batch->part->queue, job);
	while (job && scrub_claim_all(batch, job, 0));
}

/**
 * ftt_scrub_prepare() - Zero what is left of a job's buffers, or wait while another does.
 * @base: Part of a &struct ftt_scrubbed_job.
 * @queue: Its queue.
 */
void ftt_scrub_prepare(struct ftt_job *base, struct ftt_queue *queue)
{
	struct ftt_scrubbed_job *job = container_of(base, struct ftt_scrubbed_job, job);
	struct scrub_batch batch;

	for (u32 i = 0; (i = scrub_first_dirty(job, i)) < job->count; cond_resched()) {
		struct ftt_dirty *dirty = job->buffers[i];

		if (READ_ONCE(queue->cause))
			return;
		WRITE_ONCE(dirty->wanted, true);
		scrub_begin(&batch, ftt_queue_partition(queue));
		if (scrub_claim_all(&batch, job, i) && batch.claims)
			scrub_claim_ahead(&batch, job);
		if (!batch.claims)
			wait_var_event_timeout(&dirty->claimer, !READ_ONCE(dirty->claimer),
					       msecs_to_jiffies(RETRY_MS));
		/* Without memory, or if the group has changed its shape, it can only try again. */
		if (scrub_finish(&batch) && !READ_ONCE(queue->cause))
			msleep(RETRY_MS);
	}
	while ((job = scrub_next_job(queue, job)) && ftt_scrub_is_done(job))
		job->job.prepare = NULL;
}

/* Returns the background's next buffer, referenced, and drops those that no longer need it. */
static struct ftt_dirty *scrub_take_slice(struct ftt_scrub *scrub, u32 epoch)
{
	struct ftt_dirty *dirty;

	for (;; cond_resched()) {
		guard(spinlock)(&scrub->lock);
		dirty = list_first_entry_or_null(&scrub->buffers, struct ftt_dirty, link);
		if (!dirty || scrub->paused || epoch != READ_ONCE(scrub->fdev->epoch))
			return NULL;
		/* The addresses of a buffer from before a chip reset may be someone else's by now. */
		if (dirty->epoch == epoch && !ftt_is_clean(dirty) && !READ_ONCE(dirty->wanted)) {
			drm_gem_object_get(dirty->gem);
			scrub->slice = dirty;
			return dirty;
		}
		list_del_init(&dirty->link);
	}
}

static void scrub_put_slice(struct ftt_scrub *scrub)
{
	drm_gem_object_put(scrub->slice->gem);
	scoped_guard(spinlock, &scrub->lock)
		WRITE_ONCE(scrub->slice, NULL);
	smp_mb(); /* as wake_up_var() requires */
	wake_up_var(&scrub->slice);
}

/* Whatever this leaves undone, for any reason, falls to each buffer's first user. */
static void scrub_background(struct work_struct *work)
{
	static const struct ftt_request one_core = { .borrow = true };
	struct ftt_scrub *scrub = container_of(work, struct ftt_scrub, work);
	struct ftt_device *fdev = scrub->fdev;
	struct ftt_partition *part;
	struct scrub_batch batch;
	struct ftt_dirty *dirty;
	struct ftt_reason why;
	int err = 0;

	if (!scrub_take_slice(scrub, READ_ONCE(fdev->epoch)))
		return;
	scrub_put_slice(scrub);
	part = ftt_partition_create(fdev, &one_core, FTT_CB_ARENA_BYTES, NULL, NULL, &why);
	if (IS_ERR(part))
		return;
	while (!err && !ftt_pool_wanted(&fdev->pool) && (dirty = scrub_take_slice(scrub, part->epoch))) {
		scrub_begin(&batch, part);
		/* Only a job can have claimed it, and that job's group will see to the rest. */
		if (!scrub_claim(&batch, dirty) && !batch.claims)
			WRITE_ONCE(dirty->wanted, true);
		err = scrub_finish(&batch);
		scrub_put_slice(scrub);
	}
	ftt_partition_cancel(part);
	ftt_partition_put(part);
}

void ftt_scrub_init(struct ftt_scrub *scrub, struct ftt_device *fdev)
{
	scrub->fdev = fdev;
	spin_lock_init(&scrub->lock);
	INIT_LIST_HEAD(&scrub->buffers);
	INIT_WORK(&scrub->work, scrub_background);
}

/**
 * ftt_scrub_offer() - Let the background start on a new buffer, if that is worth it.
 * @scrub: The background.
 * @dirty: The buffer, which is getting its handle.
 */
void ftt_scrub_offer(struct ftt_scrub *scrub, struct ftt_dirty *dirty)
{
	if (dirty->bytes * scrub_spans(scrub->fdev, dirty) < BACKGROUND_BYTES)
		return;
	guard(spinlock)(&scrub->lock);
	list_add_tail(&dirty->link, &scrub->buffers);
	if (!scrub->paused)
		queue_work(system_long_wq, &scrub->work);
}

/**
 * ftt_scrub_withdraw() - Take a buffer from the background, so that it can be freed at once.
 * @scrub: The background.
 * @dirty: The buffer, which is losing its handle.
 */
void ftt_scrub_withdraw(struct ftt_scrub *scrub, struct ftt_dirty *dirty)
{
	scoped_guard(spinlock, &scrub->lock)
		list_del_init(&dirty->link);
	wait_var_event_killable(&scrub->slice, READ_ONCE(scrub->slice) != dirty);
}

/* Stops the background until ftt_scrub_resume(). Its core is free on return. */
void ftt_scrub_pause(struct ftt_scrub *scrub)
{
	scoped_guard(spinlock, &scrub->lock)
		scrub->paused = true;
	cancel_work_sync(&scrub->work);
}

void ftt_scrub_resume(struct ftt_scrub *scrub)
{
	guard(spinlock)(&scrub->lock);
	scrub->paused = false;
	queue_work(system_long_wq, &scrub->work);
}
