// SPDX-License-Identifier: GPL-2.0-only
/* Counts accesses to DRAM outside some ranges, for tests of what a job reads and writes. */
#include <errno.h>

#include "noc.h"

#define RANGES	16

static struct range {
	u32 bank;
	u64 address, size;
} ranges[RANGES];

static u32 nr_ranges;
static u64 strays;

int fence_allow(u32 bank, u64 address, u64 size)
{
	if (nr_ranges == RANGES)
		return -E2BIG;
	ranges[nr_ranges++] = (struct range){ bank, address, size };
	return 0;
}

void fence_check(u32 bank, u64 address, u32 size)
{
	for (const struct range *range = ranges; range < ranges + nr_ranges; range++)
		if (range->bank == bank && within(address, size, range->address, range->size))
			return;
	strays += nr_ranges > 0;
}

/* Forgets the ranges, and returns how many accesses lay in none of them. */
u64 fence_lift(void)
{
	u64 count = strays;

	nr_ranges = 0;
	strays = 0;
	return count;
}
