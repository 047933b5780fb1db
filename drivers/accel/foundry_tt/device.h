/* SPDX-License-Identifier: GPL-2.0-only */
/* One card, and the order of its locks. */
#ifndef FTT_DEVICE_H
#define FTT_DEVICE_H

#include <drm/drm_device.h>
#include <drm/drm_file.h>
#include <linux/rwsem.h>
#include <linux/xarray.h>

#include "exec/code.h"
#include "exec/event.h"
#include "exec/pool.h"
#include "hw/hw.h"
#include "mem/heap.h"
#include "mem/scrub.h"

/**
 * DOC: Lock order
 *
 * Outermost first:
 *
 * 1. &ftt_device.service_lock
 * 2. &ftt_device.reset_lock
 * 3. &ftt_scrub.lock, an arena's lock, &ftt_device.partitions_lock or the netlink listeners'
 * 4. &ftt_hw.arc_lock
 * 5. &ftt_hw.window_lock, &ftt_hw.dma_lock or &ftt_heap.lock
 * 6. &ftt_queue.lock, &ftt_pool.lock or &ftt_card.lock, which spin
 *
 * drm_dev_enter() keeps DMA memory from being released. It is shared by all DRM devices,
 * so it is never held while waiting for a job or for cores.
 */

/**
 * struct ftt_device - One card.
 * @drm: The accel device, whose references keep this alive.
 * @link: In the list of cards.
 * @notify: Announces an event. It may sleep, and takes none of the card's locks.
 * @hw: The chip.
 * @ops: The program of the built-in ops.
 * @pool: Its cores.
 * @heaps: Its banks.
 * @scrub: Zeroes new memory.
 * @service_lock: Protects @service.
 * @service: What its in-kernel clients share, while it has any.
 * @reset_lock: Read to boot or stop cores; written to change the next three fields.
 * @down: Zero, or the errno with which new partitions are refused.
 * @epoch: One more than the number of times that the card's state was lost.
 * @resets: How many chip resets have succeeded.
 * @leaving: The driver is about to set @down to -ENODEV, once it has the lock.
 * @reset_work: Resets a chip that has hung.
 * @recover: The work function that ends a failed partition.
 * @recover_wq: Runs it.
 * @retire_wq: Releases what finished jobs held.
 * @partitions_lock: Protects @partitions, and keeps an entry of @accounts from going.
 * @partitions: Every partition that has cores.
 * @accounts: The &struct ftt_account of every open file, by client id.
 */
struct ftt_device {
	struct drm_device drm;
	struct list_head link;
	void (*notify)(struct ftt_device *fdev, const struct ftt_event *event);
	struct ftt_hw hw;
	struct ftt_code ops;
	struct ftt_pool pool;
	struct ftt_heap heaps[FTT_MAX_BANKS];
	struct ftt_scrub scrub;
	struct mutex service_lock;
	struct ftt_card *service;

	struct rw_semaphore reset_lock;
	int down;
	u32 epoch;
	u32 resets;
	bool leaving;
	struct work_struct reset_work;
	work_func_t recover;
	struct workqueue_struct *recover_wq;
	struct workqueue_struct *retire_wq;

	struct mutex partitions_lock;
	struct list_head partitions;
	struct xarray accounts;
};

static inline struct ftt_device *to_ftt(struct drm_device *drm)
{
	return container_of(drm, struct ftt_device, drm);
}

/* The N of its node, accelN. */
static inline u32 ftt_number(const struct ftt_device *fdev)
{
	return fdev->drm.accel->index;
}

#endif
