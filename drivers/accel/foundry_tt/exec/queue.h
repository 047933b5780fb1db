/* SPDX-License-Identifier: GPL-2.0-only */
/* A partition's in-order queue of jobs, and the polling that completes them. */
#ifndef FTT_EXEC_QUEUE_H
#define FTT_EXEC_QUEUE_H

#include <drm/foundry_tt_accel.h>
#include <foundry_tt/queue.h>
#include <linux/hrtimer.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

struct ftt_queue;
struct ftt_window;

/**
 * struct ftt_dependency - Another queue's job, which must end first.
 * @queue: Kept alive by whoever made the dependent job.
 * @seqno: The job.
 * @may_fail: It need only be over, not successful.
 */
struct ftt_dependency {
	struct ftt_queue *queue;
	u64 seqno;
	bool may_fail;
};

/**
 * struct ftt_job - One slot's work.
 * @link: In its queue.
 * @slot: What the leader is told.
 * @timeout_ms: From when it starts.
 * @nr_after: How many dependencies are not yet met.
 * @after: They.
 * @seqno: Set by the queue.
 * @done: Called once, in order and where it may sleep, when no core can touch the job's
 *	memory any more. The error is zero or a negative errno.
 */
struct ftt_job {
	struct list_head link;
	const struct ftt_slot *slot;
	u32 timeout_ms;
	u32 nr_after;
	const struct ftt_dependency *after;
	u64 seqno;
	void (*done)(struct ftt_job *job, int error);
};

/**
 * struct ftt_queue - The host's side of a leader's ring.
 * @lock: Protects everything that changes. Other queues read @completed and @error without it.
 * @window: Aimed at the leader; not used once @cause is set.
 * @reports: What the cores write; likewise.
 * @nonce: What they add to it.
 * @submitted: The latest sequence number given out.
 * @pushed: The latest that is in the ring; the rest wait for their dependencies.
 * @rung: The latest that the leader has been told of.
 * @completed: The latest that has succeeded.
 * @held: Jobs after @pushed.
 * @running: Jobs after @completed, up to @pushed.
 * @finished: Jobs whose @done is still to be called.
 * @started: When the first of @running began.
 * @busy_ns: Time with a job running, up to @started.
 * @polling: Whether @timer is.
 * @cause: An enum drm_ftt_cause; set once, when the queue fails.
 * @error: Its negative errno; set once the cores have stopped.
 * @status: The page that userspace may map.
 * @timer: Polls while work is outstanding.
 * @wait: Woken when @completed or @error changes.
 * @wq: Where @retire runs.
 * @retire: Calls @done.
 * @failed: Called under @lock when @cause is set. It must lead to ftt_queue_end().
 */
struct ftt_queue {
	spinlock_t lock;
	struct ftt_window *window;
	const struct ftt_reports *reports;
	u32 nonce;
	u64 submitted;
	u64 pushed;
	u64 rung;
	u64 completed;
	struct list_head held;
	struct list_head running;
	struct list_head finished;
	ktime_t started;
	u64 busy_ns;
	bool polling;
	enum drm_ftt_cause cause;
	int error;
	struct drm_ftt_status *status;
	struct hrtimer timer;
	wait_queue_head_t wait;
	struct workqueue_struct *wq;
	struct work_struct retire;
	void (*failed)(struct ftt_queue *queue);
};

int ftt_queue_init(struct ftt_queue *queue, struct workqueue_struct *wq,
		   void (*failed)(struct ftt_queue *queue));
void ftt_queue_fini(struct ftt_queue *queue);
int ftt_queue_submit(struct ftt_queue *queue, struct ftt_job *job, bool more, u64 *seqno);
void ftt_queue_poll(struct ftt_queue *queue);
int ftt_queue_wait(struct ftt_queue *queue, u64 seqno, ktime_t deadline);
bool ftt_queue_fail(struct ftt_queue *queue, enum drm_ftt_cause cause);
void ftt_queue_end(struct ftt_queue *queue, enum drm_ftt_cause cause);
u64 ftt_queue_busy_ns(struct ftt_queue *queue);
int ftt_cause_errno(enum drm_ftt_cause cause);

static inline bool ftt_queue_has_completed(const struct ftt_queue *queue, u64 seqno)
{
	/* Pairs with the release in complete_jobs(): the job's results are visible. */
	return smp_load_acquire(&queue->completed) >= seqno;
}

/* Zero until the queue has ended; then nothing more completes. */
static inline int ftt_queue_error(const struct ftt_queue *queue)
{
	/* Pairs with the release in ftt_queue_end(). */
	return smp_load_acquire(&queue->error);
}

static inline bool ftt_queue_has_room(const struct ftt_queue *queue)
{
	return READ_ONCE(queue->submitted) - READ_ONCE(queue->completed) < FTT_RING_SLOTS;
}

#endif
