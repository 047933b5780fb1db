// SPDX-License-Identifier: GPL-2.0-only
/* Copies its arguments to this processor's row at the L1 address args[0]. */
/* Processors: brisc ncrisc trisc0 trisc1 trisc2 */
#include <ftt/core.h>

u32 entry(const u32 *args)
{
	memcpy((void *)(args[0] + FTT_PROCESSOR * FTT_ARGS_BYTES), args, FTT_ARGS_BYTES);
	return 0;
}
