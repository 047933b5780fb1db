// SPDX-License-Identifier: GPL-2.0-only
/* The first core multicasts straight after a write, and after a store, to the farthest core. */
#include <ftt/noc.h>

#define SCRATCH		FTT_L1_CB_ARENA
#define BYTES		4096

u32 entry(const u32 *args)
{
	u32 last = ftt_core_coord(ftt_group->cores - 1);
	struct ftt_multicaster all;

	if (ftt_core_index())
		return 0;
	ftt_multicast_open(&all, 0, 0, ftt_group->width, ftt_group->height);
	ftt_noc_write(last, SCRATCH + BYTES, SCRATCH, BYTES);
	ftt_multicast(&all, SCRATCH, SCRATCH, BYTES);
	ftt_multicast_wait(&all);
	ftt_noc_store(last, SCRATCH + BYTES, 1);
	ftt_multicast(&all, SCRATCH, SCRATCH, BYTES);
	ftt_multicast_wait(&all);
	return 0;
}
