// SPDX-License-Identifier: GPL-2.0-only
/*
 * The barrier that ends every op. Each core tells the rest of its row, and once it has heard
 * from them all, the rest of its column. That crosses the group once, where gathering at the
 * leader and a multicast back would cross it twice and wait for a path as well.
 */
#include <ftt/noc.h>

#include "firmware.h"

/*
 * Kernels use the first two command slots of each NIU. The other two stay set up for these
 * atomics, and take turns, so that neither has to be waited for.
 */
#define slot(noc, n)	((volatile struct ftt_niu_command *)(FTT_NIU(noc) + FTT_NIU_SLOT(2 + (n))))

static void set_up_slot(volatile struct ftt_niu_command *slot)
{
	slot->target.high = 0;
	slot->ret.low = (u32)&ftt_core->discard;
	slot->ret.high = 0;
	slot->tag = FTT_ID_SIGNAL << FTT_NIU_ID_SHIFT;
	slot->control = FTT_NOC_ATOMIC;
	slot->bytes = FTT_NIU_ATOMIC_ADD;
	slot->operand = 1;
}

ftt_inline void add_one(volatile struct ftt_niu_command *slot, u32 busy, u32 coord, u32 address,
			u32 own)
{
	while (__builtin_expect(busy, 0))
		busy = slot->busy;
	slot->target.low = address;
	slot->target.coord = coord;
	slot->ret.coord = own;
	slot->busy = 1;
}

/* One slot's state is on its way while the other is used. */
ftt_inline void tell(const struct peers *peers, u32 noc, u32 address, u32 own)
{
	const u16 *coord = peers->coord[noc], *end = coord + peers->count[noc];
	u32 even, odd;

	if (coord == end)
		return;
	for (even = slot(noc, 0)->busy;;) {
		odd = slot(noc, 1)->busy;
		add_one(slot(noc, 0), even, *coord++, address, own);
		if (coord == end)
			return;
		even = slot(noc, 0)->busy;
		add_one(slot(noc, 1), odd, *coord++, address, own);
		if (coord == end)
			return;
	}
}

void barrier_init(struct core *core)
{
	u32 column = ftt_core->column, row = ftt_core->row;

	for (u32 i = 0; i < 2 * FTT_NOCS; i++)
		set_up_slot(slot(i / 2, i % 2));
	for (u32 phase = ROW; phase < PHASES; phase++) {
		struct peers *peers = &core->peers[phase];
		u32 own = phase == ROW ? column : row;
		u32 length = phase == ROW ? ftt_group->width : ftt_group->height;

		/* NoC 0 flows right and down; NoC 1, which NCRISC has finished with, left and up. */
		peers->expected = 0;
		peers->count[0] = length - 1 - own;
		peers->count[1] = own;
		for (u32 i = 0; i < length; i++)
			if (i != own)
				peers->coord[i < own][i < own ? i : length - 1 - i] =
					phase == ROW ? ftt_core_at(i, row) : ftt_core_at(column, i);
	}
}

/* A count can run ahead, but only once some core has passed this whole barrier. */
ftt_inline bool has_heard(u32 address, u32 expected)
{
	return (s32)(ftt_word(address) - expected) >= 0;
}

ftt_inline void meet(struct core *core, enum phase phase, u32 own, bool reading)
{
	struct peers *peers = &core->peers[phase];
	u32 address = (u32)signals->arrivals[phase];
	u32 expected = peers->expected + peers->count[0] + peers->count[1];

	if (expected == peers->expected)
		return;
	tell(peers, 0, address, own);
	tell(peers, 1, address, own);
	self->wait = FTT_WAIT_BARRIER;
	peers->expected = expected;
	while (reading && core->ahead.left && !has_heard(address, expected) && !ftt_core->stop)
		ahead_poll(&core->ahead);
	/* The two loads overlap. */
	for (u32 stop = 0; !stop; ftt_fence()) {
		stop = ftt_core->stop;
		if (has_heard(address, expected))
			return;
	}
	ftt_stop_here();
}

static __attribute__((__noinline__)) void barrier_reading(struct core *core)
{
	for (enum phase phase = ROW; phase < PHASES; phase++)
		meet(core, phase, ftt_core->coord, true);
}

void barrier(struct core *core)
{
	u32 own = ftt_core->coord;

	if (core->ahead.left) {
		barrier_reading(core);
	} else {
		meet(core, ROW, own, false);
		meet(core, COLUMN, own, false);
	}
	ftt_fence();
	self->wait = FTT_WAIT_NONE;
}
