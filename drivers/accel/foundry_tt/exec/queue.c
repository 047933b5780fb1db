// SPDX-License-Identifier: GPL-2.0-only
/*
 * The data path. A submit is one slot and one doorbell, both posted; completion is a word
 * that the leader writes to host memory, which a timer polls while work is outstanding.
 */
#include <linux/mm.h>

#include "compat.h"
#include "exec/queue.h"
#include "exec/trace.h"
#include "hw/noc.h"
#include "lib/ring.h"

/* A waiter spins this long before it sleeps. */
#define SPIN_NS		(20 * NSEC_PER_USEC)
/* The timer's period is a fraction of the running job's age, so it adds that much latency. */
#define POLL_FRACTION	8
#define POLL_MIN_NS	(50 * NSEC_PER_USEC)
#define POLL_MAX_NS	NSEC_PER_MSEC

static_assert(DRM_FTT_QUEUE_JOBS == FTT_RING_SLOTS);

int ftt_cause_errno(enum drm_ftt_cause cause)
{
	static const int errors[] = {
		[DRM_FTT_CAUSE_TIMEOUT] = -ETIMEDOUT,
		[DRM_FTT_CAUSE_KERNEL] = -EREMOTEIO,
		[DRM_FTT_CAUSE_STACK] = -EREMOTEIO,
		[DRM_FTT_CAUSE_PROTOCOL] = -EPROTO,
		[DRM_FTT_CAUSE_CANCELLED] = -ECANCELED,
		[DRM_FTT_CAUSE_RESET] = -EIO,
		[DRM_FTT_CAUSE_REMOVED] = -ENODEV,
	};

	return errors[cause];
}

static struct ftt_job *first_job(struct list_head *jobs)
{
	return list_first_entry_or_null(jobs, struct ftt_job, link);
}

/* Closes the span of busy time that began at @started, and opens the next. */
static void account(struct ftt_queue *queue)
{
	ktime_t now = ktime_get();

	if (!list_empty(&queue->running))
		queue->busy_ns += now - queue->started;
	queue->started = now;
}

static void fail(struct ftt_queue *queue, enum drm_ftt_cause cause)
{
	if (queue->cause)
		return;
	account(queue);
	WRITE_ONCE(queue->cause, cause);
	queue->failed(queue);
}

/* Returns zero if the job may start, -EAGAIN if not yet, or the error of one that it follows. */
static int check_dependencies(struct ftt_job *job)
{
	for (; job->nr_after; job->nr_after--) {
		const struct ftt_dependency *after = &job->after[job->nr_after - 1];
		int error = ftt_queue_error(after->queue);

		if (!ftt_queue_has_completed(after->queue, after->seqno) &&
		    !(error && after->may_fail))
			return error ?: -EAGAIN;
	}
	return 0;
}

static void push_jobs(struct ftt_queue *queue, bool ring)
{
	struct ftt_job *job;

	while ((job = first_job(&queue->held))) {
		int err = check_dependencies(job);

		/* The jobs before it still get to finish. */
		if (err && err != -EAGAIN && list_empty(&queue->running))
			fail(queue, DRM_FTT_CAUSE_CANCELLED);
		if (err)
			break;
		if (list_empty(&queue->running))
			account(queue);
		ftt_window_write(queue->window,
				 FTT_L1_RING + ftt_ring_slot(queue->pushed, FTT_RING_SLOTS) *
				 FTT_SLOT_BYTES, (const u64 *)job->slot, FTT_SLOT_BYTES / sizeof(u64));
		queue->pushed++;
		list_move_tail(&job->link, &queue->running);
	}
	if (ring && queue->rung != queue->pushed) {
		queue->rung = queue->pushed;
		ftt_window_signal(queue->window, FTT_L1_QUEUE, queue->rung);
	}
}

static void complete_jobs(struct ftt_queue *queue)
{
	u64 completed = queue->completed;
	struct ftt_job *job;

	if (!ftt_ring_complete(queue->nonce, &completed, queue->rung,
			       READ_ONCE(queue->reports->completed))) {
		fail(queue, DRM_FTT_CAUSE_PROTOCOL);
		return;
	}
	if (completed == queue->completed)
		return;
	/* The card wrote the results before the token. */
	dma_rmb();
	account(queue);
	while ((job = first_job(&queue->running)) && job->seqno <= completed)
		list_move_tail(&job->link, &queue->finished);
	trace_ftt_complete(ftt_queue_partition(queue), completed, DRM_FTT_CAUSE_NONE);
	queue_work(queue->wq, &queue->retire);
	/* Pairs with ftt_queue_has_completed(). */
	smp_store_release(&queue->completed, completed);
	/* Pairs with an acquire in userspace. */
	smp_store_release(&queue->status->completed, completed);
	wake_up_all(&queue->wait);
}

static void poll_card(struct ftt_queue *queue)
{
	bool kernel_failed;

	if (queue->cause)
		return;
	/* Looked at first, so that every job before the one that failed is counted. */
	kernel_failed = READ_ONCE(queue->reports->failed) != queue->nonce;
	dma_rmb();
	complete_jobs(queue);
	if (kernel_failed)
		fail(queue, DRM_FTT_CAUSE_KERNEL);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct ftt_queue *queue = container_of(timer, struct ftt_queue, timer);
	struct ftt_job *job;
	s64 age;

	guard(spinlock_bh)(&queue->lock);
	poll_card(queue);
	/* A doorbell that was put off must not keep an idle core waiting, or time its job out. */
	if (!queue->cause)
		push_jobs(queue, !list_empty(&queue->held) || queue->completed == queue->rung);
	job = first_job(&queue->running);
	age = ktime_get() - queue->started;
	if (job && age > (s64)job->timeout_ms * NSEC_PER_MSEC)
		fail(queue, DRM_FTT_CAUSE_TIMEOUT);
	queue->polling = !queue->cause && queue->completed != queue->submitted;
	if (!queue->polling)
		return HRTIMER_NORESTART;
	hrtimer_forward_now(timer, clamp_t(s64, age / POLL_FRACTION, POLL_MIN_NS, POLL_MAX_NS));
	return HRTIMER_RESTART;
}

static void retire(struct work_struct *work)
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
 * ftt_queue_init() - Make a queue. The caller sets its window, reports and nonce.
 * @queue: Zeroed.
 * @wq: Where jobs are retired.
 * @failed: See &struct ftt_queue.
 *
 * Return: Zero or -ENOMEM.
 */
int ftt_queue_init(struct ftt_queue *queue, struct workqueue_struct *wq,
		   void (*failed)(struct ftt_queue *queue))
{
	spin_lock_init(&queue->lock);
	INIT_LIST_HEAD(&queue->held);
	INIT_LIST_HEAD(&queue->running);
	INIT_LIST_HEAD(&queue->finished);
	init_waitqueue_head(&queue->wait);
	hrtimer_setup(&queue->timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_SOFT);
	INIT_WORK(&queue->retire, retire);
	queue->wq = wq;
	queue->failed = failed;
	queue->status = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	return queue->status ? 0 : -ENOMEM;
}

/* A mapping of the status page holds its own reference. */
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
	trace_ftt_submit(ftt_queue_partition(queue), job->seqno, DRM_FTT_CAUSE_NONE);
	list_add_tail(&job->link, &queue->held);
	push_jobs(queue, !more);
	if (!queue->polling) {
		queue->polling = true;
		hrtimer_start(&queue->timer, POLL_MIN_NS, HRTIMER_MODE_REL_SOFT);
	}
	return 0;
}

/**
 * ftt_queue_poll() - Look for completions now, and ring for any job not yet announced.
 * @queue: The queue.
 */
void ftt_queue_poll(struct ftt_queue *queue)
{
	guard(spinlock_bh)(&queue->lock);
	poll_card(queue);
	if (!queue->cause)
		push_jobs(queue, true);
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
	if (queue->completed != queue->submitted)
		poll_card(queue);
	fail(queue, cause);
	return queue->completed == queue->submitted;
}

/**
 * ftt_queue_end() - End a failed queue's unfinished jobs, now that its cores have stopped.
 * @queue: The queue. It may be freed once this returns.
 * @cause: What the failure turned out to be.
 */
void ftt_queue_end(struct ftt_queue *queue, enum drm_ftt_cause cause)
{
	scoped_guard(spinlock_bh, &queue->lock) {
		list_splice_tail_init(&queue->running, &queue->finished);
		list_splice_tail_init(&queue->held, &queue->finished);
		queue_work(queue->wq, &queue->retire);
		/* Pairs with ftt_queue_error(). */
		smp_store_release(&queue->error, ftt_cause_errno(cause));
		/* Pairs with an acquire in userspace. */
		smp_store_release(&queue->status->error, -queue->error);
	}
	wake_up_all(&queue->wait);
	/* After the lock: a submit that fails the queue starts the timer before it lets go. */
	hrtimer_cancel(&queue->timer);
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
	if (queue->cause || list_empty(&queue->running))
		return queue->busy_ns;
	return queue->busy_ns + ktime_get() - queue->started;
}
