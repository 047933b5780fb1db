// SPDX-License-Identifier: GPL-2.0-only
/* The TRISCs' side of a boot, and of the end of a turn: they carry out BRISC's orders. */
#include "orders.h"

#define SEMAPHORE_POST		0
#define SEMAPHORE_GET		1
#define SEMAPHORE_LIMIT		15
#define SEMAPHORE_VALUE(value)	((value) << 16)

/* The most instructions that one REPLAY records. */
#define LONGEST_RECORDING	64

#define ZEROS_TO_MATRIX_UNIT(source)	TT_OP(0x43, (source) << 23 | 1 << 8 | 1 << 5 | 1)
#define UNTIL_OPERAND(source)		(0x80 << (source))

static void step_semaphores(bool up)
{
	for (u32 n = 0; n < FTT_TENSIX_SEMAPHORES; n++) {
		volatile u32 *semaphore = &ftt_word(FTT_TENSIX_SEMAPHORE(n));

		if (up && !*semaphore)
			*semaphore = SEMAPHORE_POST;
		while (!up && *semaphore)
			*semaphore = SEMAPHORE_GET;
	}
}

/* ftt_unpack() writes a tile's address by way of register 0, and then waits for a free bank. */
static u32 guess_last_source(void)
{
	return ftt_word(FTT_TENSIX_REGISTER(0)) ==
	       ftt_word(FTT_TENSIX_CONFIG(TT_CFG_UNPACK(TT_SRC_B, TT_UNPACK_ADDRESS)));
}

static void drain(enum thread thread)
{
	if (thread == UNPACK)
		signals->last_source = guess_last_source();
	/* A kernel that was cut off while it recorded a replay has left the recording open. */
	for (u32 i = 0; i < LONGEST_RECORDING; i++)
		tt_issue(TT_NOP);
	clear_thread_words();
}

static void carry_out(enum thread thread, enum order order)
{
	switch (order) {
	case ORDER_RAISE:
	case ORDER_LOWER:
		step_semaphores(order == ORDER_RAISE);
		return;
	case ORDER_DRAIN:
		drain(thread);
		break;
	case ORDER_OPEN:
		for (u32 n = 0; n < FTT_TENSIX_SEMAPHORES; n++)
			tt_push(TT_SEMINIT(n, SEMAPHORE_LIMIT) | SEMAPHORE_VALUE(SEMAPHORE_LIMIT / 2));
		break;
	case ORDER_SUPPLY_A:
	case ORDER_SUPPLY_B:
		tt_push(ZEROS_TO_MATRIX_UNIT(order - ORDER_SUPPLY_A));
		break;
	case ORDER_DISCARD_A:
	case ORDER_DISCARD_B:
		tt_push(TT_STALLWAIT(UNTIL_OPERAND(order - ORDER_DISCARD_A)));
		tt_push(TT_SETRWC(TT_RELEASE_A << (order - ORDER_DISCARD_A)));
		break;
	case ORDER_CLEAR:
		clear_shared_state();
		clear_registers();
		break;
	default:
		add_tiles(thread);
	}
	tt_wait_at(FTT_TENSIX_THREAD_IDLE);
}

/* Returns when the core has passed its health check. */
void take_orders(u32 processor)
{
	enum thread thread = processor - FTT_TRISC0;

	for (;;) {
		await(!is_idle(thread));
		if (signals->order[thread] == ORDER_SERVE)
			return;
		carry_out(thread, signals->order[thread]);
		give_order(thread, ORDER_NONE);
	}
}
