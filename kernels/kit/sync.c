// SPDX-License-Identifier: MIT
/* Semaphores, and the barrier that is made of two of them. */
#include <ftt/sync.h>

/* They lie just below the kernel's own. */
#define ARRIVED		(-2)
#define RELEASED	(-1)

void ftt_semaphore_add(u32 coord, s32 id, u32 value)
{
	ftt_wait(ftt_niu_pending(FTT_NOC, FTT_ID_SIGNAL) < 128, FTT_WAIT_NOC, FTT_ID_SIGNAL);
	ftt_atomic_add(FTT_NOC, &(u16){ coord }, 1, ftt_semaphore_address(id), value);
}

void ftt_barrier(void)
{
	u32 width = ftt_group->width, height = ftt_group->height;
	u32 arrived = ftt_semaphore_address(ARRIVED), released = ftt_semaphore_address(RELEASED);
	u32 round = ++ftt_self->barriers, everyone = round * (ftt_group->cores - 1);
	/* The corner from which this NoC's multicast stays within the group. */
	u32 root = FTT_NOC ? ftt_core_at(width - 1, height - 1) : ftt_core_at(0, 0);
	struct ftt_multicaster all;

	ftt_write_wait();
	if (ftt_core->coord != root) {
		ftt_semaphore_add(root, ARRIVED, 1);
		ftt_wait(ftt_word(released) == round, FTT_WAIT_BARRIER, 0);
		return;
	}
	ftt_wait(ftt_word(arrived) == everyone, FTT_WAIT_BARRIER, 0);
	ftt_word(released) = round;
	ftt_multicast_open(&all, 0, 0, width, height);
	ftt_multicast(&all, released, released, sizeof(round));
	ftt_multicast_wait(&all);
}
