// SPDX-License-Identifier: GPL-2.0-only
/* Takes a card through system sleep, in which it loses its memory and its cores' state. */
#include "exec/reset.h"
#include "hw/chip.h"
#include "mem/evict.h"
#include "mem/memory.h"
#include "power.h"

static int power_refuse_groups(struct ftt_device *fdev)
{
	guard(mutex)(&fdev->partitions_lock);
	if (list_empty(&fdev->partitions))
		return 0;
	dev_err(fdev->drm.dev, "not suspending: clients have groups, which would not survive\n");
	return -EBUSY;
}

/* Processes are frozen by now, and the host can still swap to make room. */
static int ftt_prepare(struct device *dev)
{
	struct ftt_device *fdev = dev_get_drvdata(dev);
	struct ftt_reason why;
	int err;

	ftt_scrub_pause(&fdev->memory->scrub);
	flush_workqueue(fdev->recover_wq);
	err = power_refuse_groups(fdev);
	/* A card that is out of service has lost its memory already. */
	if (!err && !READ_ONCE(fdev->down)) {
		err = ftt_evict_save(fdev, &why);
		if (err)
			dev_err(dev, "not suspending: cannot save the card's memory: %s\n", why.text);
	}
	if (err)
		ftt_scrub_resume(&fdev->memory->scrub);
	return err;
}

/* If the memory cannot be put back, a chip reset tells its owners that it is lost. */
static void ftt_complete(struct device *dev)
{
	struct ftt_device *fdev = dev_get_drvdata(dev);
	struct ftt_reason why;

	if (ftt_evict_restore(fdev, &why)) {
		dev_err(dev, "cannot restore the card's memory: %s\n", why.text);
		guard(rwsem_write)(&fdev->reset_lock);
		ftt_reset_locked(fdev, FOUNDRY_TT_CAUSE_UNRESPONSIVE, &why);
	}
	ftt_scrub_resume(&fdev->memory->scrub);
}

static int ftt_suspend(struct device *dev)
{
	struct ftt_device *fdev = dev_get_drvdata(dev);

	guard(rwsem_write)(&fdev->reset_lock);
	/* Kernel clients are not frozen, and may have come since ftt_prepare(). */
	if (power_refuse_groups(fdev))
		return -EBUSY;
	ftt_chip_stop(&fdev->hw);
	if (!fdev->down)
		WRITE_ONCE(fdev->down, -EBUSY);
	return 0;
}

static int ftt_resume(struct device *dev)
{
	struct ftt_device *fdev = dev_get_drvdata(dev);
	struct ftt_reason why;

	guard(rwsem_write)(&fdev->reset_lock);
	if (fdev->down != -EBUSY)
		return 0;
	if (ftt_chip_start(&fdev->hw, &why)) {
		dev_warn(fdev->drm.dev, "%s\n", why.text);
		return ftt_reset_locked(fdev, FOUNDRY_TT_CAUSE_UNRESPONSIVE, &why);
	}
	WRITE_ONCE(fdev->down, 0);
	return 0;
}

const struct dev_pm_ops ftt_pm_ops = {
	.prepare = ftt_prepare,
	.complete = ftt_complete,
	SYSTEM_SLEEP_PM_OPS(ftt_suspend, ftt_resume)
};
