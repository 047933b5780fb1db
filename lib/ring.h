/* SPDX-License-Identifier: GPL-2.0-only */
/* The arithmetic of a ring whose counters run freely and wrap. Its size is a power of two. */
#ifndef FTT_RING_H
#define FTT_RING_H

#include "port.h"

static inline u32 ftt_ring_slot(u32 counter, u32 slots)
{
	return counter & (slots - 1);
}

static inline u32 ftt_ring_used(u32 pushed, u32 completed)
{
	return pushed - completed;
}

static inline u32 ftt_ring_space(u32 pushed, u32 completed, u32 slots)
{
	return slots - ftt_ring_used(pushed, completed);
}

/* What the card writes when it has finished every job up to @seqno. */
static inline u32 ftt_ring_token(u32 nonce, u64 seqno)
{
	return nonce + (u32)seqno;
}

/**
 * ftt_ring_complete() - Check a token that the card wrote, and widen it.
 * @nonce: The queue's.
 * @completed: The last sequence number that was accepted; advanced on success.
 * @pushed: The last one that the card was given.
 * @token: Any value. Before the first job ends it must read ftt_ring_token(nonce, 0).
 *
 * Return: False if the token goes backward or names a job that the card was never given.
 */
static inline bool ftt_ring_complete(u32 nonce, u64 *completed, u64 pushed, u32 token)
{
	u32 advance = token - ftt_ring_token(nonce, *completed);

	if (advance > pushed - *completed)
		return false;
	*completed += advance;
	return true;
}

#endif
