// SPDX-License-Identifier: GPL-2.0-only
/* Sets up and tears down a card's accel device, and the module. */
#include <drm/drm_accel.h>
#include <drm/drm_drv.h>
#include <drm/drm_managed.h>
#include <linux/module.h>

#include "compat.h"
#include "drv.h"
#include "exec/cards.h"
#include "exec/reset.h"
#include "file/client.h"
#include "file/ioctl.h"
#include "file/mapping.h"
#include "hw/chip.h"
#include "kapi/kapi.h"
#include "mem/memory.h"
#include "monitor/debugfs.h"
#include "monitor/fdinfo.h"
#include "monitor/netlink.h"
#include "monitor/sysfs.h"
#include "params.h"

static const struct file_operations ftt_fops = {
	.owner = THIS_MODULE,
	.open = accel_open,
	.release = ftt_client_release,
	.unlocked_ioctl = drm_ioctl,
	.compat_ioctl = drm_compat_ioctl,
	.poll = drm_poll,
	.read = drm_read,
	.llseek = noop_llseek,
	.mmap = ftt_mmap,
	.show_fdinfo = drm_show_fdinfo,
	.fop_flags = FOP_UNSIGNED_OFFSET,
};

static struct drm_gem_object *ftt_refuse_import(struct drm_device *drm, struct dma_buf *dma_buf)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static const struct drm_driver ftt_drm_driver = {
	.driver_features = DRIVER_COMPUTE_ACCEL | DRIVER_GEM,
	.open = ftt_client_open,
	.postclose = ftt_client_free,
	.show_fdinfo = ftt_show_fdinfo,
	.gem_prime_import = ftt_refuse_import,
	.ioctls = ftt_ioctls,
	.num_ioctls = FTT_IOCTLS,
	.fops = &ftt_fops,
	.name = KBUILD_MODNAME,
	.desc = "Tenstorrent Blackhole",
	.major = 1,
};

/* Runs when the last file and mapping have gone, which can be long after removal. */
static void ftt_device_release(struct drm_device *drm, void *data)
{
	struct ftt_device *fdev = to_ftt(drm);

	ftt_sched_fini(fdev);
	ftt_code_release(&fdev->ops);
	if (fdev->recover_wq)
		destroy_workqueue(fdev->recover_wq);
	if (fdev->job_wq)
		destroy_workqueue(fdev->job_wq);
}

static int ftt_device_init(struct ftt_device *fdev, struct ftt_reason *why)
{
	fdev->epoch = 1;
	fdev->notify = ftt_notify;
	mutex_init(&fdev->service_lock);
	init_rwsem(&fdev->reset_lock);
	INIT_WORK(&fdev->reset_work, ftt_reset_work);
	mutex_init(&fdev->partitions_lock);
	INIT_LIST_HEAD(&fdev->partitions);
	xa_init(&fdev->accounts);
	fdev->recover_wq = alloc_workqueue("ftt-recover", WQ_UNBOUND, 0);
	fdev->job_wq = alloc_workqueue("ftt-jobs", WQ_UNBOUND | WQ_HIGHPRI, 0);
	ftt_sched_init(fdev);
	ftt_pool_init(&fdev->pool, &fdev->hw.grid, fdev->job_wq, &fdev->sched.work);
	if (drmm_add_action_or_reset(&fdev->drm, ftt_device_release, NULL))
		return -ENOMEM;
	if (!fdev->recover_wq || !fdev->job_wq)
		return ftt_refuse(why, -ENOMEM, "cannot make the work queues");
	return ftt_memory_init(fdev);
}

/**
 * ftt_probe() - Bring a card into service and give it a node.
 * @pdev: The card.
 * @id: Unused.
 *
 * Return: Zero or a negative errno.
 */
int ftt_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct ftt_reason why = { .text = "out of memory" };
	struct ftt_device *fdev;
	struct ftt_hw *hw;
	int err;

	fdev = devm_drm_dev_alloc(&pdev->dev, &ftt_drm_driver, struct ftt_device, drm);
	if (IS_ERR(fdev))
		return PTR_ERR(fdev);
	hw = &fdev->hw;
	pci_set_drvdata(pdev, fdev);
	err = ftt_device_init(fdev, &why) ?: ftt_chip_probe(hw, pdev, &fdev->reset_work, &why) ?:
	      ftt_code_load_ops(&fdev->ops, hw, &why) ?: ftt_chip_take_over(hw, &why);
	if (err) {
		dev_err(&pdev->dev, "%s\n", why.text);
		return err;
	}
	fdev->dmem = ftt_dmem_register(&fdev->drm, hw->grid.banks.count * hw->grid.banks.bytes);
	err = PTR_ERR_OR_ZERO(fdev->dmem) ?: ftt_hwmon_register(fdev) ?: drm_dev_register(&fdev->drm, 0);
	if (err) {
		ftt_device_end(fdev);
		return dev_err_probe(&pdev->dev, err, "cannot register the card\n");
	}
	dev_info(&pdev->dev, "%s: %u cores, %u DRAM banks\n", ftt_chip_board(hw),
		 hw->grid.width * hw->grid.height, hw->grid.banks.count);
	ftt_debugfs_add(fdev);
	ftt_cards_add(fdev);
	ftt_kapi_announce(fdev, FTT_CARD_ADDED);
	return 0;
}

/* The DMA mappings go after this, with the PCI resources. */
void ftt_remove(struct pci_dev *pdev)
{
	struct ftt_device *fdev = pci_get_drvdata(pdev);

	ftt_device_end(fdev);
	drm_dev_unplug(&fdev->drm);
	ftt_cards_remove(fdev);
	ftt_kapi_announce(fdev, FTT_CARD_REMOVED);
	ftt_scrub_pause(&fdev->memory->scrub);
}

static int __init ftt_init(void)
{
	int err = ftt_params_set_limits() ?: ftt_netlink_init();

	if (err)
		goto forget_limits;
	err = pci_register_driver(&ftt_pci_driver);
	if (!err)
		return 0;
	ftt_netlink_exit();
forget_limits:
	ftt_limits_exit();
	return err;
}
module_init(ftt_init);

static void __exit ftt_exit(void)
{
	pci_unregister_driver(&ftt_pci_driver);
	ftt_netlink_exit();
	ftt_limits_exit();
}
module_exit(ftt_exit);

MODULE_DESCRIPTION("Tenstorrent Blackhole accelerator driver");
MODULE_LICENSE("GPL");
