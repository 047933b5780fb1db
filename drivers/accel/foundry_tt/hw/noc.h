/* SPDX-License-Identifier: GPL-2.0-only */
/* The host's access to the NoC, through the TLB windows. */
#ifndef FTT_HW_NOC_H
#define FTT_HW_NOC_H

#include <linux/iopoll.h>

#include "hw/hw.h"
#include "params.h"

/**
 * struct ftt_write - Part of what is written to several cores.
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

/* Words that never hold all ones, of the ARC and of the PCIe controller (path 62 of its tile). */
#define FTT_ARC_BOOT_STATUS	0x80030408
#define FTT_DBI_DEVICE_CONTROL	((62ULL << 58) + 0x78)

#define FTT_POLL_US	200

/* Why there is no point in waiting for the chip, or zero. */
static inline int ftt_hw_lost(const struct ftt_hw *hw)
{
	if (READ_ONCE(hw->vanished))
		return -ENODEV;
	return ftt_hw_state(hw) == FTT_HW_HUNG ? -EIO : 0;
}

/*
 * Sleeps until a condition holds, and gives -ETIMEDOUT after @ms. It gives -ENODEV at once if
 * the card is unplugged, and -EIO if the chip is found hung.
 */
#define ftt_hw_wait(hw, condition, ms) ({					\
	bool done__;								\
										\
	read_poll_timeout((bool), done__, done__ || ftt_hw_lost(hw),		\
			  FTT_POLL_US, (u64)(ms) * USEC_PER_MSEC, false, condition) ?: \
	done__ ? 0 : ftt_hw_lost(hw);						\
})

void ftt_noc_init(struct ftt_hw *hw);
void ftt_noc_set_state(struct ftt_hw *hw, enum ftt_hw_state state);
void ftt_noc_set_running(struct ftt_hw *hw, const struct ftt_rect *rect, bool running);
bool ftt_noc_translates(struct ftt_hw *hw);
int ftt_noc_read(struct ftt_hw *hw, u32 xy, u64 address, u32 *words, u32 count);
int ftt_noc_write(struct ftt_hw *hw, u32 xy, u64 address, const u32 *words, u32 count, u64 check);
int ftt_noc_write_cores(struct ftt_hw *hw, const struct ftt_rect *rect,
			const struct ftt_write *writes, u32 count);
int ftt_noc_broadcast(struct ftt_hw *hw, const struct ftt_rect *rect,
		      const struct ftt_write *writes, u32 count);

struct ftt_window *ftt_window_hold(struct ftt_hw *hw, u32 xy);
void ftt_window_release(struct ftt_hw *hw, struct ftt_window *window);

/*
 * These writes are posted: they cost no round trip, and the window keeps them in order.
 * They are dropped once the chip is hung, where they would pile up.
 */
static inline void ftt_window_write(struct ftt_window *window, u32 address, const u64 *data,
				    u32 count)
{
	if (unlikely(!READ_ONCE(window->aimed)))
		return;
	for (u32 i = 0; i < count; i++)
		writeq_relaxed(data[i], window->io + address + i * sizeof(*data));
}

/* This one also follows the caller's earlier stores to host memory. */
static inline void ftt_window_signal(struct ftt_window *window, u32 address, u32 value)
{
	if (likely(READ_ONCE(window->aimed)))
		writel(value, window->io + address);
}

#endif
