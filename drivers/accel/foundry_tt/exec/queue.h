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

#include "lib/plan.h"

/**
 * DOC: Execution
 *
 * ``exec/`` runs work on cores and takes the cores back. It knows nothing of handles or
 * buffers. The pool leases a rectangle of cores, which is booted as a *partition* with one
 * *queue*. A job passes through these lists of that queue, in order:
 *
 * held
 *	It has its sequence number, but the card does not know of it. The first held job moves on
 *	once the jobs that it follows have succeeded, and once its ``prepare`` step has run, if it
 *	has one. The queue that it follows wakes it, so nothing polls for a held job.
 * ready
 *	Only in a shared partition: it may start, and waits for a turn. An unfinished job comes back
 *	here when a turn ends.
 * running
 *	Its slot is in the leader's ring. A timer polls the word that the leader writes to host
 *	memory, and times the first running job out.
 * finished
 *	No core can touch its memory any more. A work item calls its ``done``.
 *
 * A ``prepare`` step runs only when nothing is running, and may give the card *errands*: work of
 * the driver's own, which has no sequence number and takes none of the queue's room.
 *
 * A queue *fails* once, for a cause: a timeout, a kernel's error, a reset or, at the least, being
 * cancelled. From then on it leaves the card alone, and the partition's recovery climbs a ladder:
 *
 * 1. The cores are asked to stop.
 * 2. They are reset and booted again, which includes a health check.
 * 3. A core that fails the check is quarantined.
 * 4. If the chip does not answer, it is reset. That ends the card's *epoch*: every partition
 *    fails, and all that was allocated in DRAM is void.
 *
 * Only then does the queue *end*: its error becomes visible, and its other jobs are finished.
 */

struct ftt_commands;
struct ftt_queue;
struct ftt_window;

/**
 * struct ftt_dependency - A job of another queue, which must succeed first.
 * @queue: That queue. Whoever made the dependent job keeps it alive.
 * @seqno: The job's sequence number there.
 */
struct ftt_dependency {
	struct ftt_queue *queue;
	u64 seqno;
};

/**
 * struct ftt_job - One slot's work.
 * @link: In one of its queue's lists.
 * @slot: What the leader is told.
 * @commands: What @slot runs. Only a shared partition's queue needs to know.
 * @step: The one of those at which its next turn begins.
 * @ran_ns: How long it has run in earlier turns.
 * @timeout_ms: How long it may run, from when it starts.
 * @nr_after: How many entries of @after are not yet met; they are met from the last.
 * @after: Jobs that must succeed before this one starts.
 * @seqno: Set by the queue.
 * @last_ns: If not NULL, how long such a job took the last time. The queue aims its timer by
 *	this, and updates it.
 * @prepare: If not NULL, called where it may sleep when the job is next and the cores are idle.
 *	It returns soon once the queue has failed.
 * @done: Called once, in order and where it may sleep, when no core can touch the job's
 *	memory any more. The error is zero or a negative errno.
 */
struct ftt_job {
	struct list_head link;
	const struct ftt_slot *slot;
	struct ftt_commands *commands;
	u32 step;
	u64 ran_ns;
	u32 timeout_ms;
	u32 nr_after;
	const struct ftt_dependency *after;
	u64 seqno;
	u64 *last_ns;
	void (*prepare)(struct ftt_job *job, struct ftt_queue *queue);
	void (*done)(struct ftt_job *job, int error);
};

/**
 * struct ftt_queue_id - How tracepoints name a queue.
 * @client: The DRM client id of its file.
 * @card: The card's number.
 * @x: The column of its first core.
 * @y: The row of its first core.
 */
struct ftt_queue_id {
	u64 client;
	u32 card;
	u32 x;
	u32 y;
};

/**
 * struct ftt_queue - The host's side of a leader's ring.
 * @lock: Protects everything that changes. Others read @completed and @error without it.
 * @id: Its name in traces.
 * @shape: The cores that its jobs run on.
 * @window: Aimed at the leader; not used once @cause is set, or while it is @parked.
 * @reports: What the cores write; not used once @cause is set.
 * @nonce: What the cores add to each report.
 * @submitted: The latest sequence number given out.
 * @completed: The latest sequence number that has succeeded.
 * @slots_pushed: How many slots have been written, for jobs and errands alike.
 * @slots_rung: How many of those the leader has been told of.
 * @slots_ended: How many of those it has finished.
 * @slot_limit: No slot is written once @slots_pushed has reached this. All four start afresh in
 *	each turn.
 * @held: Jobs that the card does not know of yet.
 * @ready: Jobs, or one errand, that lack only a slot.
 * @running: Jobs, or one errand, whose slots have been written.
 * @finished: Jobs whose @done is still to be called.
 * @errand: The errand that is running, or NULL.
 * @errand_error: How the last one ended.
 * @awaited: The dependency that the first held job is waiting for, or NULL.
 * @follow: Waits on the queue of @awaited.
 * @started: When the first of @running began.
 * @busy_ns: Time with a job running, up to @started.
 * @polling: Whether @timer is armed.
 * @parked: It has no cores.
 * @entering: Its cores are not ready for jobs yet, so none can time out.
 * @contested: Others wait for cores, so @scheduler wants to know when it becomes idle.
 * @scheduler: For a shared partition, queued when it has work and is @parked. Otherwise NULL.
 * @waiting_since: Since when it has had work and been @parked, or zero.
 * @waited_ns: How long that was so before.
 * @cause: Why the queue failed; set once.
 * @error: The negative errno of that failure; set once the cores have stopped.
 * @status: The page that userspace may map.
 * @timer: Polls while anything is running.
 * @wait: Woken when @completed, @errand or @error changes.
 * @wq: Where @advance and @retire run.
 * @advance: Moves held jobs on, and calls their @prepare.
 * @retire: Calls @done.
 * @recover_wq: Where @recovery runs.
 * @recovery: Queued when @cause is set. It must stop the cores and call ftt_queue_end().
 */
struct ftt_queue {
	spinlock_t lock;
	struct ftt_queue_id id;
	struct ftt_shape shape;
	struct ftt_window *window;
	const struct ftt_reports *reports;
	u32 nonce;
	u64 submitted;
	u64 completed;
	u64 slots_pushed;
	u64 slots_rung;
	u64 slots_ended;
	u64 slot_limit;
	struct list_head held;
	struct list_head ready;
	struct list_head running;
	struct list_head finished;
	struct ftt_job *errand;
	int errand_error;
	const struct ftt_dependency *awaited;
	struct wait_queue_entry follow;
	ktime_t started;
	u64 busy_ns;
	bool polling;
	bool parked;
	bool entering;
	bool contested;
	struct work_struct *scheduler;
	ktime_t waiting_since;
	u64 waited_ns;
	enum drm_ftt_cause cause;
	int error;
	struct drm_ftt_status *status;
	struct hrtimer timer;
	wait_queue_head_t wait;
	struct workqueue_struct *wq;
	struct work_struct advance;
	struct work_struct retire;
	struct workqueue_struct *recover_wq;
	struct work_struct recovery;
};

int ftt_queue_init(struct ftt_queue *queue, struct workqueue_struct *wq,
		   struct workqueue_struct *recover_wq, work_func_t recover);
void ftt_queue_fini(struct ftt_queue *queue);
int ftt_queue_submit(struct ftt_queue *queue, struct ftt_job *job, bool more, u64 *seqno);
int ftt_queue_run_errand(struct ftt_queue *queue, struct ftt_commands *commands);
struct ftt_job *ftt_queue_next_held(struct ftt_queue *queue, struct ftt_job *job);
void ftt_queue_poll(struct ftt_queue *queue);
int ftt_queue_wait(struct ftt_queue *queue, u64 seqno, ktime_t deadline);
bool ftt_queue_fail(struct ftt_queue *queue, enum drm_ftt_cause cause);
void ftt_queue_end(struct ftt_queue *queue, enum drm_ftt_cause cause);
u64 ftt_queue_busy_ns(struct ftt_queue *queue);
int ftt_cause_errno(enum drm_ftt_cause cause);

static inline bool ftt_queue_has_completed(const struct ftt_queue *queue, u64 seqno)
{
	/* Pairs with the release in queue_complete(): the job's results are visible. */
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

/* Whether the cores of a queue that has failed were left in the middle of something. */
static inline bool ftt_queue_was_busy(const struct ftt_queue *queue)
{
	return queue->slots_ended != queue->slots_rung;
}

#endif
