// SPDX-License-Identifier: GPL-2.0-only
/* The channel from a core to the driver, for the firmware and the dispatcher. */
#include "ring.h"

/* Writes a word of the host's struct ftt_reports. */
void report(u32 offset, u32 value)
{
	ftt_noc_store(FTT_NOC_PCIE, boot_info->reports + offset, boot_info->nonce + value);
}
