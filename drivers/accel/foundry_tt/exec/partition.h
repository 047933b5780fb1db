/* SPDX-License-Identifier: GPL-2.0-only */
/* Partitions: rectangles of booted cores, each with one queue. */
#ifndef FTT_EXEC_PARTITION_H
#define FTT_EXEC_PARTITION_H

#include <linux/kref.h>

#include "device.h"
#include "exec/account.h"
#include "exec/chunk.h"
#include "exec/queue.h"
#include "lib/plan.h"

/**
 * struct ftt_partition - Leased cores. Every partition ends by failing, if only as cancelled.
 * @ref: One for its maker, one until it has ended, and any for jobs that follow its own.
 * @fdev: The card.
 * @link: In the card's list until it has ended.
 * @rect: Its cores.
 * @borrowed: Its cores are only borrowed from the pool.
 * @shape: Its cores and their L1, for planning.
 * @epoch: The card's when they booted.
 * @owner: Whose it is.
 * @account: Who pays for it, or NULL for the driver.
 * @l1_bytes: What buffers take of each core's L1.
 * @reports: The struct ftt_reports that its cores write.
 * @nonce: What they add to each report since their latest boot.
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
	bool borrowed;
	struct ftt_shape shape;
	u32 epoch;
	struct ftt_owner owner;
	struct ftt_account *account;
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

struct ftt_partition *ftt_partition_create(struct ftt_device *fdev,
					   const struct ftt_request *request, u32 cb_bytes,
					   const struct ftt_owner *owner,
					   struct ftt_account *account, struct ftt_reason *why);
void ftt_partition_cancel(struct ftt_partition *part);
void ftt_partition_put(struct ftt_partition *part);

/* For the recovery ladder, with reset_lock read. */
int ftt_partition_await(struct ftt_partition *part, u32 reports, u32 timeout_ms);
int ftt_partition_boot(struct ftt_partition *part);

/* Its last step, without that lock. */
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
	return part->rect.width * part->rect.height;
}

/* Time with a job running, summed over the cores. */
static inline u64 ftt_partition_busy_ns(struct ftt_partition *part)
{
	return ftt_queue_busy_ns(&part->queue) * ftt_partition_cores(part);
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
	return ftt_grid_core_xy(ftt_partition_x(part, core), ftt_partition_y(part, core));
}

#endif
