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
	ftt_device_lose(pci_get_drvdata(pdev), "PCI is resetting the card", false);
}

static void ftt_reset_done(struct pci_dev *pdev)
{
	ftt_device_regain(pci_get_drvdata(pdev), false);
}

static pci_ers_result_t ftt_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	struct ftt_device *fdev = pci_get_drvdata(pdev);

	switch (state) {
	case pci_channel_io_normal:
		return PCI_ERS_RESULT_CAN_RECOVER;
	case pci_channel_io_frozen:
		ftt_device_lose(fdev, "the link has had a fatal PCI error", false);
		return PCI_ERS_RESULT_NEED_RESET;
	default:
		ftt_device_lose(fdev, "PCI has given the link up; the card is out of service", true);
		return PCI_ERS_RESULT_DISCONNECT;
	}
}

static pci_ers_result_t ftt_slot_reset(struct pci_dev *pdev)
{
	return ftt_device_regain(pci_get_drvdata(pdev), true) ? PCI_ERS_RESULT_DISCONNECT :
								PCI_ERS_RESULT_RECOVERED;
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
