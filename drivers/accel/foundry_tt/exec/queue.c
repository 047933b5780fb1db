// SPDX-License-Identifier: GPL-2.0-only
/*
 * The data path. A submit is one slot and one doorbell, both posted; completion is a word
 * that the leader writes to host memory, which a timer polls while work is outstanding.
 */
#include <linux/mm.h>

#include "compat.h"
#include "exec/encode.h"
#include "exec/park.h"
#include "exec/trace.h"
#include "hw/noc.h"
#include "lib/poll.h"
#include "lib/ring.h"
#include "params.h"

/* A waiter spins this long before it sleeps. */
#define SPIN_NS		(20 * NSEC_PER_USEC)

static_assert(DRM_FTT_QUEUE_JOBS == FTT_RING_SLOTS);

int ftt_cause_errno(enum drm_ftt_cause cause)
{
	static const int errors[] = {
		[DRM_FTT_CAUSE_TIMEOUT] = -ETIMEDOUT,
		[DRM_FTT_CAUSE_KERNEL] = -EREMOTEIO,
		[DRM_FTT_CAUSE_STACK] = -EREMOTEIO,
		[DRM_FTT_CAUSE_TRAP] = -EREMOTEIO,
		[DRM_FTT_CAUSE_PROTOCOL] = -EPROTO,
		[DRM_FTT_CAUSE_CANCELLED] = -ECANCELED,
		[DRM_FTT_CAUSE_RESET] = -EIO,
		[DRM_FTT_CAUSE_NO_CORES] = -ENOSPC,
		[DRM_FTT_CAUSE_REMOVED] = -ENODEV,
		[DRM_FTT_CAUSE_EVICTED] = -ECONNABORTED,
	};

	return errors[cause];
}

static struct ftt_job *first_job(struct list_head *jobs)
{
	return list_first_entry_or_null(jobs, struct ftt_job, link);
}

/* Closes the span of time that began at @started, and opens the next. Returns the first's length. */
u64 ftt_queue_lap_locked(struct ftt_queue *queue)
{
	ktime_t now = ktime_get();
	u64 span = now - queue->started;

	if (!list_empty(&queue->running))
		queue->busy_ns += span;
	queue->started = now;
	return span;
}

/* Runs under the lock of the queue that is followed, so it cannot take the follower's. */
static int queue_wake_follower(struct wait_queue_entry *follow, unsigned int mode, int flags,
			       void *key)
{
	struct ftt_queue *queue = container_of(follow, struct ftt_queue, follow);
	const struct ftt_dependency *after = queue->awaited;

	if (ftt_queue_has_completed(after->queue, after->seqno) || ftt_queue_error(after->queue))
		queue_work(queue->wq, &queue->advance);
	return 0;
}

/* Has the queue woken for one dependency, or for none. */
static void queue_await(struct ftt_queue *queue, const struct ftt_dependency *after)
{
	if (queue->awaited == after)
		return;
	if (queue->awaited)
		remove_wait_queue(&queue->awaited->queue->wait, &queue->follow);
	queue->awaited = after;
	if (after)
		add_wait_queue(&after->queue->wait, &queue->follow);
}

void ftt_queue_fail_locked(struct ftt_queue *queue, enum drm_ftt_cause cause)
{
	lockdep_assert_held(&queue->lock);
	if (queue->cause)
		return;
	ftt_queue_lap_locked(queue);
	queue_await(queue, NULL);
	WRITE_ONCE(queue->cause, cause);
	queue_work(queue->recover_wq, &queue->recovery);
}

/* Returns zero if the job may start, -EAGAIN if not yet, or the error of one that it follows. */
static int queue_check_after(struct ftt_queue *queue, struct ftt_job *job)
{
	for (; job->nr_after; job->nr_after--) {
		const struct ftt_dependency *after = &job->after[job->nr_after - 1];
		int error;

		/* First wait and then look, so that no wake-up is missed. */
		queue_await(queue, after);
		error = ftt_queue_error(after->queue);
		if (!ftt_queue_has_completed(after->queue, after->seqno))
			return error ?: -EAGAIN;
	}
	queue_await(queue, NULL);
	return 0;
}

void ftt_queue_write_slot_locked(struct ftt_queue *queue, struct ftt_job *job,
				 const struct ftt_slot *slot)
{
	u32 index = ftt_ring_slot(queue->slots_pushed++, FTT_RING_SLOTS);

	if (list_empty(&queue->running))
		ftt_queue_lap_locked(queue);
	ftt_window_write(queue->window, FTT_L1_RING + index * FTT_SLOT_BYTES, (const u64 *)slot,
			 FTT_SLOT_BYTES / sizeof(u64));
	list_move_tail(&job->link, &queue->running);
	if (!queue->polling) {
		queue->polling = true;
		hrtimer_start(&queue->timer, FTT_POLL_MIN_NS, HRTIMER_MODE_REL_SOFT);
	}
}

static void queue_release(struct ftt_queue *queue, struct ftt_job *job)
{
	if (likely(queue->slots_pushed < queue->slot_limit))
		ftt_queue_write_slot_locked(queue, job, job->slot);
	else
		ftt_queue_defer_locked(queue, job);
}

static bool queue_is_idle(const struct ftt_queue *queue)
{
	return list_empty(&queue->running) && list_empty(&queue->ready);
}

static void queue_ring(struct ftt_queue *queue)
{
	if (queue->slots_rung == queue->slots_pushed)
		return;
	queue->slots_rung = queue->slots_pushed;
	ftt_window_signal(queue->window, FTT_L1_QUEUE, queue->slots_rung);
}

/* Gives the card every held job that may start. Returns the next, if it is due to be prepared. */
static struct ftt_job *queue_push(struct ftt_queue *queue, bool ring)
{
	struct ftt_job *job;
	int err = 0;

	lockdep_assert_held(&queue->lock);
	if (queue->cause)
		return NULL;
	if (unlikely(queue->errand)) {
		queue_ring(queue);
		return NULL;
	}
	while ((job = first_job(&queue->held))) {
		err = queue_check_after(queue, job);
		if (job->commands && !job->prepare && !ftt_queue_suits_locked(queue, job->commands))
			job->prepare = ftt_queue_refit;
		if (err || job->prepare)
			break;
		queue_release(queue, job);
	}
	if (ring || job)
		queue_ring(queue);
	/* The jobs before it still get to finish. */
	if (!job || !queue_is_idle(queue))
		return NULL;
	if (err && err != -EAGAIN)
		ftt_queue_fail_locked(queue, DRM_FTT_CAUSE_CANCELLED);
	return err ? NULL : job;
}

/* Like queue_push(), for a caller that cannot sleep. */
void ftt_queue_kick_locked(struct ftt_queue *queue, bool ring)
{
	if (queue_push(queue, ring))
		queue_work(queue->wq, &queue->advance);
}

static void queue_advance(struct work_struct *work)
{
	struct ftt_queue *queue = container_of(work, struct ftt_queue, advance);
	struct ftt_job *job;

	spin_lock_bh(&queue->lock);
	while ((job = queue_push(queue, true))) {
		spin_unlock_bh(&queue->lock);
		job->prepare(job, queue);
		spin_lock_bh(&queue->lock);
		job->prepare = NULL;
	}
	spin_unlock_bh(&queue->lock);
}

void ftt_queue_end_errand_locked(struct ftt_queue *queue, int error)
{
	queue->errand_error = error;
	list_del(&queue->errand->link);
	/* Pairs with ftt_queue_run_errand(), which has the job on its stack. */
	smp_store_release(&queue->errand, NULL);
	wake_up_all(&queue->wait);
}

static void queue_complete(struct ftt_queue *queue)
{
	u64 ended = queue->slots_ended, completed = queue->completed, span;

	if (!ftt_ring_complete(queue->nonce, &ended, queue->slots_rung,
			       READ_ONCE(queue->reports->completed))) {
		ftt_queue_fail_locked(queue, DRM_FTT_CAUSE_PROTOCOL);
		return;
	}
	if (ended == queue->slots_ended)
		return;
	/* The card wrote the results before the token. */
	dma_rmb();
	span = ftt_queue_lap_locked(queue);
	if (queue->errand) {
		queue->slots_ended = ended;
		ftt_queue_end_errand_locked(queue, 0);
		return;
	}
	/* Of several jobs that ended between two looks, all but the first were too short to time. */
	for (; queue->slots_ended != ended; queue->slots_ended++, span = 0) {
		struct ftt_job *job = first_job(&queue->running);

		if (job->last_ns)
			*job->last_ns = job->ran_ns + span;
		completed = job->seqno;
		list_move_tail(&job->link, &queue->finished);
	}
	trace_ftt_complete(&queue->id, completed, DRM_FTT_CAUSE_NONE);
	queue_work(queue->wq, &queue->retire);
	/* Pairs with ftt_queue_has_completed(). */
	smp_store_release(&queue->completed, completed);
	/* Pairs with an acquire in userspace. */
	smp_store_release(&queue->status->completed, completed);
	wake_up_all(&queue->wait);
	if (!queue->scheduler)
		return;
	ftt_queue_feed_locked(queue);
	queue_ring(queue);
	if (READ_ONCE(queue->contested) && queue_is_idle(queue))
		queue_work(queue->wq, queue->scheduler);
}

void ftt_queue_poll_card_locked(struct ftt_queue *queue)
{
	bool kernel_failed;

	lockdep_assert_held(&queue->lock);
	if (queue->cause || queue->parked)
		return;
	/* Looked at first, so that every job before the one that failed is counted. */
	kernel_failed = READ_ONCE(queue->reports->failed) != queue->nonce;
	dma_rmb();
	queue_complete(queue);
	if (kernel_failed)
		ftt_queue_fail_locked(queue, DRM_FTT_CAUSE_KERNEL);
}

static enum hrtimer_restart queue_tick(struct hrtimer *timer)
{
	struct ftt_queue *queue = container_of(timer, struct ftt_queue, timer);
	struct ftt_job *job;
	u64 age;

	guard(spinlock_bh)(&queue->lock);
	ftt_queue_poll_card_locked(queue);
	/* A doorbell that was put off must not keep an idle core waiting, or time its job out. */
	ftt_queue_kick_locked(queue, queue->slots_ended == queue->slots_rung);
	job = first_job(&queue->running);
	age = ktime_get() - queue->started + (job ? job->ran_ns : 0);
	if (job && !queue->entering && age > (u64)job->timeout_ms * NSEC_PER_MSEC)
		ftt_queue_fail_locked(queue, DRM_FTT_CAUSE_TIMEOUT);
	queue->polling = job && !queue->cause;
	if (!queue->polling)
		return HRTIMER_NORESTART;
	hrtimer_forward_now(timer, ftt_poll_delay(age, job->last_ns ? *job->last_ns : 0));
	return HRTIMER_RESTART;
}

static void queue_retire(struct work_struct *work)
{
	struct ftt_queue *queue = container_of(work, struct ftt_queue, retire);
	struct ftt_job *job, *next;
	LIST_HEAD(jobs);
	u64 completed;
	int error;

	scoped_guard(spinlock_bh, &queue->lock) {
		list_splice_init(&queue->finished, &jobs);
		completed = queue->completed;
		error = queue->error;
	}
	list_for_each_entry_safe(job, next, &jobs, link) {
		job->done(job, job->seqno <= completed ? 0 : error);
		cond_resched();
	}
}

/**
 * ftt_queue_init() - Make a queue. The caller sets its id, shape, window, reports and nonce.
 * @queue: Zeroed.
 * @wq: Where jobs are prepared and retired.
 * @recover_wq: Where @recover runs.
 * @recover: The function of &ftt_queue.recovery.
 *
 * Return: Zero or -ENOMEM.
 */
int ftt_queue_init(struct ftt_queue *queue, struct workqueue_struct *wq,
		   struct workqueue_struct *recover_wq, work_func_t recover)
{
	spin_lock_init(&queue->lock);
	INIT_LIST_HEAD(&queue->held);
	INIT_LIST_HEAD(&queue->ready);
	INIT_LIST_HEAD(&queue->running);
	INIT_LIST_HEAD(&queue->finished);
	init_waitqueue_func_entry(&queue->follow, queue_wake_follower);
	init_waitqueue_head(&queue->wait);
	hrtimer_setup(&queue->timer, queue_tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_SOFT);
	INIT_WORK(&queue->advance, queue_advance);
	INIT_WORK(&queue->retire, queue_retire);
	INIT_WORK(&queue->recovery, recover);
	queue->slot_limit = U64_MAX;
	queue->wq = wq;
	queue->recover_wq = recover_wq;
	queue->status = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	return queue->status ? 0 : -ENOMEM;
}

void ftt_queue_fini(struct ftt_queue *queue)
{
	free_page((unsigned long)queue->status);
}

/**
 * ftt_queue_submit() - Add a job.
 * @queue: The queue.
 * @job: It may be done, and freed, before this returns.
 * @more: Leave the doorbell to a later submit or to ftt_queue_poll(), one of which follows.
 * @seqno: The job's sequence number.
 *
 * Return: Zero, -EAGAIN if the queue is full, or -ESHUTDOWN if it has failed.
 */
int ftt_queue_submit(struct ftt_queue *queue, struct ftt_job *job, bool more, u64 *seqno)
{
	guard(spinlock_bh)(&queue->lock);
	if (queue->cause)
		return -ESHUTDOWN;
	if (!ftt_queue_has_room(queue))
		return -EAGAIN;
	WRITE_ONCE(queue->submitted, queue->submitted + 1);
	job->seqno = queue->submitted;
	*seqno = job->seqno;
	trace_ftt_submit(&queue->id, job->seqno, DRM_FTT_CAUSE_NONE);
	list_add_tail(&job->link, &queue->held);
	ftt_queue_kick_locked(queue, !more);
	return 0;
}

/**
 * ftt_queue_run_errand() - Have the cores do some work of the driver's own, and wait for it.
 * @queue: Has nothing running: the caller is a job's prepare step, or the queue's only user.
 * @commands: The work, planned for ftt_queue_shape().
 *
 * Return: Zero, -EIO if the queue has failed, or -EAGAIN if its shape has changed. In any case the
 * cores are done with the work.
 */
int ftt_queue_run_errand(struct ftt_queue *queue, struct ftt_commands *commands)
{
	struct ftt_job errand = {
		.link = LIST_HEAD_INIT(errand.link),
		.slot = &commands->slot,
		.commands = commands,
		.timeout_ms = READ_ONCE(ftt_job_timeout_ms),
	};

	scoped_guard(spinlock_bh, &queue->lock) {
		if (queue->cause || WARN_ON(!queue_is_idle(queue)))
			return -EIO;
		if (!ftt_queue_suits_locked(queue, commands))
			return -EAGAIN;
		queue->errand = &errand;
		queue_release(queue, &errand);
		queue_ring(queue);
	}
	/* Pairs with ftt_queue_end_errand_locked(). */
	wait_event_idle(queue->wait, !smp_load_acquire(&queue->errand));
	guard(spinlock_bh)(&queue->lock);
	return queue->errand_error;
}

/**
 * ftt_queue_next_held() - Look further down the queue from a job's prepare step.
 * @queue: The queue.
 * @job: The job that is being prepared, or one that this has returned.
 *
 * Return: The job after it, or NULL. It stays held until the step returns, and the step may clear
 * its &ftt_job.prepare.
 */
struct ftt_job *ftt_queue_next_held(struct ftt_queue *queue, struct ftt_job *job)
{
	guard(spinlock_bh)(&queue->lock);
	return list_is_last(&job->link, &queue->held) ? NULL : list_next_entry(job, link);
}

/**
 * ftt_queue_poll() - Look for completions now, and ring for any job not yet announced.
 * @queue: The queue.
 */
void ftt_queue_poll(struct ftt_queue *queue)
{
	guard(spinlock_bh)(&queue->lock);
	ftt_queue_poll_card_locked(queue);
	ftt_queue_kick_locked(queue, true);
}

/**
 * ftt_queue_wait() - Wait for a job.
 * @queue: The queue.
 * @seqno: The job.
 * @deadline: On CLOCK_MONOTONIC, or KTIME_MAX.
 *
 * Return: Zero, the queue's error, -ETIME or -ERESTARTSYS.
 */
int ftt_queue_wait(struct ftt_queue *queue, u64 seqno, ktime_t deadline)
{
	ktime_t now = ktime_get(), spin_end = min_t(ktime_t, now + SPIN_NS, deadline);
	int err = -ETIME, error;

	while (!ftt_queue_has_completed(queue, seqno)) {
		ftt_queue_poll(queue);
		now = ktime_get();
		if (now >= spin_end || need_resched())
			break;
		cpu_relax();
	}
	if (now < deadline)
		err = wait_event_interruptible_hrtimeout(queue->wait,
							 ftt_queue_has_completed(queue, seqno) ||
							 ftt_queue_error(queue),
							 deadline == KTIME_MAX ? KTIME_MAX :
							 deadline - now);
	error = ftt_queue_error(queue);
	return ftt_queue_has_completed(queue, seqno) ? 0 : error ?: err;
}

/**
 * ftt_queue_fail() - Fail a queue, unless it has failed already. It stops using the card.
 * @queue: The queue.
 * @cause: Why.
 *
 * Return: Whether all its jobs had completed.
 */
bool ftt_queue_fail(struct ftt_queue *queue, enum drm_ftt_cause cause)
{
	guard(spinlock_bh)(&queue->lock);
	if (!list_empty(&queue->running))
		ftt_queue_poll_card_locked(queue);
	ftt_queue_fail_locked(queue, cause);
	return queue->completed == queue->submitted;
}

/**
 * ftt_queue_end() - End a failed queue's unfinished jobs, now that its cores have stopped.
 * @queue: The queue. It may be freed once this returns.
 * @cause: What the failure turned out to be.
 */
void ftt_queue_end(struct ftt_queue *queue, enum drm_ftt_cause cause)
{
	scoped_guard(spinlock_bh, &queue->lock)
		if (queue->errand)
			ftt_queue_end_errand_locked(queue, -EIO);
	/* A prepare step uses held jobs, so it must return before they are finished. */
	cancel_work_sync(&queue->advance);
	hrtimer_cancel(&queue->timer);

	scoped_guard(spinlock_bh, &queue->lock) {
		list_splice_tail_init(&queue->running, &queue->finished);
		list_splice_tail_init(&queue->ready, &queue->finished);
		list_splice_tail_init(&queue->held, &queue->finished);
		ftt_queue_note_waiting_locked(queue);
		queue_work(queue->wq, &queue->retire);
		/* Pairs with ftt_queue_error(). */
		smp_store_release(&queue->error, ftt_cause_errno(cause));
		/* Pairs with an acquire in userspace. */
		smp_store_release(&queue->status->error, -queue->error);
	}
	wake_up_all(&queue->wait);
	flush_work(&queue->retire);
}

/**
 * ftt_queue_busy_ns() - How long the queue has had a job running.
 * @queue: The queue.
 *
 * Return: Nanoseconds, including the job that runs now.
 */
u64 ftt_queue_busy_ns(struct ftt_queue *queue)
{
	guard(spinlock_bh)(&queue->lock);
	if (queue->cause || queue->entering || list_empty(&queue->running))
		return queue->busy_ns;
	return queue->busy_ns + ktime_get() - queue->started;
}
