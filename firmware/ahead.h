/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps DRAM busy between products, with the next one's weights; see struct ftt_ahead. */
#ifndef FIRMWARE_AHEAD_H
#define FIRMWARE_AHEAD_H

#include <foundry_tt/queue.h>
#include <ftt/noc.h>

/* A product takes what is in flight for its own first batch. Other ops at worst wait for it. */
#define AHEAD_ID	FTT_ID_USER

struct ahead {
	u32 left;		/* bytes */
	u32 at_once;
	u32 unit;		/* the next byte's place in the stripes, in units of FTT_FETCH_ALIGN */
	u32 in_column;		/* the bytes that are left of its column */
	u32 column_bytes;
	u32 gap;		/* the units from the end of a column to this core's next */
	u32 start, to;		/* in L1: of the first byte, and of the next */
	u32 bank_address[FTT_MAX_BANKS];
};

u32 ahead_aim(struct ahead *ahead, const struct ftt_ahead *plan);
void ahead_read(struct ahead *ahead);
void ahead_forget(struct ahead *ahead);

ftt_inline void ahead_poll(struct ahead *ahead)
{
	if ((ftt_word(FTT_NIU(FTT_NOC) + FTT_NIU_PENDING(AHEAD_ID)) & UINT8_MAX) < ahead->at_once)
		ahead_read(ahead);
	ftt_fence();
}

/* Like ftt_wait(), which is quicker to notice the condition once nothing is left to read. */
#define wait_reading(ahead, condition, kind, detail) do {				\
	while (__builtin_expect((ahead)->left, 0) && !(condition) && !ftt_core->stop)	\
		ahead_poll(ahead);							\
	ftt_wait(condition, kind, detail);						\
} while (0)

#endif
