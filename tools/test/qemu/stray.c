// SPDX-License-Identifier: GPL-2.0-only
/* A kernel that writes its third argument to the bus address in its first two. */

#include <ftt/noc.h>

uint32_t entry(const uint32_t *args)
{
	ftt_word(FTT_L1_CB_ARENA) = args[2];
	ftt_flush_stores();
	ftt_noc_packet(FTT_NOC_WRITE, FTT_ID_WRITE, FTT_NOC_PCIE, (u64)args[1] << 32 | args[0],
		       FTT_L1_CB_ARENA, sizeof(*args));
	ftt_write_wait();
	return 0;
}
