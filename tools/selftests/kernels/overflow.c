// SPDX-License-Identifier: GPL-2.0-only
/* Recurses until args[0] bytes of stack are in use. */
/* Processors: brisc trisc1 */
#include <ftt/core.h>

/* What an unchecked overflow runs into. */
static u8 variables[2048];

static __attribute__((__noinline__)) u32 descend(u32 floor)
{
	u32 frame[8];

	memset(frame, floor, sizeof(frame));
	return (u32)frame > floor ? descend(floor) + ftt_word(frame) : ftt_word(variables);
}

u32 entry(const u32 *args)
{
	ftt_word(variables) = descend(FTT_PRIVATE_RAM + FTT_PRIVATE_BYTES(FTT_PROCESSOR) - args[0]);
	return 0;
}
