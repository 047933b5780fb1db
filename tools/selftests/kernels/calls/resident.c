// SPDX-License-Identifier: GPL-2.0-only
/* Operations that misbehave, or that watch the dispatcher. */
#include "../../../../kernels/calls/call.h"
#include "ops.h"

/* Several times what a read from the host takes. */
#define PEEK_LAPS	4000

DEFINE_CALL(TEST_HANG)
{
	for (;;)
		;
	return FTT_CALL_DONE;
}

static __attribute__((__noinline__)) u32 descend(u32 floor)
{
	volatile u32 frame[8] = { floor };

	return (u32)frame > floor ? descend(floor) + frame[0] : 0;
}

DEFINE_CALL(TEST_RECURSE)
{
	call->value = descend(FTT_PRIVATE_RAM + FTT_MOVER_RAM_BYTES - call->params[0]);
	return FTT_CALL_DONE;
}

/* The array is made after the check at the function's start, and nothing is called after it. */
DEFINE_CALL(TEST_OVERREACH)
{
	u32 bytes = (u32)__builtin_frame_address(0) - ftt_self->stack_limit + call->params[0];
	volatile u8 *array = __builtin_alloca(bytes);

	for (u32 i = 0; i < bytes; i++)
		array[i] = 0;
	return FTT_CALL_DONE;
}

DEFINE_CALL(TEST_PEEK)
{
	for (u32 lap = 0; lap < PEEK_LAPS; lap++)
		ftt_fence();
	call->value = ftt_word(CALL_BUFFER((u32)call->input < CALL_BUFFER(1)));
	return FTT_CALL_DONE;
}

DEFINE_CALL(TEST_RETURN)
{
	call->value = call->params[1] - call->params[2];
	return call->params[0];
}
