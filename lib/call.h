/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks an in-kernel client's call, and what the core answers. */
#ifndef FTT_CALL_H
#define FTT_CALL_H

#include <foundry_tt/dispatch.h>
#include <linux/foundry_tt.h>

#include "port.h"

/**
 * ftt_call_encode() - Check a call, and fill in all of its slot but the bus addresses.
 * @slot: Written on success.
 * @call: The call.
 * @first: Whether it is its item's first.
 *
 * Return: Zero, -EOPNOTSUPP for a number that no operation can have, -E2BIG or -EINVAL.
 */
static inline int ftt_call_encode(struct ftt_call_slot *slot, const struct ftt_call *call,
				  bool first)
{
	bool moves = call->op != FTT_CALL_NOP;

	if (call->op >= FTT_CALL_OPS)
		return -EOPNOTSUPP;
	if (call->input_bytes > FTT_CALL_MAX_BYTES || call->output_bytes > FTT_CALL_MAX_BYTES)
		return -E2BIG;
	if (((uintptr_t)call->input | call->input_bytes) % FTT_CALL_INPUT_ALIGN ||
	    ((uintptr_t)call->output | call->output_bytes) % FTT_CALL_OUTPUT_ALIGN)
		return -EINVAL;
	*slot = (struct ftt_call_slot){
		.op = call->op,
		.first = first,
		.input_units = moves ? call->input_bytes / FTT_CALL_INPUT_ALIGN : 0,
		.output_units = moves ? call->output_bytes / FTT_CALL_OUTPUT_ALIGN : 0,
	};
	memcpy(slot->params, call->params, sizeof(slot->params));
	return 0;
}

/* @status is any word that the card wrote. */
static inline int ftt_call_errno(u32 status)
{
	switch (status) {
	case FTT_CALL_DONE:
		return 0;
	case FTT_CALL_UNKNOWN:
		return -EOPNOTSUPP;
	case FTT_CALL_REFUSED:
		return -EINVAL;
	default:
		return -EPROTO;
	}
}

#endif
