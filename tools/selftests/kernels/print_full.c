// SPDX-License-Identifier: GPL-2.0-only
/* Uses the others: on fixed values, or on the 64 bits in args[0] and args[1], to args[2] places. */
/* Processors: trisc1 */
#include <ftt/core.h>

#include "print.h"

u32 entry(const u32 *args)
{
	union {
		unsigned long long integer;
		double real;
	} value = { (u64)args[1] << 32 | args[0] };

	if (value.integer)
		PRINT_VALUE(ftt_printf, value.real, value.integer, (int)args[2]);
	else
		PRINT_FULL(ftt_printf);
	return 0;
}
