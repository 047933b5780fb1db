// SPDX-License-Identifier: GPL-2.0-only
/* Binds to Blackhole cards, and answers the PCI core's resets and errors. */
#include <linux/module.h>

#include "drv.h"
#include "exec/reset.h"
#include "monitor/sysfs.h"
#include "power.h"

#define PCI_VENDOR_ID_TENSTORRENT	0x1e52
#define PCI_DEVICE_ID_BLACKHOLE		0xb140

static void ftt_shutdown(struct pci_dev *pdev)
{
	ftt_device_end(pci_get_drvdata(pdev));
}

static void ftt_reset_prepare(struct pci_dev *pdev)
{
	ftt_device_lose(pci_get_drvdata(pdev));
}

static pci_ers_result_t ftt_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	if (state == pci_channel_io_normal)
		return PCI_ERS_RESULT_CAN_RECOVER;
	ftt_reset_prepare(pdev);
	return state == pci_channel_io_perm_failure ? PCI_ERS_RESULT_DISCONNECT :
						      PCI_ERS_RESULT_NEED_RESET;
}

/* A reset of the link or the function leaves the cores as they were, so the chip's follows. */
static pci_ers_result_t ftt_slot_reset(struct pci_dev *pdev)
{
	struct ftt_reason why;

	return ftt_device_reset(pci_get_drvdata(pdev), &why) ? PCI_ERS_RESULT_DISCONNECT :
							       PCI_ERS_RESULT_RECOVERED;
}

static void ftt_reset_done(struct pci_dev *pdev)
{
	ftt_slot_reset(pdev);
}

static const struct pci_error_handlers ftt_error_handlers = {
	.error_detected = ftt_error_detected,
	.slot_reset = ftt_slot_reset,
	.reset_prepare = ftt_reset_prepare,
	.reset_done = ftt_reset_done,
};

static const struct pci_device_id ftt_ids[] = {
	{ PCI_DEVICE(PCI_VENDOR_ID_TENSTORRENT, PCI_DEVICE_ID_BLACKHOLE) },
	{ }
};
MODULE_DEVICE_TABLE(pci, ftt_ids);

struct pci_driver ftt_pci_driver = {
	.name = KBUILD_MODNAME,
	.id_table = ftt_ids,
	.probe = ftt_probe,
	.remove = ftt_remove,
	.shutdown = ftt_shutdown,
	.err_handler = &ftt_error_handlers,
	.dev_groups = ftt_sysfs_groups,
	.driver.pm = pm_sleep_ptr(&ftt_pm_ops),
};
