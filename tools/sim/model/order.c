// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks that one unit's use of Dst or of a scalar register is ordered after another's.
 *
 * Clocks play no part in this. A use counts as unfinished until its thread has waited for its
 * unit, however long ago it was, so a kernel that passes is right at any speed.
 */
#include "tile.h"

#define DST_USERS	(BIT(UNIT_UNPACK0) | BIT(UNIT_PACK) | BIT(UNIT_MATRIX) | BIT(UNIT_VECTOR))

_Static_assert(DST_ROWS / BLOCK_ROWS <= 64 && GPRS <= 64, "a bit for each fits a word");

/* @what is a block of Dst, or for the scalar unit a register. */
void order_begin(struct thread *thread, enum unit unit, u32 what)
{
	thread->unfinished[unit] |= 1ULL << what;
	thread->awaited[unit] &= ~(1ULL << what);
}

bool order_is_unfinished(const struct thread *thread, enum unit unit, u32 what)
{
	return thread->unfinished[unit] >> what & 1;
}

/* A wait for @units, a bit for each, has been latched. */
void order_await(struct thread *thread, u32 units)
{
	for (u32 unit = 0; unit < UNITS; unit++)
		thread->awaited[unit] = units & BIT(unit) ? thread->unfinished[unit] : 0;
	thread->awaiting = true;
}

/* The wait has held something back, so all that follows comes after what it waited for. */
void order_finish(struct thread *thread)
{
	for (u32 unit = 0; thread->awaiting && unit < UNITS; unit++)
		thread->unfinished[unit] &= ~thread->awaited[unit];
	thread->awaiting = false;
}

bool order_uses_dst(const struct thread *thread)
{
	for (u32 left = DST_USERS; left; left &= left - 1)
		if (thread->unfinished[__builtin_ctz(left)])
			return true;
	return false;
}

struct dst_block *dst_use(struct thread *thread, enum unit unit, u32 row)
{
	static const char *const complaints[TRACED_UNITS] = {
		[UNIT_UNPACK0] = "the unpacker may still be writing those rows of Dst; STALLWAIT",
		[UNIT_PACK] = "the packer may still be reading those rows of Dst; STALLWAIT",
		[UNIT_MATRIX] = "the matrix unit may still be writing those rows of Dst; STALLWAIT",
		[UNIT_VECTOR] = "the vector unit may still be using those rows of Dst; STALLWAIT",
	};
	struct coproc *coproc = thread->coproc;
	u32 block = row / BLOCK_ROWS;

	for (u32 left = DST_USERS & ~BIT(unit); left; left &= left - 1) {
		u32 other = __builtin_ctz(left);

		for (struct thread *user = coproc->thread; user < coproc->thread + THREADS; user++)
			if (order_is_unfinished(user, other, block))
				issue_refuse(thread, user == thread ? complaints[other] :
					     "another thread has not handed over those rows of Dst");
	}
	order_begin(thread, unit, block);
	return &coproc->dst[block];
}
