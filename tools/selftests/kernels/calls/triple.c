// SPDX-License-Identifier: GPL-2.0-only
/* An overlay that takes over half of their space. */
#define OVERLAY 2
#include "../../../../kernels/calls/call.h"
#include "ops.h"

static const volatile u32 table[TEST_TABLE_WORDS] OVERLAY_CONST = {
	[0 ... TEST_TABLE_WORDS - 1] = TRIPLE_WORD
};

DEFINE_CALL(TEST_TRIPLE)
{
	call->value = 3 * call->params[0] + table[call->params[1] % TEST_TABLE_WORDS];
	return FTT_CALL_DONE;
}
