/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers that aim a 2 MiB window of BAR0 at the NoC. */
#ifndef FTT_TLB_H
#define FTT_TLB_H

#include "port.h"

#define FTT_TLB_SHIFT		21
#define FTT_TLB_BYTES		(1U << FTT_TLB_SHIFT)
#define FTT_TLB_WORDS		3

/**
 * struct ftt_tlb - A window's aim. Two windows are aimed alike if these are equal.
 * @words: In the order of the registers.
 */
struct ftt_tlb {
	u32 words[FTT_TLB_WORDS];
};

struct ftt_tlb ftt_tlb_unicast(u32 xy, u64 address);
struct ftt_tlb ftt_tlb_multicast(u32 start_xy, u32 end_xy, u64 address);

/* Where @address lies in the window that is aimed at it. */
static inline u32 ftt_tlb_offset(u64 address)
{
	return address & (FTT_TLB_BYTES - 1);
}

#endif
