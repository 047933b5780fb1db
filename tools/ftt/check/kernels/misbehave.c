// SPDX-License-Identifier: GPL-2.0-only
/* Goes wrong on TRISC1 in the way that its first argument names. The second is a code. */
#include <ftt/compute.h>

#include "misbehave.h"

#define SPARE_SEMAPHORE	3

u32 entry(const u32 *args)
{
	while (args[0] == SPIN)
		;
	if (args[0] == AWAIT_SEMAPHORE) {
		tt_issue(TT_SEMWAIT(SPARE_SEMAPHORE, TT_WHILE_ZERO));
		tt_issue(TT_SETRWC(0));
	} else if (args[0] == AWAIT_OPERANDS) {
		ftt_math_init(2);
		ftt_math_select(FTT_MATH_ADD, false);
		ftt_math();
	}
	tt_drain();
	return args[1];
}
