// SPDX-License-Identifier: GPL-2.0-only
/* Fails if it finds a pattern in the L1 that kernels use, having first left it there if args[0]. */
#include <ftt/noc.h>

#define PATTERN	0xd1d1d1d1
#define START	FTT_L1_SLAB(FTT_NCRISC)

u32 entry(const u32 *args)
{
	if (args[0])
		ftt_l1_fill(START, PATTERN, FTT_L1_QUEUE - START);
	ftt_fence();
	for (u32 at = FTT_L1_QUEUE - sizeof(u32); at >= START; at -= 252)
		if (ftt_word(at) == PATTERN)
			return at;
	return 0;
}
