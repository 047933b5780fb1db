/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The command channel between simctl and the bridge: a vendor-specific
 * capability in the simulated card's extended config space.
 *
 * The guest writes a string to TEXT, writes anything to RESULT and reads RESULT.
 * The read runs the command, so that its result arrives even if it removes the card.
 */
#ifndef FTT_SIM_CHANNEL_H
#define FTT_SIM_CHANNEL_H

#include <stdint.h>

#define CHANNEL_START		0x100
#define CHANNEL_ID		(CHANNEL_START + 8)
#define CHANNEL_RESULT		(CHANNEL_START + 12)
#define CHANNEL_TEXT		(CHANNEL_START + 16)
#define CHANNEL_TEXT_BYTES	1024
#define CHANNEL_END		(CHANNEL_TEXT + CHANNEL_TEXT_BYTES)

/* What ID holds: "SIM" and the card's number, which outlasts the removal of other cards. */
#define CHANNEL_ID_OF(card)	(0x53494d00u | (card))

struct channel_result {
	int16_t error;		/* 0 or -errno */
	uint16_t length;	/* of the reply, which replaces the command in TEXT */
};

#endif
