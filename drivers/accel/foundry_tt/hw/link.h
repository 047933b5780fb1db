/* SPDX-License-Identifier: GPL-2.0-only */
/* The card's PCIe link and config space, through which the chip is reset. */
#ifndef FTT_HW_LINK_H
#define FTT_HW_LINK_H

#include "hw/hw.h"

int ftt_link_save(struct ftt_hw *hw);
void ftt_link_restore(struct ftt_hw *hw);
void ftt_link_release(struct ftt_hw *hw);
void ftt_link_tune(struct ftt_hw *hw);
void ftt_link_check_presence(struct ftt_hw *hw);
int ftt_link_reset_chip(struct ftt_hw *hw, bool may_reset_bus, struct ftt_reason *why);

#endif
