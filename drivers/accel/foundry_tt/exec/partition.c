// SPDX-License-Identifier: GPL-2.0-only
/* Leases cores, boots them and checks their health. */
#include <linux/pid.h>
#include <linux/random.h>
#include <linux/sched/signal.h>

#include "exec/account.h"
#include "exec/partition.h"
#include "hw/arc.h"
#include "hw/boot.h"
#include "hw/chip.h"
#include "hw/noc.h"

static_assert(FTT_MAX_CORES >= FTT_GRID_COLUMNS * FTT_GRID_ROWS);

static void free_group(struct kref *ref)
{
	struct ftt_group *group = container_of(ref, struct ftt_group, ref);

	ftt_queue_fini(&group->queue);
	put_pid(group->owner.pid);
	kfree(group);
}

void ftt_group_put(struct ftt_group *group)
{
	kref_put(&group->ref, free_group);
}

/**
 * ftt_request_reset() - Have the chip reset, and wait. The caller holds no lock.
 * @fdev: The card.
 * @epoch: When the need arose. Nothing is done if the chip has been reset since.
 */
void ftt_request_reset(struct ftt_device *fdev, u32 epoch)
{
	scoped_guard(rwsem_read, &fdev->reset_lock) {
		if (epoch != fdev->epoch)
			return;
		WRITE_ONCE(fdev->wedged, epoch);
		queue_work(system_long_wq, &fdev->reset_work);
	}
	flush_work(&fdev->reset_work);
}

static u32 core_report(const struct ftt_group *group, u32 core)
{
	const struct ftt_reports *reports = group->reports.cpu;

	return READ_ONCE(reports->core[core]) - group->nonce;
}

static bool all_report(const struct ftt_group *group, u32 reports)
{
	for (u32 core = 0; core < ftt_group_cores(group); core++) {
		u32 report = core_report(group, core);

		if (report >= BITS_PER_TYPE(reports) || !(reports & BIT(report)))
			return false;
	}
	return true;
}

/**
 * ftt_group_await() - Wait for a report from every core.
 * @group: The group.
 * @reports: A bit for each enum ftt_report that will do.
 * @timeout_ms: How long.
 *
 * Return: Zero, -ETIMEDOUT or -ENODEV.
 */
int ftt_group_await(struct ftt_group *group, u32 reports, u32 timeout_ms)
{
	return ftt_hw_wait(&group->fdev->hw, all_report(group, reports), timeout_ms);
}

static void quarantine(struct ftt_group *group, u32 core)
{
	u32 x = ftt_group_x(group, core), y = ftt_group_y(group, core);
	bool sick = core_report(group, core) == FTT_REPORT_SICK;
	struct ftt_device *fdev = group->fdev;
	struct ftt_reason why;

	ftt_pool_quarantine(&fdev->pool, x, y);
	ftt_refuse(&why, -EIO, "core (%u, %u) %s; it is quarantined until a chip reset", x, y,
		   sick ? "computes wrongly" : "does not boot");
	dev_warn(fdev->drm.dev, "%s\n", why.text);
	fdev->notify(fdev, &(struct ftt_event){
		.type = FOUNDRY_TT_EVENT_QUARANTINE,
		.cause = sick ? FOUNDRY_TT_CAUSE_MISCOMPUTES : FOUNDRY_TT_CAUSE_NO_BOOT,
		.owner = &group->owner,
		.has_core = true, .x = x, .y = y,
		.message = why.text,
	});
}

/**
 * ftt_group_boot() - Boot a group's cores, and quarantine those that fail their health check.
 * @group: The group, whose cores are held in reset.
 * @after_fault: Their coprocessors may be blocked.
 *
 * Return: Zero, -EAGAIN if any was quarantined, or -EIO if the chip does not answer.
 */
int ftt_group_boot(struct ftt_group *group, bool after_fault)
{
	struct ftt_hw *hw = &group->fdev->hw;
	struct ftt_boot_info info = { group->reports.bus, after_fault };
	int err = 0;

	/* Far from zero and all ones, which is what idle or dead hardware gives. */
	info.nonce = get_random_u32_inclusive(U32_MAX / 4, U32_MAX / 2);
	group->nonce = info.nonce;
	memset32(group->reports.cpu, info.nonce, sizeof(struct ftt_reports) / sizeof(u32));
	if (ftt_cores_boot(hw, &group->rect, &info))
		return -EIO;
	if (ftt_group_await(group, BIT(FTT_REPORT_HEALTHY) | BIT(FTT_REPORT_SICK),
			    ftt_hw_timeout_ms) && !ftt_arc_alive(hw))
		return -EIO;
	for (u32 core = 0; core < ftt_group_cores(group); core++) {
		if (core_report(group, core) != FTT_REPORT_HEALTHY) {
			quarantine(group, core);
			err = -EAGAIN;
		}
	}
	return err;
}

/* Gives back everything that start() took, once the cores are stopped. */
static void unwind(struct ftt_group *group)
{
	ftt_dma_release(&group->reports);
	ftt_chip_put(&group->fdev->hw);
}

/**
 * ftt_group_release_cores() - Return a failed group's cores to the pool.
 * @group: The group, whose cores can no longer reach any memory.
 */
void ftt_group_release_cores(struct ftt_group *group)
{
	struct ftt_device *fdev = group->fdev;

	/* The last group lowers the clock, which must not meet an ARC that is booting. */
	guard(rwsem_read)(&fdev->reset_lock);
	ftt_window_release(&fdev->hw, group->queue.window);
	unwind(group);
	scoped_guard(mutex, &fdev->groups_lock) {
		ftt_account_group_ended(group);
		list_del(&group->link);
	}
	ftt_pool_give(&fdev->pool, &group->rect);
}

static void queue_failed(struct ftt_queue *queue)
{
	struct ftt_group *group = ftt_queue_group(queue);

	queue_work(group->fdev->recover_wq, &group->recovery);
}

/* Returns -EAGAIN to try other cores, and -ENOLINK if the chip needs a reset. */
static int start(struct ftt_group *group, struct ftt_reason *why)
{
	struct ftt_device *fdev = group->fdev;
	struct ftt_hw *hw = &fdev->hw;
	int err;

	guard(rwsem_read)(&fdev->reset_lock);
	if (fdev->down)
		return ftt_refuse(why, fdev->down, "the card is out of service%s",
				  fdev->down == -EIO ? " until a chip reset succeeds" : "");
	group->epoch = fdev->epoch;
	err = ftt_chip_get(hw, why);
	if (err)
		return ftt_arc_alive(hw) ? err : -ENOLINK;
	group->reports = (struct ftt_dma){};
	err = ftt_dma_alloc(&group->reports, hw, sizeof(struct ftt_reports)) ?:
	      ftt_group_boot(group, false);
	if (err) {
		if (err == -EIO || ftt_cores_hold(hw, &group->rect)) {
			/* The cores may still be running, and their reports are about to be freed. */
			pci_clear_master(hw->pdev);
			err = -ENOLINK;
		}
		unwind(group);
		return err;
	}

	group->shape.width = group->rect.width;
	group->shape.height = group->rect.height;
	group->queue.window = ftt_window_hold(hw, ftt_group_xy(group, 0));
	group->queue.reports = group->reports.cpu;
	group->queue.nonce = group->nonce;
	guard(mutex)(&fdev->groups_lock);
	list_add_tail(&ftt_group_get(group)->link, &fdev->groups);
	return 0;
}

/**
 * ftt_group_create() - Lease and boot a group.
 * @fdev: The card.
 * @request: Which cores.
 * @cb_bytes: L1 on each for circular buffers.
 * @owner: Whose it is, or NULL for the kernel's.
 * @why: The reason for a failure.
 *
 * Return: The group, for ftt_group_cancel() and ftt_group_put(); or an ERR_PTR().
 */
struct ftt_group *ftt_group_create(struct ftt_device *fdev, const struct ftt_request *request,
				   u32 cb_bytes, const struct ftt_owner *owner,
				   struct ftt_reason *why)
{
	struct ftt_group *group = kzalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	int err;

	if (!group)
		return ERR_PTR(-ENOMEM);
	kref_init(&group->ref);
	group->fdev = fdev;
	group->shape.cb_bytes = cb_bytes;
	if (owner)
		group->owner = *owner;
	get_pid(group->owner.pid);
	INIT_WORK(&group->recovery, fdev->recover);

	err = ftt_queue_init(&group->queue, fdev->retire_wq, queue_failed) ?: -EAGAIN;
	while (err == -EAGAIN) {
		err = ftt_pool_take(&fdev->pool, request, &group->rect, why);
		if (err)
			break;
		err = start(group, why);
		if (!err)
			return group;
		ftt_pool_give(&fdev->pool, &group->rect);
		/* Each try can take a whole timeout, and a bad firmware fails on every core. */
		if (err == -EAGAIN && signal_pending(current))
			err = -ERESTARTSYS;
	}
	if (err == -ENOLINK) {
		ftt_request_reset(fdev, group->epoch);
		err = READ_ONCE(fdev->down);
		err = ftt_refuse(why, err ?: -EIO, "the chip stopped answering, and %s",
				 err ? "its reset failed" : "was reset; open the device again");
	}
	ftt_group_put(group);
	return ERR_PTR(err);
}

/**
 * ftt_group_cancel() - End a group. An idle one's cores are free again on return.
 * @group: The group. If it has work, that is stopped in the background.
 */
void ftt_group_cancel(struct ftt_group *group)
{
	if (ftt_queue_fail(&group->queue, DRM_FTT_CAUSE_CANCELLED))
		flush_work(&group->recovery);
}
