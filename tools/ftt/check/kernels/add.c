// SPDX-License-Identifier: GPL-2.0-only
/* Prints its argument plus the processor's number in the group. */
#include <ftt/core.h>

u32 entry(const u32 *args)
{
	u32 slot = ftt_core_index() * FTT_PROCESSORS + FTT_PROCESSOR;

	ftt_printf("%u", args[0] + slot);
	return 0;
}
