/* SPDX-License-Identifier: GPL-2.0-only */
/* The host's access to the NoC, through the pool of TLB windows. */
#ifndef FTT_HW_NOC_H
#define FTT_HW_NOC_H

#include <linux/iopoll.h>

#include "hw/hw.h"
#include "params.h"

/**
 * struct ftt_write - Part of a broadcast.
 * @address: Where on each core.
 * @data: What; NULL for zeros.
 * @bytes: A multiple of four.
 */
struct ftt_write {
	u32 address;
	const void *data;
	u32 bytes;
};

#define FTT_WRITE_WORD(address, value)	{ (address), &(u32){ (value) }, sizeof(u32) }

#define FTT_POLL_US	200

/*
 * Sleeps until a condition holds, and gives -ETIMEDOUT after @ms or -ENODEV at once if
 * the card is unplugged.
 */
#define ftt_hw_wait(hw, condition, ms) ({					\
	bool done__;								\
										\
	read_poll_timeout((bool), done__, done__ || READ_ONCE((hw)->vanished),	\
			  FTT_POLL_US, (u64)(ms) * USEC_PER_MSEC, false, condition) ?: \
	done__ ? 0 : -ENODEV;							\
})

void ftt_noc_init(struct ftt_hw *hw);
void ftt_noc_set_online(struct ftt_hw *hw, bool online);
bool ftt_noc_translates(struct ftt_hw *hw);
int ftt_noc_read(struct ftt_hw *hw, u32 xy, u64 address, u32 *words, u32 count);
int ftt_noc_write(struct ftt_hw *hw, u32 xy, u64 address, const u32 *words, u32 count, u64 check);
int ftt_noc_broadcast(struct ftt_hw *hw, const struct ftt_rect *rect,
		      const struct ftt_write *writes, u32 count);

struct ftt_window *ftt_window_hold(struct ftt_hw *hw, u32 xy);
void ftt_window_release(struct ftt_hw *hw, struct ftt_window *window);

/* These are posted: they cost no round trip, and the window keeps them in order. */
static inline void ftt_window_write(struct ftt_window *window, u32 address, const u64 *data,
				    u32 count)
{
	for (u32 i = 0; i < count; i++)
		writeq_relaxed(data[i], window->io + address + i * sizeof(*data));
}

/* This one also follows the caller's earlier stores to host memory. */
static inline void ftt_window_signal(struct ftt_window *window, u32 address, u32 value)
{
	writel(value, window->io + address);
}

#endif
