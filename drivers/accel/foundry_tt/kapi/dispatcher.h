/* SPDX-License-Identifier: GPL-2.0-only */
/* The core that serves in-kernel clients, and the calls in its ring. */
#ifndef FTT_KAPI_DISPATCHER_H
#define FTT_KAPI_DISPATCHER_H

#include "exec/partition.h"
#include "lib/call.h"
#include "lib/ring.h"

/**
 * struct ftt_call_job - A call, from its submit until it has been reaped.
 * @job: In the partition's queue.
 * @dispatcher: Whose it is.
 * @work: Its item.
 * @slot: What the core is told.
 * @error: How it ended.
 * @value: Its item's value then; a NOP has none.
 */
struct ftt_call_job {
	struct ftt_job job;
	struct ftt_dispatcher *dispatcher;
	struct ftt_work *work;
	struct ftt_call_slot slot;
	int error;
	u32 value;
};

/**
 * struct ftt_dispatcher - A program, and the core that runs it. One thread uses it at a time.
 * @fdev: The card.
 * @wait: Woken when a call or the partition has ended.
 * @lost: Called once when the partition's failure ends calls, before the first can be reaped.
 * @program: The resident image.
 * @overlays: The parts of the program that the core fetches when it needs them.
 * @results: A struct ftt_call_result for each slot.
 * @part: The core, or NULL.
 * @watch: Waits for the partition to end.
 * @submitted: Counts the partition's jobs, as the core does.
 * @ended: How many of those have ended; the only field that changes in another thread.
 * @reaped: How many of those have been reaped.
 * @jobs: One for each slot.
 */
struct ftt_dispatcher {
	struct ftt_device *fdev;
	wait_queue_head_t wait;
	void (*lost)(struct ftt_dispatcher *dispatcher, int error);
	struct ftt_code program;
	struct ftt_dma overlays[FTT_OVERLAYS];
	struct ftt_dma results;
	struct ftt_partition *part;
	struct wait_queue_entry watch;
	u32 submitted;
	u32 ended;
	u32 reaped;
	struct ftt_call_job jobs[FTT_RING_SLOTS];
};

int ftt_dispatcher_init(struct ftt_dispatcher *dispatcher, struct ftt_device *fdev,
			void (*lost)(struct ftt_dispatcher *dispatcher, int error));
void ftt_dispatcher_fini(struct ftt_dispatcher *dispatcher);
int ftt_dispatcher_start(struct ftt_dispatcher *dispatcher);
void ftt_dispatcher_stop(struct ftt_dispatcher *dispatcher);
int ftt_dispatcher_submit(struct ftt_dispatcher *dispatcher, struct ftt_work *work,
			  const struct ftt_call *call);
const struct ftt_call_job *ftt_dispatcher_reap(struct ftt_dispatcher *dispatcher);

static inline bool ftt_dispatcher_can_reap(const struct ftt_dispatcher *dispatcher)
{
	/* Pairs with the release in dispatcher_job_done(). */
	return smp_load_acquire(&dispatcher->ended) != dispatcher->reaped;
}

/* Free slots; none without a working core. */
static inline u32 ftt_dispatcher_room(const struct ftt_dispatcher *dispatcher)
{
	if (!dispatcher->part || READ_ONCE(dispatcher->part->queue.cause))
		return 0;
	return ftt_ring_space(dispatcher->submitted, dispatcher->reaped, FTT_RING_SLOTS);
}

/* The error of a partition that has ended, once its calls have all been reaped; or zero. */
static inline int ftt_dispatcher_error(const struct ftt_dispatcher *dispatcher)
{
	if (!dispatcher->part || dispatcher->submitted != dispatcher->reaped)
		return 0;
	return ftt_queue_error(&dispatcher->part->queue);
}

#endif
