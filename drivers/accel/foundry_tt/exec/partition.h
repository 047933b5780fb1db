/* SPDX-License-Identifier: GPL-2.0-only */
/* Groups: rectangles of booted cores, each with one queue. */
#ifndef FTT_EXEC_PARTITION_H
#define FTT_EXEC_PARTITION_H

#include <linux/kref.h>

#include "device.h"
#include "exec/queue.h"
#include "lib/plan.h"

/**
 * struct ftt_group - Leased cores. Every group ends by failing, if only as cancelled.
 * @ref: One for its maker, one until it has ended, and any for jobs that follow its own.
 * @fdev: The card.
 * @link: In the card's list until it has ended.
 * @rect: Its cores.
 * @shape: The same, for planning.
 * @epoch: The card's when they booted.
 * @owner: Whose it is.
 * @reports: A struct ftt_reports.
 * @nonce: Of the latest boot.
 * @queue: Its jobs.
 * @recovery: Ends it.
 * @fault: How it failed; valid once the queue has an error.
 */
struct ftt_group {
	struct kref ref;
	struct ftt_device *fdev;
	struct list_head link;
	struct ftt_rect rect;
	struct ftt_shape shape;
	u32 epoch;
	struct ftt_owner owner;
	struct ftt_dma reports;
	u32 nonce;
	struct ftt_queue queue;
	struct work_struct recovery;
	struct drm_ftt_fault fault;
};

struct ftt_group *ftt_group_create(struct ftt_device *fdev, const struct ftt_request *request,
				   u32 cb_bytes, const struct ftt_owner *owner,
				   struct ftt_reason *why);
void ftt_group_cancel(struct ftt_group *group);
void ftt_group_put(struct ftt_group *group);

/* For the recovery ladder, with reset_lock read. */
int ftt_group_await(struct ftt_group *group, u32 reports, u32 timeout_ms);
int ftt_group_boot(struct ftt_group *group, bool after_fault);

/* Its last steps, without that lock. */
void ftt_group_release_cores(struct ftt_group *group);
void ftt_request_reset(struct ftt_device *fdev, u32 epoch);

static inline struct ftt_group *ftt_group_get(struct ftt_group *group)
{
	kref_get(&group->ref);
	return group;
}

static inline struct ftt_group *ftt_queue_group(struct ftt_queue *queue)
{
	return container_of(queue, struct ftt_group, queue);
}

static inline u32 ftt_group_cores(const struct ftt_group *group)
{
	return group->rect.width * group->rect.height;
}

/* A core's column and row in the card's grid, and its coordinate on the NoC. */
static inline u32 ftt_group_x(const struct ftt_group *group, u32 core)
{
	return group->rect.x + core % group->rect.width;
}

static inline u32 ftt_group_y(const struct ftt_group *group, u32 core)
{
	return group->rect.y + core / group->rect.width;
}

static inline u32 ftt_group_xy(const struct ftt_group *group, u32 core)
{
	return ftt_grid_core_xy(ftt_group_x(group, core), ftt_group_y(group, core));
}

#endif
