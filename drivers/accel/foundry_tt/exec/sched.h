/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides which shared partition has which cores, and for how long. */
#ifndef FTT_EXEC_SCHED_H
#define FTT_EXEC_SCHED_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "lib/grid.h"

/**
 * DOC: Scheduler
 *
 * One work item makes every decision, in a *pass* over a card's shared partitions. It runs when one
 * gets work and has no cores, when the pool changes, and on a timer while any waits or switches.
 *
 * Each user has a *debt*: the time for which any of their partitions has been on cores that another
 * user was waiting for. More partitions therefore buy nothing, and time that nobody else wanted is
 * free. A pass takes the partitions that have work in order of their users' debts, and a user's own
 * in rotation. Each gets the best rectangle that none before it has got, so all that fit run side
 * by side. Whoever is on those cores yields: at once if idle, and otherwise after a slice.
 *
 * Exclusive requests come before all this. The pool grants one only if every shared partition still
 * fits, and whoever is on its cores then yields at once. An *elastic* partition fits if a quarter
 * of its cores do. It takes the largest rectangle that is left, and its lists are planned again.
 */

struct ftt_device;
struct ftt_partition;
struct ftt_reason;
struct ftt_window;

/**
 * struct ftt_sched - A card's scheduler.
 * @work: Makes a pass.
 * @timer: Queues @work.
 * @lock: Protects the rest, and each &struct ftt_shared.
 * @groups: The &struct ftt_shared of each shared partition that has not ended.
 * @sharers: Their users, and those whose debt has outlasted their partitions.
 * @least_debt: The least of those that competed for cores lately. It never falls.
 * @last_pass: When debts were last brought up to date.
 * @epoch: The card's in which @warm were booted.
 * @warm: The cores that are booted for turns.
 * @windows: One that is held for each of those that has led a turn.
 */
struct ftt_sched {
	struct work_struct work;
	struct hrtimer timer;
	struct mutex lock;
	struct list_head groups;
	struct list_head sharers;
	s64 least_debt;
	ktime_t last_pass;
	u32 epoch;
	u16 warm[FTT_GRID_ROWS];
	struct ftt_window *windows[FTT_GRID_ROWS][FTT_GRID_COLUMNS];
};

void ftt_sched_init(struct ftt_device *fdev);
void ftt_sched_fini(struct ftt_device *fdev);

/* These need reset_lock read. */
int ftt_sched_add(struct ftt_partition *part, struct ftt_reason *why);
void ftt_sched_remove(struct ftt_partition *part);

#endif
