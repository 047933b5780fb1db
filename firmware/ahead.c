// SPDX-License-Identifier: GPL-2.0-only
/* Reads the next product's weights a stripe at a time, so that no wait is much the longer for it. */
#include <ftt/buffer.h>

#include "ahead.h"

/* Stops reading, and returns what ``left`` may be set to for the weights of @plan. */
u32 ahead_aim(struct ahead *ahead, const struct ftt_ahead *plan)
{
	u64 start = (u64)ftt_core_index() * plan->stride;

	ahead->left = 0;
	ftt_core->ahead = 0;
	if (ftt_core_index() >= plan->cores || start + plan->bytes > plan->weights.bytes)
		return 0;
	start += plan->weights.offset;
	ahead->at_once = plan->at_once;
	ahead->stripe = start / FTT_STRIPE_BYTES;
	ahead->within = start % FTT_STRIPE_BYTES;
	ahead->start = plan->to;
	ahead->to = plan->to;
	for (u32 i = 0; i < FTT_MAX_BANKS; i++)
		ahead->bank_address[i] = plan->weights.bank_address[i];
	return plan->bytes;
}

void ahead_read(struct ahead *ahead)
{
	const u32 banks = ftt_group->banks, stripe = ahead->stripe++, within = ahead->within;
	const u32 row = (u64)stripe * ftt_group->bank_reciprocal >> 32;
	const u32 bank = ftt_stripe_bank(row, stripe - row * banks, banks, FTT_STRIPE_SPREAD);
	const u32 bytes = ftt_min(FTT_STRIPE_BYTES - within, ahead->left);

	ftt_niu_issue(FTT_NOC, FTT_NOC_READ, AHEAD_ID, ftt_group->bank_coord[FTT_NOC][bank],
		      ahead->bank_address[bank] + row * FTT_STRIPE_BYTES + within, ahead->to, bytes);
	ahead->within = 0;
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
