/* SPDX-License-Identifier: GPL-2.0-only */
/* A core's side of its queue: slots that the host writes, and reports that it reads. */
#ifndef FIRMWARE_RING_H
#define FIRMWARE_RING_H

#include <foundry_tt/queue.h>
#include <ftt/noc.h>

#define boot_info	((const struct ftt_boot_info *)FTT_L1_BOOT_INFO)
#define ring_control	((volatile struct ftt_queue_control *)FTT_L1_QUEUE)

void report(u32 offset, u32 value);
void await_fetch(u32 id, u32 to, u32 bytes);

/* Jobs count from zero in each boot or turn. This one is at most the first that is not yet seen. */
ftt_inline bool ring_holds(u32 job)
{
	return ring_control->doorbell != job;
}

ftt_inline const void *ring_slot(u32 job)
{
	return (const void *)(FTT_L1_RING + job % FTT_RING_SLOTS * FTT_SLOT_BYTES);
}

/* Tells the host that a job is over, which frees its slot. */
ftt_inline void ring_complete(u32 job)
{
	report(offsetof(struct ftt_reports, completed), job + 1);
}

#endif
