// SPDX-License-Identifier: GPL-2.0-only
/* Traps in the way that args[0] names. */
/* Processors: brisc ncrisc trisc0 trisc1 trisc2 */
#include <assert.h>
#include <ftt/core.h>

#include "trap.h"

u32 entry(const u32 *args)
{
	if (args[0] == TRAP_BUILTIN)
		__builtin_trap();
	if (args[0] == TRAP_ANOTHER_BUILTIN)
		__builtin_trap();
	assert(args[0] != TRAP_ASSERTION);
	return args[1] / (args[0] == TRAP_DIVISION ? 0 : 3);
}
