/* SPDX-License-Identifier: GPL-2.0-only */
/* The whole chip: bringing it up and down, and its reset. */
#ifndef FTT_HW_CHIP_H
#define FTT_HW_CHIP_H

#include "hw/hw.h"

int ftt_chip_probe(struct ftt_hw *hw, struct pci_dev *pdev, struct work_struct *reset_work,
		   struct ftt_reason *why);
int ftt_chip_take_over(struct ftt_hw *hw, struct ftt_reason *why);
int ftt_chip_start(struct ftt_hw *hw, struct ftt_reason *why);
void ftt_chip_stop(struct ftt_hw *hw);
void ftt_chip_cut_off(struct ftt_hw *hw);
void ftt_chip_abandon(struct ftt_hw *hw);
int ftt_chip_reset(struct ftt_hw *hw, bool may_reset_bus, struct ftt_reason *why);
bool ftt_chip_reconnect(struct ftt_hw *hw);
const char *ftt_chip_board(const struct ftt_hw *hw);

#endif
