// SPDX-License-Identifier: GPL-2.0-only
/* Takes the whole card out of service and back. */
#include "exec/partition.h"
#include "exec/reset.h"
#include "hw/chip.h"

static void fail_partitions(struct ftt_device *fdev, enum drm_ftt_cause cause)
{
	struct ftt_partition *part;

	guard(mutex)(&fdev->partitions_lock);
	list_for_each_entry(part, &fdev->partitions, link)
		ftt_queue_fail(&part->queue, cause);
}

/*
 * Ends the epoch. The partitions' recoveries wait for the lock, and then find that there is
 * nothing left to stop: the cores cannot reach the host, and run no more until a reset.
 */
static void lose_state(struct ftt_device *fdev)
{
	lockdep_assert_held_write(&fdev->reset_lock);
	fail_partitions(fdev, fdev->down == -ENODEV ? DRM_FTT_CAUSE_REMOVED : DRM_FTT_CAUSE_RESET);
	ftt_chip_cut_off(&fdev->hw);
	WRITE_ONCE(fdev->epoch, fdev->epoch + 1);
	if (fdev->down != -ENODEV)
		WRITE_ONCE(fdev->down, -EIO);
}

static void announce(struct ftt_device *fdev, enum foundry_tt_cause cause, int error,
		     const char *message)
{
	struct ftt_owner asker = {};

	if (cause == FOUNDRY_TT_CAUSE_REQUESTED && !(current->flags & PF_KTHREAD))
		ftt_owner_set_current(&asker);
	fdev->notify(fdev, &(struct ftt_event){
		.type = FOUNDRY_TT_EVENT_RESET,
		.cause = cause,
		.error = error,
		.owner = &asker,
		.message = message,
	});
}

/* Resets the chip, with reset_lock written. Returns zero, -EIO or -ENODEV. */
int ftt_reset_locked(struct ftt_device *fdev, enum foundry_tt_cause cause, struct ftt_reason *why)
{
	int err;

	lose_state(fdev);
	if (fdev->down == -ENODEV)
		return -ENODEV;
	err = ftt_chip_reset(&fdev->hw, why);
	if (READ_ONCE(fdev->leaving)) {
		WRITE_ONCE(fdev->down, -ENODEV);
		return -ENODEV;
	}
	if (err) {
		dev_err(fdev->drm.dev, "chip reset failed: %s\n", why->text);
		announce(fdev, cause, -EIO, why->text);
		return -EIO;
	}
	dev_notice(fdev->drm.dev, "the chip was reset\n");
	WRITE_ONCE(fdev->resets, fdev->resets + 1);
	ftt_pool_lift_quarantine(&fdev->pool);
	WRITE_ONCE(fdev->down, 0);
	announce(fdev, cause, 0, "the chip was reset");
	return 0;
}

/**
 * ftt_device_reset() - Reset the chip, which ends every client's work.
 * @fdev: The card.
 * @why: The reason for a failure, after which it is out of service until a reset succeeds.
 *
 * Return: Zero, -EIO or -ENODEV.
 */
int ftt_device_reset(struct ftt_device *fdev, struct ftt_reason *why)
{
	int err;

	scoped_guard(rwsem_write, &fdev->reset_lock) {
		if (fdev->down == -ENODEV)
			return -ENODEV;
		err = ftt_reset_locked(fdev, FOUNDRY_TT_CAUSE_REQUESTED, why);
	}
	/* The old partitions' cores are free again when this returns. */
	flush_workqueue(fdev->recover_wq);
	return err;
}

/* Answers ftt_request_reset(). */
void ftt_reset_work(struct work_struct *work)
{
	struct ftt_device *fdev = container_of(work, struct ftt_device, reset_work);
	struct ftt_reason why;

	guard(rwsem_write)(&fdev->reset_lock);
	if (fdev->wedged == fdev->epoch)
		ftt_reset_locked(fdev, FOUNDRY_TT_CAUSE_UNRESPONSIVE, &why);
}

/**
 * ftt_device_lose() - End every client's work, because PCI is about to reset the card.
 * @fdev: The card, which is out of service until ftt_device_reset().
 */
void ftt_device_lose(struct ftt_device *fdev)
{
	guard(rwsem_write)(&fdev->reset_lock);
	lose_state(fdev);
}

/**
 * ftt_device_end() - End all work for good, tidily if the card is still there.
 * @fdev: The card. On return nothing of the driver's touches it, nor it the host.
 */
void ftt_device_end(struct ftt_device *fdev)
{
	WRITE_ONCE(fdev->leaving, true);
	ftt_chip_check_presence(&fdev->hw);
	ftt_pool_close(&fdev->pool);
	scoped_guard(rwsem_write, &fdev->reset_lock) {
		WRITE_ONCE(fdev->down, -ENODEV);
		if (!pci_device_is_present(fdev->hw.pdev))
			lose_state(fdev);
		else
			fail_partitions(fdev, DRM_FTT_CAUSE_REMOVED);
	}
	flush_workqueue(fdev->recover_wq);
	scoped_guard(rwsem_write, &fdev->reset_lock) {
		ftt_chip_stop(&fdev->hw);
		/* No one can ask for a reset of an epoch that is over. */
		WRITE_ONCE(fdev->epoch, fdev->epoch + 1);
	}
	flush_work(&fdev->reset_work);
}
