/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts a shared partition on cores for a turn, and takes it off them. */
#ifndef FTT_EXEC_TURN_H
#define FTT_EXEC_TURN_H

#include <foundry_tt/kernel_abi.h>

#include "exec/pool.h"

/**
 * DOC: Turns
 *
 * A *shared* partition has no cores of its own. The cores that serve such partitions stay booted,
 * or *warm*, and between turns they are *vacant*: wiped, in no group, and waiting. A switch takes
 * only posted writes, and reports that the cores write to host memory. Its stages are:
 *
 * entering
 *	The driver writes a &struct ftt_turn and the waiting jobs' slots to the first core of a
 *	vacant rectangle. That core gathers the others, and each restores its L1 buffers from DRAM.
 * running
 *	The queue works as an exclusive one does. An idle partition stays until its cores are
 *	wanted, so one that is alone on the card never switches.
 * yielding
 *	The leader has been asked to end the turn. It does so between two ops, or two pieces of a
 *	long one, and reports where. The queue is then *parked*, and the first job's timeout stands
 *	still.
 * leaving
 *	Each core saves its L1 buffers, and goes through the same health check and wiping as in a
 *	boot. When all have reported, they are vacant and the partition is *off*.
 *
 * A partition that fails at any stage keeps its cores until its recovery has stopped them. Cores go
 * back into reset when an exclusive request is granted them, or the last shared partition ends.
 */

struct drm_gem_object;
struct ftt_partition;
struct ftt_sched;
struct ftt_sharer;

enum ftt_stage {
	FTT_STAGE_OFF,
	FTT_STAGE_ENTERING,
	FTT_STAGE_RUNNING,
	FTT_STAGE_YIELDING,
	FTT_STAGE_LEAVING,
};

/**
 * struct ftt_shared - What a shared partition has besides. It is under &ftt_sched.lock.
 * @part: The partition.
 * @claim: Keeps room for it in the pool.
 * @link: In &ftt_sched.groups.
 * @order: In the scheduler's list of those that have work, during one pass.
 * @sharer: Its user.
 * @stage: Where it is in a turn.
 * @since: When it reached that stage.
 * @entered_at: When its latest turn began.
 * @turns: How many it has had.
 * @busy: It had work when this pass began.
 * @overdue: And it had by then been running for a whole slice.
 * @has_saved: A turn has ended, so @saved holds its L1 buffers.
 * @saved: Where they are kept between turns. This is set before its first job.
 * @saved_gem: The buffer that holds them, or NULL.
 */
struct ftt_shared {
	struct ftt_partition *part;
	struct ftt_claim claim;
	struct list_head link;
	struct list_head order;
	struct ftt_sharer *sharer;
	enum ftt_stage stage;
	ktime_t since;
	ktime_t entered_at;
	u64 turns;
	bool busy;
	bool overdue;
	bool has_saved;
	struct ftt_buffer saved;
	struct drm_gem_object *saved_gem;
};

const char *ftt_stage_name(enum ftt_stage stage);

/* These need reset_lock read, and &ftt_sched.lock. */
void ftt_turn_cool(struct ftt_sched *sched, const u16 *cores);
int ftt_turn_warm(struct ftt_partition *part);
int ftt_turn_begin(struct ftt_partition *part);
void ftt_turn_end(struct ftt_partition *part);
void ftt_turn_watch(struct ftt_partition *part);

/* This takes &ftt_sched.lock itself. */
bool ftt_turn_abandon(struct ftt_partition *part, bool *busy);

#endif
