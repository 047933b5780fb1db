// SPDX-License-Identifier: GPL-2.0-only
/* Uses the conversions of ftt_printf() that need only its small form. */
/* Processors: brisc trisc0 */
#include <ftt/core.h>

#include "print.h"

u32 entry(const u32 *args)
{
	ftt_printf("%u.%d ", ftt_core_index(), FTT_PROCESSOR);
	PRINT_SMALL(ftt_printf);
	return 0;
}
