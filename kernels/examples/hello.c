// SPDX-License-Identifier: MIT
/* A first kernel: each core prints the first argument plus its own number. */
#include <ftt/core.h>

u32 entry(const u32 *args)
{
	ftt_printf("%u + %u = %u\n", args[0], ftt_core_index(), args[0] + ftt_core_index());
	return 0;
}
