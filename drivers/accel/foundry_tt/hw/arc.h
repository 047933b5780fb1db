/* SPDX-License-Identifier: GPL-2.0-only */
/* The ARC: the chip's management processor, which runs the board's own firmware. */
#ifndef FTT_HW_ARC_H
#define FTT_HW_ARC_H

#include "hw/hw.h"

enum ftt_arc_tag {
	FTT_TAG_BOARD_HIGH = 1,
	FTT_TAG_BOARD_LOW = 2,
	FTT_TAG_MILLIVOLTS = 6,
	FTT_TAG_WATTS = 7,
	FTT_TAG_AMPERES = 8,
	FTT_TAG_TEMPERATURE = 11,	/* signed 16.16 */
	FTT_TAG_BUNDLE = 28,
	FTT_TAG_BOARD_WATTS = 54,
};

enum ftt_arc_message {
	/*
	 * Four flags are valid. The GDDR PHY, the Tensix clock and the L2CPU clock are on. The
	 * flag for the top AICLK is off, since from firmware 19.4 it overrules FTT_ARC_CLOCK_IDLE.
	 */
	FTT_ARC_POWER_UP = 0x000e0421,
	FTT_ARC_CLOCK_BUSY = 0x52,
	FTT_ARC_CLOCK_IDLE = 0x54,
	FTT_ARC_ACTIVE = 0xa0,
	FTT_ARC_QUIESCENT = 0xa3,
	FTT_ARC_WATCHDOG = 0xc1,
};

int ftt_arc_start(struct ftt_hw *hw, struct ftt_reason *why);
bool ftt_arc_alive(struct ftt_hw *hw);
int ftt_arc_read_tag(struct ftt_hw *hw, u32 tag, u32 *value);
int ftt_arc_send(struct ftt_hw *hw, enum ftt_arc_message message, u32 argument, u32 timeout_ms,
		 struct ftt_reason *why);

static inline bool ftt_arc_has_tag(const struct ftt_hw *hw, u32 tag)
{
	return READ_ONCE(hw->tags[tag]);
}

#endif
