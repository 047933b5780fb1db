// SPDX-License-Identifier: GPL-2.0-only
/* Reads the next product's weights a stripe at a time, so that no wait is much the longer for it. */
#include <ftt/buffer.h>

#include "ahead.h"

#define STRIPE_UNITS	(FTT_STRIPE_BYTES / FTT_FETCH_ALIGN)

/* Stops reading, and returns what ``left`` may be set to for the weights of @plan. */
u32 ahead_aim(struct ahead *ahead, const struct ftt_ahead *plan)
{
	const u64 start = (u64)ftt_core_index() * plan->stride, jump = (u64)plan->cores * plan->stride;
	const u32 column_bytes = plan->column_bytes;
	u32 bytes = 0;

	ahead->left = 0;
	ftt_core->ahead = 0;
	if (ftt_core_index() >= plan->cores)
		return 0;
	for (u64 end = start + column_bytes; bytes < plan->bytes && end <= plan->weights.bytes; end += jump)
		bytes += column_bytes;
	ahead->at_once = plan->at_once;
	ahead->unit = (plan->weights.offset + start) / FTT_FETCH_ALIGN;
	ahead->in_column = column_bytes;
	ahead->column_bytes = column_bytes;
	ahead->gap = (jump - column_bytes) / FTT_FETCH_ALIGN;
	ahead->start = plan->to * FTT_FETCH_ALIGN;
	ahead->to = ahead->start;
	for (u32 i = 0; i < FTT_MAX_BANKS; i++)
		ahead->bank_address[i] = plan->weights.bank_address[i];
	return ftt_min(bytes, plan->bytes);
}

void ahead_read(struct ahead *ahead)
{
	const u32 stripe = ahead->unit / STRIPE_UNITS, within = ahead->unit % STRIPE_UNITS * FTT_FETCH_ALIGN;
	const u32 banks = ftt_group->banks;
	const u32 row = (u64)stripe * ftt_group->bank_reciprocal >> 32;
	const u32 bank = ftt_stripe_bank(row, stripe - row * banks, banks, FTT_STRIPE_SPREAD);
	const u32 bytes = ftt_min(FTT_STRIPE_BYTES - within, ftt_min(ahead->in_column, ahead->left));

	ftt_niu_issue(FTT_NOC, FTT_NOC_READ, AHEAD_ID, ftt_group->bank_coord[FTT_NOC][bank],
		      ahead->bank_address[bank] + row * FTT_STRIPE_BYTES + within, ahead->to, bytes);
	ahead->unit += bytes / FTT_FETCH_ALIGN;
	ahead->in_column -= bytes;
	if (!ahead->in_column) {
		ahead->unit += ahead->gap;
		ahead->in_column = ahead->column_bytes;
	}
	ahead->left -= bytes;
	ahead->to += bytes;
	ftt_core->ahead = ahead->to - ahead->start;
}

/* A turn has ended, and L1 is about to be wiped. */
void ahead_forget(struct ahead *ahead)
{
	ahead->left = 0;
	ftt_core->ahead = 0;
	ftt_noc_wait(AHEAD_ID);
}
