/* SPDX-License-Identifier: GPL-2.0-only */
/* When to look next for the end of a running job. The card raises no interrupt. */
#ifndef FTT_POLL_H
#define FTT_POLL_H

#include "port.h"

#define FTT_POLL_MIN_NS		50000ULL
#define FTT_POLL_MAX_NS		1000000ULL
/* A job of unknown length is seen to end at most this fraction of its length late. */
#define FTT_POLL_COARSE		8
/* A job that ends within that fraction of when it was expected to, this fraction. */
#define FTT_POLL_FINE		128

/**
 * ftt_poll_delay() - How long to wait before the next look.
 * @age: Nanoseconds since the job started.
 * @expected: How long it was seen to take the last time, or zero.
 *
 * That time can be too long by a coarse step, so the fine steps start that much before it.
 *
 * Return: Nanoseconds.
 */
static inline u64 ftt_poll_delay(u64 age, u64 expected)
{
	u64 margin = expected / FTT_POLL_COARSE, delay = age / FTT_POLL_COARSE;

	if (age < expected - margin)
		delay = min(delay, expected - margin - age);
	else if (age < expected + margin)
		delay = expected / FTT_POLL_FINE;
	delay = max(delay, FTT_POLL_MIN_NS);
	return min(delay, FTT_POLL_MAX_NS);
}

#endif
