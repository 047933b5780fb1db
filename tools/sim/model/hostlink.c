// SPDX-License-Identifier: GPL-2.0-only
/* The time that tiles' reads and writes of host memory take, over PCIe. */
#include "timing.h"
#include "transfer.h"

/* Each direction has wires of its own. */
static u64 reads_free, writes_free;

void hostlink_reset(void)
{
	reads_free = 0;
	writes_free = 0;
}

static u32 clocks_for(u32 bytes, u32 mb_per_second)
{
	return howmany(bytes * AICLK_BUSY_MHZ, mb_per_second);
}

struct period hostlink_read(u32 bytes)
{
	u64 first = later(now + CLOCKS_PCIE_READ, reads_free);

	reads_free = first + clocks_for(bytes, PCIE_READ_MB_PER_SECOND);
	return (struct period){ first, reads_free };
}

/*
 * One write at a time goes to the PCIe controller, which acknowledges it. One that has to be
 * split is slower by the byte than one that fits.
 */
struct period hostlink_write(u32 bytes)
{
	u64 first = later(now, writes_free);

	writes_free = first + (bytes > PCIE_WRITE_BYTES ?
			       clocks_for(bytes, PCIE_SPLIT_MB_PER_SECOND) : CLOCKS_PCIE_WRITE);
	return (struct period){ first, writes_free };
}
