// SPDX-License-Identifier: GPL-2.0-only
/* Checks the group's shape against args[0] and args[1], and then its semaphores and barrier. */
/* Processors: brisc ncrisc */
#include <ftt/sync.h>

#define SEMAPHORES	16
#define WORD(round)	(FTT_L1_CB_ARENA + (round) * 16)

u32 entry(const u32 *args)
{
	u32 index = ftt_core_index(), cores = ftt_group->cores, next = (index + 1) % cores;

	if (ftt_group->width != args[0] || ftt_group->height != args[1] ||
	    cores != args[0] * args[1] ||
	    index != ftt_core->row * args[0] + ftt_core->column)
		return 1;
	for (u32 round = 0; round < SEMAPHORES; round++) {
		if (ftt_word(ftt_semaphore_address(round)))
			return 2;
		ftt_word(WORD(round)) = 0;
		ftt_barrier();
		/* A different core comes late each time. */
		for (u32 i = 0; index == round % cores && i < 500; i++)
			ftt_fence();
		ftt_noc_store(ftt_core_coord(next), WORD(round), next + 1);
		ftt_semaphore_add(ftt_core_coord(next), round, round + 1);
		ftt_barrier();
		if (ftt_word(WORD(round)) != index + 1)
			return 3;
		ftt_semaphore_wait(round, round + 1);
		if (ftt_word(ftt_semaphore_address(round)) != round + 1)
			return 4;
	}
	return 0;
}
