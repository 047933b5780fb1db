/* SPDX-License-Identifier: GPL-2.0-only */
/* The cores' clock, which is fast only while someone wants it so. */
#ifndef FTT_HW_CLOCK_H
#define FTT_HW_CLOCK_H

#include "hw/hw.h"

int ftt_clock_raise(struct ftt_hw *hw, struct ftt_reason *why);
void ftt_clock_lower(struct ftt_hw *hw);
int ftt_clock_set_locked(struct ftt_hw *hw, u32 timeout_ms, struct ftt_reason *why);
void ftt_clock_confirm(struct ftt_hw *hw);

#endif
