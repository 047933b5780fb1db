// SPDX-License-Identifier: GPL-2.0-only
/* Uses every conversion of ftt_printf(). */
/* Processors: brisc trisc0 */
#include <ftt/core.h>

u32 entry(const u32 *args)
{
	ftt_printf("%u.%d %d ", ftt_core_index(), FTT_PROCESSOR, -__INT_MAX__ - 1);
	ftt_printf("[%4d|%04d|%04x] %u %c%% %s\n", -5, -5, 255, ~0U, 'c', "text");
	return 0;
}
