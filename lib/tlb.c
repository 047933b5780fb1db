// SPDX-License-Identifier: GPL-2.0-only
/* Encodes the aim of a window, whose fields straddle three words. */
#include "tlb.h"

/* The first bit of each field. NoC 1, linking and the static channel stay zero. */
#define TLB_ADDRESS	0
#define TLB_END		43
#define TLB_START	55
#define TLB_MULTICAST	69
#define TLB_ORDER	70

/* In this mode nothing overtakes anything within a window. */
#define ORDER_STRICT	1

static void put(struct ftt_tlb *tlb, u32 first_bit, u64 value)
{
	value <<= first_bit % 32;
	for (u32 i = first_bit / 32; i < FTT_TLB_WORDS; i++, value >>= 32)
		tlb->words[i] |= (u32)value;
}

/**
 * ftt_tlb_unicast() - Aim at one tile, over NoC 0.
 * @xy: Its packed coordinate.
 * @address: Any address in the 2 MiB that the window is to show.
 *
 * Return: The register values.
 */
struct ftt_tlb ftt_tlb_unicast(u32 xy, u64 address)
{
	struct ftt_tlb tlb = {};

	put(&tlb, TLB_ADDRESS, address >> FTT_TLB_SHIFT);
	put(&tlb, TLB_END, xy);
	put(&tlb, TLB_ORDER, ORDER_STRICT);
	return tlb;
}

/**
 * ftt_tlb_multicast() - Aim at a rectangle of cores, for writing only.
 * @start_xy: Its top left corner.
 * @end_xy: Its bottom right corner, in an enabled column.
 * @address: Any address in the 2 MiB that the window is to show.
 *
 * Return: The register values.
 */
struct ftt_tlb ftt_tlb_multicast(u32 start_xy, u32 end_xy, u64 address)
{
	struct ftt_tlb tlb = ftt_tlb_unicast(end_xy, address);

	put(&tlb, TLB_START, start_xy);
	put(&tlb, TLB_MULTICAST, 1);
	return tlb;
}
