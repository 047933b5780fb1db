// SPDX-License-Identifier: GPL-2.0-only
/* Adds a number to each word. */
#include "call.h"

DEFINE_CALL(FTT_CALL_ADD)
{
	const u32 *input = call->input;
	u32 *output = call->output;

	if (call->output_bytes != call->input_bytes)
		return FTT_CALL_REFUSED;
	for (u32 i = 0; i < call->input_bytes / sizeof(u32); i++)
		output[i] = input[i] + call->params[0];
	return FTT_CALL_DONE;
}
