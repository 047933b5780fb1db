// SPDX-License-Identifier: GPL-2.0-only
/* Takes a card through system sleep. */
#include "exec/reset.h"
#include "hw/chip.h"
#include "power.h"

static bool in_use(struct ftt_device *fdev)
{
	const struct ftt_banks *banks = &fdev->hw.grid.banks;

	for (u32 bank = 0; bank < banks->count; bank++)
		if (ftt_heap_free_bytes(&fdev->heaps[bank]) != banks->bytes)
			return true;
	guard(mutex)(&fdev->partitions_lock);
	return !list_empty(&fdev->partitions);
}

/* The card's memory does not survive a suspend, so there is none while it holds anything. */
static int ftt_suspend(struct device *dev)
{
	struct ftt_device *fdev = dev_get_drvdata(dev);

	flush_workqueue(fdev->recover_wq);
	flush_workqueue(fdev->retire_wq);
	guard(rwsem_write)(&fdev->reset_lock);
	if (in_use(fdev)) {
		dev_err(fdev->drm.dev, "not suspending: clients have groups or DRAM buffers\n");
		return -EBUSY;
	}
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

DEFINE_SIMPLE_DEV_PM_OPS(ftt_pm_ops, ftt_suspend, ftt_resume);
