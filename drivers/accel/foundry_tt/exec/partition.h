/* SPDX-License-Identifier: GPL-2.0-only */
/* Partitions: rectangles of booted cores, or turns on them, each with one queue. */
#ifndef FTT_EXEC_PARTITION_H
#define FTT_EXEC_PARTITION_H

#include <linux/kref.h>
#include <linux/sizes.h>

#include "device.h"
#include "exec/account.h"
#include "exec/chunk.h"
#include "exec/queue.h"
#include "exec/turn.h"
#include "lib/plan.h"

/**
 * struct ftt_partition - Leased cores. Every partition ends by failing, if only as cancelled.
 * @ref: One for its maker, one until it has ended, and any for jobs that follow its own.
 * @fdev: The card.
 * @link: In the card's list until it has ended.
 * @rect: Its cores. A shared one's change while it is off, in which time only the shape counts.
 * @home: Its cores when it was made.
 * @shared: The rest of a shared partition; NULL for an exclusive one.
 * @borrowed: Its cores are only borrowed from the pool.
 * @shape: Its @home and their L1, for planning.
 * @epoch: The card's when they booted.
 * @owner: Whose it is.
 * @account: Who pays for it, or NULL for the driver.
 * @lease: Counts its cores toward its user's limit, until they go back to the pool.
 * @resized_ns: What its busy time would be off by, if it had always had as many cores as now.
 * @l1_bytes: What buffers take of each core's L1.
 * @reports: The struct ftt_reports that its cores write.
 * @nonce: What they add to each report since their latest boot or turn began.
 * @chunks: Spare memory for its commands.
 * @queue: Its jobs.
 * @fault: How it failed; valid once the queue has an error.
 * @fault_op_type: The type of the op at fault, which the card gave.
 */
struct ftt_partition {
	struct kref ref;
	struct ftt_device *fdev;
	struct list_head link;
	struct ftt_rect rect;
	struct ftt_rect home;
	struct ftt_shared *shared;
	bool borrowed;
	struct ftt_shape shape;
	u32 epoch;
	struct ftt_owner owner;
	struct ftt_account *account;
	struct ftt_charge lease;
	s64 resized_ns;
	atomic_t l1_bytes;
	struct ftt_dma reports;
	u32 nonce;
	struct ftt_chunk_cache chunks;
	struct ftt_queue queue;
	struct drm_ftt_fault fault;
	u32 fault_op_type;
};

/* The host memory of a partition: itself, its status page and its reports. */
#define FTT_PARTITION_BYTES	(sizeof(struct ftt_partition) + 2 * PAGE_SIZE)
/* Cores bound the number of exclusive ones, so only a shared one pays for jobs and spare chunks. */
#define FTT_SHARED_BYTES	(DRM_FTT_QUEUE_JOBS * SZ_256 + FTT_CACHED_CHUNKS * PAGE_SIZE)

struct ftt_partition *ftt_partition_create(struct ftt_device *fdev,
					   const struct ftt_request *request, u32 cb_bytes,
					   const struct ftt_owner *owner,
					   struct ftt_account *account, struct ftt_reason *why);
void ftt_partition_cancel(struct ftt_partition *part);
void ftt_partition_put(struct ftt_partition *part);

/* For the recovery ladder and for turns, with reset_lock read. */
void ftt_partition_enlist(struct ftt_partition *part);
void ftt_partition_move(struct ftt_partition *part, const struct ftt_rect *rect);
void ftt_partition_renew_reports(struct ftt_partition *part, struct ftt_boot_info *info);
bool ftt_partition_all_report(const struct ftt_partition *part, u32 reports);
int ftt_partition_check_health(struct ftt_partition *part);
int ftt_partition_await(struct ftt_partition *part, u32 reports, u32 timeout_ms);
int ftt_partition_boot(struct ftt_partition *part);

/* The last step of that ladder, without that lock. */
void ftt_partition_release_cores(struct ftt_partition *part);

static inline struct ftt_partition *ftt_partition_get(struct ftt_partition *part)
{
	kref_get(&part->ref);
	return part;
}

static inline struct ftt_partition *ftt_queue_partition(struct ftt_queue *queue)
{
	return container_of(queue, struct ftt_partition, queue);
}

static inline u32 ftt_partition_cores(const struct ftt_partition *part)
{
	return ftt_rect_cores(&part->rect);
}

/* Time with a job running, summed over the cores. */
static inline u64 ftt_partition_busy_ns(struct ftt_partition *part)
{
	return ftt_queue_busy_ns(&part->queue) * ftt_partition_cores(part) + part->resized_ns;
}

/* A core's column and row in the card's grid, and its coordinate on the NoC. */
static inline u32 ftt_partition_x(const struct ftt_partition *part, u32 core)
{
	return part->rect.x + core % part->rect.width;
}

static inline u32 ftt_partition_y(const struct ftt_partition *part, u32 core)
{
	return part->rect.y + core / part->rect.width;
}

static inline u32 ftt_partition_xy(const struct ftt_partition *part, u32 core)
{
	return ftt_rect_core_xy(&part->rect, core);
}

#endif
