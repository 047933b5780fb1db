// SPDX-License-Identifier: GPL-2.0-only
/* Returns args[0] on core args[1], and zero on the others. */
/* Processors: brisc ncrisc trisc0 trisc1 trisc2 */
#include <ftt/core.h>

u32 entry(const u32 *args)
{
	return ftt_core_index() == args[1] ? args[0] : 0;
}
