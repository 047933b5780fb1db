/* SPDX-License-Identifier: GPL-2.0-only */
/* The whole chip: bringing it up and down, its clock and its reset. */
#ifndef FTT_HW_CHIP_H
#define FTT_HW_CHIP_H

#include "hw/hw.h"

int ftt_chip_probe(struct ftt_hw *hw, struct pci_dev *pdev, struct ftt_reason *why);
int ftt_chip_start(struct ftt_hw *hw, struct ftt_reason *why);
void ftt_chip_stop(struct ftt_hw *hw);
void ftt_chip_cut_off(struct ftt_hw *hw);
void ftt_chip_check_presence(struct ftt_hw *hw);
int ftt_chip_reset(struct ftt_hw *hw, struct ftt_reason *why);
int ftt_chip_get(struct ftt_hw *hw, struct ftt_reason *why);
void ftt_chip_put(struct ftt_hw *hw);
const char *ftt_chip_board(const struct ftt_hw *hw);

#endif
