/* SPDX-License-Identifier: GPL-2.0-only */
/* What the accel device and the PCI driver know of each other. */
#ifndef FTT_DRV_H
#define FTT_DRV_H

#include <linux/pci.h>

extern struct pci_driver ftt_pci_driver;

int ftt_probe(struct pci_dev *pdev, const struct pci_device_id *id);
void ftt_remove(struct pci_dev *pdev);

#endif
