/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How BRISC puts the coprocessor in order at boot. Only a TRISC can see whether its own thread
 * has finished, and it cannot look without being blocked until then. So BRISC decides, and gives
 * each TRISC one order at a time in a byte of L1. The TRISC clears that byte once its thread has
 * carried the order out, and a byte that stays set tells BRISC that the thread is blocked.
 */
#ifndef FIRMWARE_ORDERS_H
#define FIRMWARE_ORDERS_H

#include <ftt/compute.h>

#include "firmware.h"

enum thread { UNPACK, MATH, PACK, THREADS };

enum order {
	ORDER_NONE,
	/* These two bypass the thread, so they work while it is blocked. */
	ORDER_RAISE,		/* every semaphore to at least one */
	ORDER_LOWER,		/* every semaphore to zero */
	ORDER_DRAIN,		/* finish what an earlier kernel left in the thread */
	ORDER_OPEN,		/* make every semaphore neither empty nor full */
	ORDER_SUPPLY_A,		/* hand the matrix unit a bank of zeros, once one is free */
	ORDER_SUPPLY_B,
	ORDER_DISCARD_A,	/* give a bank back unused, once the matrix unit has one */
	ORDER_DISCARD_B,
	ORDER_CLEAR,		/* restore the configuration that the threads share, and zero Dst */
	ORDER_ADD,		/* take part in the health check */
	ORDER_SERVE,		/* the boot is over */
};

ftt_inline void give_order(enum thread thread, enum order order)
{
	signals->order[thread] = order;
}

ftt_inline bool is_idle(enum thread thread)
{
	return signals->order[thread] == ORDER_NONE;
}

/* defaults.c */
void clear_thread_words(void);
void clear_shared_state(void);
void clear_registers(void);

/* health.c */
void add_tiles(enum thread thread);

/* unblock.c */
bool unblock(void);
void reset_banks(void);

#endif
