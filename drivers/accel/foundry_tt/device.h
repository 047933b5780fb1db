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
#include "exec/sched.h"
#include "hw/hw.h"

/**
 * DOC: Lock order
 *
 * Outermost first:
 *
 * 1. &ftt_device.service_lock
 * 2. &ftt_device.reset_lock, and then &ftt_sched.lock
 * 3. An arena's lock, &ftt_device.partitions_lock, or the netlink listeners' and then ``net_rwsem``
 * 4. &ftt_hw.arc_lock
 * 5. &ftt_hw.window_lock, &ftt_dma_set.gate or &ftt_heap.lock
 * 6. &ftt_queue.lock, &ftt_pool.lock, &ftt_card.lock or &ftt_client.lock, which spin
 * 7. The lock of all users, which spins
 * 8. The locks of a user, an account, a chunk cache, the background zeroing and the list of
 *    cards, which spin and under which nothing is taken
 *
 * No lock that clients share spans an allocation that is charged to a cgroup, a copy to or from
 * userspace, or work that grows with one client's objects.
 */

struct dmem_cgroup_region;
struct ftt_card;
struct ftt_memory;

/**
 * struct ftt_device - One card.
 * @drm: The accel device, whose references keep this alive.
 * @link: In the list of cards.
 * @notify: Announces an event. It may sleep, and takes none of the card's locks.
 * @hw: The chip.
 * @ops: The program of the built-in ops.
 * @pool: Its cores.
 * @sched: Gives shared partitions their turns on them.
 * @memory: Its banks, and their zeroing.
 * @dmem: Its banks as a region of the dmem cgroup, or NULL on a kernel without that.
 * @service_lock: Protects @service.
 * @service: What its in-kernel clients share, while it has any.
 * @reset_lock: Read to boot or stop cores; written to change the next three fields.
 * @down: Zero, or the errno with which new partitions are refused.
 * @epoch: One more than the number of times that the card's state was lost.
 * @resets: How many chip resets have succeeded.
 * @leaving: The driver is about to set @down to -ENODEV, once it has the lock.
 * @reset_work: Resets a chip that has hung.
 * @recover_wq: Ends partitions that have failed.
 * @job_wq: Prepares jobs, releases what finished ones held, and runs the scheduler.
 * @partitions_lock: Protects @partitions, and their rectangles against all but the scheduler.
 * @partitions: Every partition that has cores, or takes turns on them.
 * @accounts: The &struct ftt_account of every file, by client id.
 */
struct ftt_device {
	struct drm_device drm;
	struct list_head link;
	void (*notify)(struct ftt_device *fdev, const struct ftt_event *event);
	struct ftt_hw hw;
	struct ftt_code ops;
	struct ftt_pool pool;
	struct ftt_sched sched;
	struct ftt_memory *memory;
	struct dmem_cgroup_region *dmem;
	struct mutex service_lock;
	struct ftt_card *service;

	struct rw_semaphore reset_lock;
	int down;
	u32 epoch;
	u32 resets;
	bool leaving;
	struct work_struct reset_work;
	struct workqueue_struct *recover_wq;
	struct workqueue_struct *job_wq;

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
