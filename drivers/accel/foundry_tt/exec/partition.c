// SPDX-License-Identifier: GPL-2.0-only
/* Leases cores, boots them and checks their health. */
#include <drm/drm_gem.h>
#include <linux/pid.h>
#include <linux/random.h>
#include <linux/sched/signal.h>

#include "exec/park.h"
#include "exec/partition.h"
#include "exec/recover.h"
#include "exec/reset.h"
#include "hw/arc.h"
#include "hw/boot.h"
#include "hw/clock.h"
#include "hw/noc.h"

static_assert(FTT_MAX_CORES >= FTT_GRID_COLUMNS * FTT_GRID_ROWS);

static void partition_drop_saved(struct ftt_partition *part)
{
	if (part->shared)
		drm_gem_object_put(xchg(&part->shared->saved_gem, NULL));
}

static void free_partition(struct kref *ref)
{
	struct ftt_partition *part = container_of(ref, struct ftt_partition, ref);

	partition_drop_saved(part);
	kfree(part->shared);
	ftt_dma_release(&part->reports);
	ftt_queue_fini(&part->queue);
	put_pid(part->owner.pid);
	ftt_charge_release(&part->lease);
	ftt_account_put(part->account);
	kfree(part);
}

void ftt_partition_put(struct ftt_partition *part)
{
	kref_put(&part->ref, free_partition);
}

static u32 partition_core_report(const struct ftt_partition *part, u32 core)
{
	const struct ftt_reports *reports = part->reports.cpu;

	return READ_ONCE(reports->core[core]) - part->nonce;
}

/* Whether every core has made one of the reports for which @reports has a bit. */
bool ftt_partition_all_report(const struct ftt_partition *part, u32 reports)
{
	for (u32 core = 0; core < ftt_partition_cores(part); core++) {
		u32 report = partition_core_report(part, core);

		if (report >= BITS_PER_TYPE(reports) || !(reports & BIT(report)))
			return false;
	}
	return true;
}

/**
 * ftt_partition_await() - Wait for a report from every core.
 * @part: The partition.
 * @reports: A bit for each enum ftt_report that will do.
 * @timeout_ms: How long.
 *
 * Return: Zero, -ETIMEDOUT or -ENODEV.
 */
int ftt_partition_await(struct ftt_partition *part, u32 reports, u32 timeout_ms)
{
	return ftt_hw_wait(&part->fdev->hw, ftt_partition_all_report(part, reports), timeout_ms);
}

static void partition_quarantine(struct ftt_partition *part, u32 core)
{
	u32 x = ftt_partition_x(part, core), y = ftt_partition_y(part, core);
	bool sick = partition_core_report(part, core) == FTT_REPORT_SICK;
	struct ftt_device *fdev = part->fdev;
	struct ftt_reason why;

	ftt_pool_quarantine(&fdev->pool, x, y);
	ftt_refuse(&why, -EIO, "core (%u, %u) %s; it is quarantined until a chip reset", x, y,
		   sick ? "computes wrongly" : "does not boot");
	dev_warn(fdev->drm.dev, "%s\n", why.text);
	fdev->notify(fdev, &(struct ftt_event){
		.type = FOUNDRY_TT_EVENT_QUARANTINE,
		.cause = sick ? FOUNDRY_TT_CAUSE_MISCOMPUTES : FOUNDRY_TT_CAUSE_NO_BOOT,
		.owner = &part->owner,
		.has_core = true, .x = x, .y = y,
		.message = why.text,
	});
}

/* Quarantines the cores that have not reported good health, and then returns -EAGAIN. */
int ftt_partition_check_health(struct ftt_partition *part)
{
	int err = 0;

	for (u32 core = 0; core < ftt_partition_cores(part); core++) {
		if (partition_core_report(part, core) != FTT_REPORT_HEALTHY) {
			partition_quarantine(part, core);
			err = -EAGAIN;
		}
	}
	return err;
}

/* Makes every report void, for a boot or a turn, and says how the cores are to make new ones. */
void ftt_partition_renew_reports(struct ftt_partition *part, struct ftt_boot_info *info)
{
	/* Far from zero and all ones, which is what idle or dead hardware gives. */
	part->nonce = get_random_u32_inclusive(U32_MAX / 4, U32_MAX / 2);
	memset32(part->reports.cpu, part->nonce, sizeof(struct ftt_reports) / sizeof(u32));
	*info = (struct ftt_boot_info){
		.reports = part->reports.bus,
		.cautious = ftt_cautious,
		.shared = !!part->shared,
		.nonce = part->nonce,
	};
}

/* Gives a shared partition that is off another rectangle. */
void ftt_partition_move(struct ftt_partition *part, const struct ftt_rect *rect)
{
	guard(mutex)(&part->fdev->partitions_lock);
	part->resized_ns += ftt_queue_busy_ns(&part->queue) *
			    ((s64)ftt_partition_cores(part) - ftt_rect_cores(rect));
	part->rect = *rect;
}

/**
 * ftt_partition_boot() - Boot the cores, and quarantine those that fail their health check.
 * @part: The partition, whose cores are held in reset.
 *
 * Return: Zero, -EAGAIN if any was quarantined, or -EIO if the chip does not answer.
 */
int ftt_partition_boot(struct ftt_partition *part)
{
	struct ftt_hw *hw = &part->fdev->hw;
	struct ftt_boot_info info;

	ftt_partition_renew_reports(part, &info);
	if (ftt_cores_boot(hw, &part->rect, &info))
		return -EIO;
	if (ftt_partition_await(part, BIT(FTT_REPORT_HEALTHY) | BIT(FTT_REPORT_SICK),
				ftt_hw_timeout_ms) && !ftt_arc_alive(hw))
		return -EIO;
	return ftt_partition_check_health(part);
}

static void partition_leave_pool(struct ftt_partition *part)
{
	if (part->shared)
		ftt_pool_unclaim(&part->fdev->pool, &part->shared->claim);
	else
		ftt_pool_give(&part->fdev->pool, &part->rect, part->borrowed);
}

/**
 * ftt_partition_release_cores() - Return a failed partition's cores to the pool.
 * @part: The partition, whose cores can no longer reach any memory.
 */
void ftt_partition_release_cores(struct ftt_partition *part)
{
	struct ftt_device *fdev = part->fdev;
	bool waiting;

	ftt_chunk_cache_close(&part->chunks);
	/* The last partition lowers the clock, which must not meet an ARC that is booting. */
	guard(rwsem_read)(&fdev->reset_lock);
	if (part->shared)
		ftt_sched_remove(part);
	else
		ftt_window_release(&fdev->hw, part->queue.window);
	partition_drop_saved(part);
	ftt_dma_release(&part->reports);
	ftt_clock_lower(&fdev->hw);
	/* Both in one step, so that the client's busy time never seems to go back. */
	scoped_guard(mutex, &fdev->partitions_lock) {
		if (part->account) {
			part->account->ended_ns += ftt_partition_busy_ns(part);
			part->account->waited_ns += ftt_queue_waited_ns(&part->queue, &waiting);
		}
		list_del(&part->link);
	}
	partition_leave_pool(part);
	ftt_charge_release(&part->lease);
}

static int partition_boot_exclusive(struct ftt_partition *part)
{
	struct ftt_hw *hw = &part->fdev->hw;
	int err = ftt_partition_boot(part);

	if (err)
		return err == -EIO || ftt_cores_hold(hw, &part->rect) ? -EIO : err;
	part->queue.window = ftt_window_hold(hw, ftt_partition_xy(part, 0));
	part->queue.nonce = part->nonce;
	return 0;
}

/* Puts a new partition in the card's list, before anything can fail it. */
void ftt_partition_enlist(struct ftt_partition *part)
{
	guard(mutex)(&part->fdev->partitions_lock);
	list_add_tail(&ftt_partition_get(part)->link, &part->fdev->partitions);
}

/* Returns -EAGAIN to try other cores, and -ENOLINK if the chip needs a reset. */
static int partition_start(struct ftt_partition *part, struct ftt_reason *why)
{
	struct ftt_device *fdev = part->fdev;
	struct ftt_hw *hw = &fdev->hw;
	int err;

	guard(rwsem_read)(&fdev->reset_lock);
	if (fdev->down)
		return ftt_refuse(why, fdev->down, "the card is out of service%s",
				  fdev->down == -EIO ? " until a chip reset succeeds" : "");
	part->epoch = fdev->epoch;
	err = ftt_clock_raise(hw, why);
	if (err)
		return ftt_arc_alive(hw) ? err : -ENOLINK;

	part->home = part->rect;
	part->shape.width = part->rect.width;
	part->shape.height = part->rect.height;
	part->queue.shape = part->shape;
	part->queue.status->cores = ftt_partition_cores(part);
	part->queue.id = (struct ftt_queue_id){ part->owner.client, ftt_number(fdev), part->rect.x,
						part->rect.y };
	part->queue.reports = part->reports.cpu;
	err = part->shared ? ftt_sched_add(part, why) : partition_boot_exclusive(part);
	if (err) {
		ftt_clock_lower(hw);
		return err == -EIO ? -ENOLINK : err;
	}
	if (!part->shared)
		ftt_partition_enlist(part);
	return 0;
}

/* Exclusive cores count toward the user's limit. */
static int partition_prepare(struct ftt_partition *part, const struct ftt_request *request,
			     struct ftt_reason *why)
{
	if (!request->shared)
		return ftt_charge_cores(&part->lease, ftt_rect_cores(request->shapes), why);
	part->shared = kzalloc(sizeof(*part->shared), GFP_KERNEL_ACCOUNT);
	if (!part->shared)
		return -ENOMEM;
	part->shared->part = part;
	ftt_queue_share(&part->queue, &part->fdev->sched.work);
	return 0;
}

/**
 * ftt_partition_create() - Lease and boot a partition, or have a shared one scheduled.
 * @fdev: The card.
 * @request: Which cores.
 * @cb_bytes: L1 on each for circular buffers.
 * @owner: Whose it is, or NULL for the driver's.
 * @account: Who pays for it, or NULL.
 * @why: The reason for a failure.
 *
 * Return: The partition, for ftt_partition_cancel() and ftt_partition_put(); or an ERR_PTR().
 */
struct ftt_partition *ftt_partition_create(struct ftt_device *fdev,
					   const struct ftt_request *request, u32 cb_bytes,
					   const struct ftt_owner *owner,
					   struct ftt_account *account, struct ftt_reason *why)
{
	struct ftt_partition *part = kzalloc(sizeof(*part), GFP_KERNEL_ACCOUNT);
	int err;

	if (!part)
		return ERR_PTR(-ENOMEM);
	kref_init(&part->ref);
	part->fdev = fdev;
	part->shape.cb_bytes = cb_bytes;
	if (owner)
		part->owner = *owner;
	get_pid(part->owner.pid);
	part->account = ftt_account_get(account);
	part->borrowed = request->borrow;
	ftt_chunk_cache_init(&part->chunks, &fdev->hw);
	ftt_charge_init(&part->lease, account);

	/* Everything is allocated before any cores or locks are taken. */
	err = ftt_queue_init(&part->queue, fdev->job_wq, fdev->recover_wq, ftt_recover) ?:
	      partition_prepare(part, request, why) ?:
	      ftt_dma_alloc(&part->reports, &fdev->hw, sizeof(struct ftt_reports)) ?: -EAGAIN;
	while (err == -EAGAIN) {
		err = ftt_pool_take(&fdev->pool, request, account, &part->rect,
				    part->shared ? &part->shared->claim : NULL, why);
		if (err)
			break;
		err = partition_start(part, why);
		if (!err)
			return part;
		partition_leave_pool(part);
		/* Each try can take a whole timeout, and a bad firmware fails on every core. */
		if (err == -EAGAIN && signal_pending(current))
			err = -ERESTARTSYS;
	}
	if (err == -ENOLINK) {
		ftt_device_await_reset(fdev);
		err = READ_ONCE(fdev->down);
		err = ftt_refuse(why, err ?: -EIO, "the chip stopped answering, and %s",
				 err ? "its reset failed" : "was reset");
	}
	ftt_partition_put(part);
	return ERR_PTR(err);
}

/**
 * ftt_partition_cancel() - End a partition. An idle one's cores are free again on return.
 * @part: The partition. If it has work, that is stopped in the background.
 */
void ftt_partition_cancel(struct ftt_partition *part)
{
	if (ftt_queue_fail(&part->queue, DRM_FTT_CAUSE_CANCELLED))
		flush_work(&part->queue.recovery);
}
