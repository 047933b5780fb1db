// SPDX-License-Identifier: GPL-2.0-only
/* The channel from a core to the driver, for the firmware and the dispatcher. */
#include "ring.h"

/* Writes a word of the host's struct ftt_reports. */
void report(u32 offset, u32 value)
{
	ftt_noc_store(FTT_NOC_PCIE, boot_info->reports + offset, boot_info->nonce + value);
}

static bool ends_in_ones(u32 start, u32 end)
{
	for (u32 i = 1; i <= sizeof(u32) && i <= end - start; i++)
		if (*(volatile u8 *)(end - i) != UINT8_MAX)
			return false;
	return true;
}

/* This word stays next to the nonce, which is far from all ones. */
static bool host_answers(u32 id)
{
	u32 offset = offsetof(struct ftt_reports, failed);

	ftt_noc_packet(FTT_NOC_READ, id, FTT_NOC_PCIE, boot_info->reports + offset,
		       FTT_L1_ECHO + offset, sizeof(u32));
	ftt_noc_wait(id);
	ftt_fence();
	return ftt_word(FTT_L1_ECHO + offset) != UINT32_MAX;
}

/*
 * Waits for commands or a program from the host. Once the link has failed, reads give all ones
 * and the driver cannot hold the cores. Running that could wedge the NoC, so this waits on.
 */
void await_fetch(u32 id, u32 to, u32 bytes)
{
	ftt_noc_wait(id);
	for (u32 at = 0; at < bytes; at += FTT_NIU_MAX_BYTES)
		if (ends_in_ones(to + at, to + ftt_min(bytes, at + FTT_NIU_MAX_BYTES)) &&
		    !host_answers(id))
			ftt_wait(false, FTT_WAIT_NOC, id);
}
