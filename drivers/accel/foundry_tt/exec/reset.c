// SPDX-License-Identifier: GPL-2.0-only
/* Takes the whole card out of service and back. */
#include "exec/partition.h"
#include "exec/reset.h"
#include "hw/chip.h"
#include "hw/clock.h"
#include "hw/link.h"

static void ftt_fail_partitions(struct ftt_device *fdev, enum drm_ftt_cause cause)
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
static void ftt_lose_state(struct ftt_device *fdev)
{
	bool removed = fdev->down == -ENODEV;

	lockdep_assert_held_write(&fdev->reset_lock);
	ftt_fail_partitions(fdev, removed ? DRM_FTT_CAUSE_REMOVED : DRM_FTT_CAUSE_RESET);
	ftt_chip_cut_off(&fdev->hw);
	WRITE_ONCE(fdev->epoch, fdev->epoch + 1);
	if (!removed)
		WRITE_ONCE(fdev->down, -EIO);
}

/* Tells the log and the listeners how a reset ended. Returns zero, -EIO or -ENODEV. */
static int ftt_reset_conclude(struct ftt_device *fdev, enum foundry_tt_cause cause, int err,
			      const struct ftt_reason *why)
{
	struct ftt_owner asker = {};

	if (READ_ONCE(fdev->leaving)) {
		WRITE_ONCE(fdev->down, -ENODEV);
		return -ENODEV;
	}
	if (err) {
		dev_err(fdev->drm.dev, "chip reset failed, and the card is out of service: %s\n",
			why->text);
	} else {
		dev_notice(fdev->drm.dev, "the chip was reset\n");
		WRITE_ONCE(fdev->resets, fdev->resets + 1);
		ftt_pool_lift_quarantine(&fdev->pool);
		WRITE_ONCE(fdev->down, 0);
	}
	if (cause == FOUNDRY_TT_CAUSE_REQUESTED && !(current->flags & PF_KTHREAD))
		ftt_owner_set_current(&asker);
	fdev->notify(fdev, &(struct ftt_event){
		.type = FOUNDRY_TT_EVENT_RESET,
		.cause = cause,
		.error = err ? -EIO : 0,
		.owner = &asker,
		.message = err ? why->text : "the chip was reset",
	});
	return err ? -EIO : 0;
}

/**
 * ftt_reset_locked() - Reset the chip, with reset_lock written.
 * @fdev: The card.
 * @cause: For the event. The caller has logged the cause in words.
 * @why: The reason for a failure, after which the card is out of service until a reset succeeds.
 *
 * Return: Zero, -EIO or -ENODEV.
 */
int ftt_reset_locked(struct ftt_device *fdev, enum foundry_tt_cause cause, struct ftt_reason *why)
{
	ftt_lose_state(fdev);
	if (fdev->down == -ENODEV)
		return -ENODEV;
	return ftt_reset_conclude(fdev, cause, ftt_chip_reset(&fdev->hw, true, why), why);
}

/**
 * ftt_device_reset() - Reset the chip for the calling process, which ends every client's work.
 * @fdev: The card.
 * @why: The reason for a failure, after which it is out of service until a reset succeeds.
 *
 * Return: Zero, -EIO or -ENODEV.
 */
int ftt_device_reset(struct ftt_device *fdev, struct ftt_reason *why)
{
	char comm[TASK_COMM_LEN];
	int err;

	get_task_comm(comm, current);
	scoped_guard(rwsem_write, &fdev->reset_lock) {
		if (fdev->down == -ENODEV)
			return -ENODEV;
		dev_notice(fdev->drm.dev, "%*pE[%d] asks for a chip reset\n", (int)strlen(comm), comm,
			   task_tgid_nr(current));
		err = ftt_reset_locked(fdev, FOUNDRY_TT_CAUSE_REQUESTED, why);
	}
	/* The old partitions' cores are free again when this returns. */
	flush_workqueue(fdev->recover_wq);
	return err;
}

/* The hardware layer queues this when it finds the chip hung, and has logged how. */
void ftt_reset_work(struct work_struct *work)
{
	struct ftt_device *fdev = container_of(work, struct ftt_device, reset_work);
	struct ftt_reason why;

	guard(rwsem_write)(&fdev->reset_lock);
	if (ftt_hw_state(&fdev->hw) == FTT_HW_HUNG)
		ftt_reset_locked(fdev, FOUNDRY_TT_CAUSE_UNRESPONSIVE, &why);
}

/**
 * ftt_device_await_reset() - Wait for the reset that follows a hang. The caller holds no lock.
 * @fdev: The card, whose hardware layer has given -EIO.
 */
void ftt_device_await_reset(struct ftt_device *fdev)
{
	flush_work(&fdev->reset_work);
}

/**
 * ftt_device_lose() - End every client's work, because of something that PCI did or will do.
 * @fdev: The card, which is out of service until ftt_device_regain().
 * @cause: For the log.
 * @for_good: PCI has given the card up, so no reset follows.
 */
void ftt_device_lose(struct ftt_device *fdev, const char *cause, bool for_good)
{
	guard(rwsem_write)(&fdev->reset_lock);
	dev_warn(fdev->drm.dev, "%s\n", cause);
	ftt_lose_state(fdev);
	if (for_good)
		ftt_chip_abandon(&fdev->hw);
}

/**
 * ftt_device_regain() - Reset the chip after PCI's own reset, which leaves the cores as they were.
 * @fdev: The card, which has been lost.
 * @after_error: PCI's reset answered an error, which a chip reset may itself have caused.
 *
 * Return: Zero, -EIO or -ENODEV.
 */
int ftt_device_regain(struct ftt_device *fdev, bool after_error)
{
	struct ftt_reason why;
	int err = 0;

	scoped_guard(rwsem_write, &fdev->reset_lock) {
		/* Another reset may have come in between, and put the card back into service. */
		ftt_lose_state(fdev);
		if (fdev->down == -ENODEV)
			return -ENODEV;
		if (after_error && ftt_chip_reconnect(&fdev->hw)) {
			dev_notice(fdev->drm.dev, "back in service: nothing had run since the last reset\n");
			WRITE_ONCE(fdev->down, 0);
		} else {
			err = ftt_chip_reset(&fdev->hw, false, &why);
			err = ftt_reset_conclude(fdev, FOUNDRY_TT_CAUSE_REQUESTED, err, &why);
		}
	}
	flush_workqueue(fdev->recover_wq);
	return err;
}

/**
 * ftt_device_state() - Whether a card can take work, as far as the driver knows.
 * @fdev: The card, which is not touched.
 *
 * Return: Its state.
 */
enum drm_ftt_state ftt_device_state(const struct ftt_device *fdev)
{
	enum ftt_hw_state state = ftt_hw_state(&fdev->hw);

	if (state == FTT_HW_FAILED)
		return DRM_FTT_STATE_OUT_OF_SERVICE;
	if (state != FTT_HW_ONLINE || READ_ONCE(fdev->down))
		return DRM_FTT_STATE_RESETTING;
	return READ_ONCE(fdev->hw.arc_silent) ? DRM_FTT_STATE_ARC_SILENT : DRM_FTT_STATE_READY;
}

/**
 * ftt_device_ping() - Bring ftt_device_state() up to date, by asking the ARC.
 * @fdev: The card. If it is being reset, its state is known and this does not wait.
 */
void ftt_device_ping(struct ftt_device *fdev)
{
	if (!down_read_trylock(&fdev->reset_lock))
		return;
	if (!fdev->down)
		ftt_clock_confirm(&fdev->hw);
	up_read(&fdev->reset_lock);
}

/**
 * ftt_reset_outcome() - Say what has become of the reset that cost a client its work.
 * @fdev: The card.
 *
 * Return: A sentence.
 */
const char *ftt_reset_outcome(const struct ftt_device *fdev)
{
	switch (ftt_device_state(fdev)) {
	case DRM_FTT_STATE_OUT_OF_SERVICE:
		return "the chip's reset failed, and the card is out of service";
	case DRM_FTT_STATE_RESETTING:
		return "the chip is being reset";
	default:
		return "the chip was reset";
	}
}

/**
 * ftt_device_end() - End all work for good, tidily if the card is still there.
 * @fdev: The card. On return nothing of the driver's touches it, nor it the host.
 */
void ftt_device_end(struct ftt_device *fdev)
{
	WRITE_ONCE(fdev->leaving, true);
	ftt_link_check_presence(&fdev->hw);
	ftt_pool_close(&fdev->pool);
	scoped_guard(rwsem_write, &fdev->reset_lock) {
		WRITE_ONCE(fdev->down, -ENODEV);
		if (!pci_device_is_present(fdev->hw.pdev))
			ftt_lose_state(fdev);
		else
			ftt_fail_partitions(fdev, DRM_FTT_CAUSE_REMOVED);
	}
	flush_workqueue(fdev->recover_wq);
	scoped_guard(rwsem_write, &fdev->reset_lock) {
		ftt_chip_stop(&fdev->hw);
		WRITE_ONCE(fdev->epoch, fdev->epoch + 1);
	}
	flush_work(&fdev->reset_work);
}
