// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps a shared partition's jobs between its turns. Each turn has a fresh ring, so the jobs that
 * the last one left are written to it again, the first from the step that it had reached.
 */
#include <linux/delay.h>

#include "exec/encode.h"
#include "exec/park.h"
#include "exec/trace.h"

/* Of a long queue, a turn starts with this many slots, and gets two more for each that it ends. */
#define FIRST_SLOTS	32
#define RETRY_MS	10

/* Makes a new queue a shared partition's, which wakes @scheduler when it wants cores. */
void ftt_queue_share(struct ftt_queue *queue, struct work_struct *scheduler)
{
	queue->scheduler = scheduler;
	queue->parked = true;
	queue->slot_limit = 0;
}

bool ftt_queue_has_work(struct ftt_queue *queue)
{
	guard(spinlock_bh)(&queue->lock);
	return !list_empty(&queue->running) || !list_empty(&queue->ready);
}

void ftt_queue_note_waiting_locked(struct ftt_queue *queue)
{
	struct ftt_rect wanted = { queue->id.x, queue->id.y, queue->shape.width,
				   queue->shape.height };
	bool waiting = queue->parked && !list_empty(&queue->ready);

	lockdep_assert_held(&queue->lock);
	if (waiting == !!queue->waiting_since)
		return;
	if (waiting) {
		trace_ftt_turn(&queue->id, &wanted, "waiting");
		queue_work(queue->wq, queue->scheduler);
	} else {
		queue->waited_ns += ktime_get() - queue->waiting_since;
	}
	queue->waiting_since = waiting ? ktime_get() : 0;
	WRITE_ONCE(queue->status->waiting, waiting);
}

/* How long the queue has had work and no cores, and whether it is so now. */
u64 ftt_queue_waited_ns(struct ftt_queue *queue, bool *waiting)
{
	guard(spinlock_bh)(&queue->lock);
	*waiting = queue->waiting_since;
	return queue->waited_ns + (*waiting ? ktime_get() - queue->waiting_since : 0);
}

/* For a job that may start, but cannot have a slot now. */
void ftt_queue_defer_locked(struct ftt_queue *queue, struct ftt_job *job)
{
	list_move_tail(&job->link, &queue->ready);
	ftt_queue_note_waiting_locked(queue);
}

/* Gives slots to the jobs that are ready, as far as the turn allows. The caller rings. */
void ftt_queue_feed_locked(struct ftt_queue *queue)
{
	if (!queue->slot_limit)
		return;
	queue->slot_limit = max(queue->slot_limit, FIRST_SLOTS + 2 * queue->slots_ended);
	while (!list_empty(&queue->ready) && queue->slots_pushed < queue->slot_limit) {
		struct ftt_job *job = list_first_entry(&queue->ready, struct ftt_job, link);
		struct ftt_slot slot = *job->slot;

		if (job->step)
			ftt_commands_seek(job->commands, job->step, &slot);
		ftt_queue_write_slot_locked(queue, job, &slot);
	}
	if (list_empty(&queue->ready))
		queue->slot_limit = U64_MAX;
}

/**
 * ftt_queue_unpark() - Give the jobs to the leader of a turn that is about to begin.
 * @queue: The queue, whose reports have been renewed.
 * @window: Aimed at that core.
 * @nonce: The turn's.
 *
 * Return: False if the queue has failed, and the turn must not begin.
 */
bool ftt_queue_unpark(struct ftt_queue *queue, struct ftt_window *window, u32 nonce)
{
	guard(spinlock_bh)(&queue->lock);
	if (queue->cause)
		return false;
	queue->window = window;
	queue->nonce = nonce;
	queue->parked = false;
	queue->entering = true;
	queue->slot_limit = FIRST_SLOTS;
	ftt_queue_note_waiting_locked(queue);
	ftt_queue_feed_locked(queue);
	ftt_queue_kick_locked(queue, true);
	return true;
}

/* The cores have entered, and the time until now was not the first job's. */
void ftt_queue_start_clock(struct ftt_queue *queue)
{
	guard(spinlock_bh)(&queue->lock);
	queue->entering = false;
	queue->started = ktime_get();
}

/* Writes nothing more to the leader, which is about to be asked to yield. */
void ftt_queue_stop_feeding(struct ftt_queue *queue)
{
	guard(spinlock_bh)(&queue->lock);
	ftt_queue_kick_locked(queue, true);
	queue->slot_limit = 0;
}

/**
 * ftt_queue_park() - Take back the jobs that a turn has not finished.
 * @queue: The queue, whose leader has yielded.
 * @position: Where it says that it did.
 */
void ftt_queue_park(struct ftt_queue *queue, u32 position)
{
	struct ftt_job *job;

	/* The leader reported its last completion first. */
	dma_rmb();
	guard(spinlock_bh)(&queue->lock);
	ftt_queue_poll_card_locked(queue);
	job = list_first_entry_or_null(&queue->running, struct ftt_job, link);
	if (position && !(job && ftt_commands_advance(job->commands, &job->step, position)))
		ftt_queue_fail_locked(queue, DRM_FTT_CAUSE_PROTOCOL);
	if (queue->cause)
		return;
	if (job)
		job->ran_ns += ftt_queue_lap_locked(queue);
	list_splice_init(&queue->running, &queue->ready);
	queue->slots_pushed = 0;
	queue->slots_rung = 0;
	queue->slots_ended = 0;
	queue->parked = true;
	ftt_queue_note_waiting_locked(queue);
	ftt_queue_kick_locked(queue, true);
}

/* The cores that the queue's jobs have to be planned for. */
struct ftt_shape ftt_queue_shape(struct ftt_queue *queue)
{
	guard(spinlock_bh)(&queue->lock);
	return queue->shape;
}

bool ftt_queue_suits_locked(const struct ftt_queue *queue, const struct ftt_commands *commands)
{
	return commands->fit.width == queue->shape.width &&
	       commands->fit.height == queue->shape.height;
}

/**
 * ftt_queue_reshape() - Have the jobs planned again, since the next turns are on other cores.
 * @queue: The queue, which is parked.
 * @rect: Has the shape of those cores.
 */
void ftt_queue_reshape(struct ftt_queue *queue, const struct ftt_rect *rect)
{
	guard(spinlock_bh)(&queue->lock);
	queue->shape.width = rect->width;
	queue->shape.height = rect->height;
	WRITE_ONCE(queue->status->cores, ftt_rect_cores(rect));
	if (queue->errand)
		ftt_queue_end_errand_locked(queue, -EAGAIN);
	list_splice_init(&queue->ready, &queue->held);
	ftt_queue_note_waiting_locked(queue);
	ftt_queue_kick_locked(queue, true);
}

/* Without memory, the queue finds that the job still does not suit it, and calls this again. */
void ftt_queue_refit(struct ftt_job *job, struct ftt_queue *queue)
{
	struct ftt_shape shape = ftt_queue_shape(queue);

	if (ftt_commands_refit(job->commands, &shape))
		msleep(RETRY_MS);
}
