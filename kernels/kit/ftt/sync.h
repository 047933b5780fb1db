/* SPDX-License-Identifier: MIT */
/* Semaphores and barriers between the cores of a group. */
#ifndef FTT_SYNC_H
#define FTT_SYNC_H

#include <ftt/noc.h>

ftt_inline u32 ftt_semaphore_address(s32 id)
{
	return ftt_core->semaphores + (FTT_BARRIER_SEMAPHORES + id) * FTT_SEMAPHORE_BYTES;
}

/* Adds to the word at one address on several cores. The old values go where nothing reads. */
ftt_inline void ftt_atomic_add(u32 noc, const u16 *coords, u32 count, u32 address, u32 value)
{
	volatile struct ftt_niu_command *niu = ftt_niu(noc);
	u32 own = ftt_core->coord;

	if (!count)
		return;
	ftt_niu_wait(noc);
	niu->operand = value;
	ftt_niu_issue(noc, FTT_NOC_ATOMIC, FTT_ID_SIGNAL, coords[0], address, (u32)&ftt_core->discard,
		      FTT_NIU_ATOMIC_ADD);
	for (u32 i = 1; i < count; i++) {
		u32 coord = coords[i];

		ftt_niu_wait(noc);
		niu->target.coord = coord;
		niu->ret.coord = own;
		niu->busy = 1;
	}
}

/**
 * ftt_semaphore_add() - Add to a semaphore on any core of the group; for BRISC and NCRISC.
 * @coord: The core, from ftt_core_coord().
 * @id: Below the RUN's ``semaphores``. Each starts at zero.
 * @value: How much.
 *
 * This may overtake writes: call ftt_write_wait() first to announce data.
 */
void ftt_semaphore_add(u32 coord, s32 id, u32 value);

/**
 * ftt_semaphore_wait() - Wait until this core's semaphore has reached a value.
 * @id: The semaphore.
 * @value: The least that ends the wait.
 */
ftt_inline void ftt_semaphore_wait(u32 id, u32 value)
{
	u32 address = ftt_semaphore_address(id);

	ftt_wait(ftt_word(address) >= value, FTT_WAIT_SEMAPHORE, id);
}

/**
 * ftt_barrier() - Wait until every core of the group is here and its writes have landed.
 *
 * Call it from BRISC or from NCRISC, the same one throughout a program.
 */
void ftt_barrier(void);

#endif
