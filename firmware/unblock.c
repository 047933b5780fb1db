// SPDX-License-Identifier: GPL-2.0-only
/*
 * Frees the coprocessor of what an earlier kernel left in it. Resetting the processors keeps the
 * threads' next instructions, the semaphores and the banks of SrcA and SrcB. A thread may so wait
 * for a semaphore, for an operand or for a free bank, and tiles may be left over that would shift
 * every later operand by one.
 *
 * No instruction says whether a bank is full, and handing over a full bank or giving back an empty
 * one does harm. So each step here waits for what it needs, and the thread that then blocks shows
 * the state of the banks and is freed by another.
 */
#include "orders.h"

/* Polls of at least five clocks. A thread that is only slow is helped in vain, without harm. */
#define PATIENCE	64
/* Each gets a thread past a wait, and only a few dozen instructions outlive a reset. */
#define ROUNDS		64

static bool finishes(enum thread thread)
{
	for (u32 polls = 0; polls < PATIENCE; polls++) {
		ftt_fence();
		if (is_idle(thread))
			return true;
	}
	return false;
}

/* Returns false if the thread is blocked, by this order or an earlier one. */
static bool ask(enum thread thread, enum order order)
{
	if (!is_idle(thread))
		return false;
	give_order(thread, order);
	return finishes(thread);
}

/*
 * The last resort: this empties all four banks without a thread's help. The vendor's own software
 * never does it, and its simulator refuses it.
 */
void reset_banks(void)
{
	ftt_word(FTT_SOFT_RESET) = FTT_SOFT_RESET_BANKS;
	ftt_consume(FTT_SOFT_RESET);
	ftt_word(FTT_SOFT_RESET) = 0;
	ftt_consume(FTT_SOFT_RESET);
}

/* MATH discards tiles until it has to wait for one, and then gets exactly one more. */
static bool empty(u32 source)
{
	while (ask(MATH, ORDER_DISCARD_A + source))
		;
	ask(is_idle(PACK) ? PACK : UNPACK, ORDER_SUPPLY_A + source);
	return finishes(MATH);
}

/*
 * MATH lacks one operand or both. If UNPACK is blocked, the source that it was filling is full, so
 * the other is the one to supply. Returns false if no thread is left to try again.
 */
static bool feed(void)
{
	if (is_idle(UNPACK)) {
		signals->last_source = TT_SRC_A;
		ask(UNPACK, ORDER_SUPPLY_A);
	}
	if (!finishes(MATH))
		ask(PACK, ORDER_SUPPLY_A + !signals->last_source);
	return finishes(UNPACK) || finishes(MATH) || finishes(PACK);
}

/* Returns true once all three threads are idle and both sources are empty. */
bool unblock(void)
{
	/* The packing thread waits for nothing but semaphores, so it is the first to come free. */
	give_order(MATH, ORDER_DRAIN);
	give_order(PACK, ORDER_DRAIN);
	for (u32 round = 0; round < ROUNDS && !finishes(PACK); round++)
		ask(UNPACK, round % 2 ? ORDER_RAISE : ORDER_LOWER);
	await(is_idle(UNPACK));
	give_order(UNPACK, ORDER_DRAIN);

	for (u32 round = 0; round < ROUNDS; round++) {
		bool idle = finishes(UNPACK) && finishes(MATH) && finishes(PACK);

		if (!idle && !ask(PACK, ORDER_OPEN) && !ask(UNPACK, ORDER_OPEN))
			ask(MATH, ORDER_OPEN);
		if (!(finishes(MATH) ? empty(TT_SRC_A) && empty(TT_SRC_B) : feed()))
			reset_banks();
		else if (idle)
			return true;
	}
	return false;
}
