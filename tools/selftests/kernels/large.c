// SPDX-License-Identifier: GPL-2.0-only
/* Nearly fills its slab, and fails unless the far end arrived. */
/* Processors: brisc ncrisc trisc0 trisc1 trisc2 */
#include <ftt/core.h>

#define WORDS	2950

static const u32 table[WORDS] = { [WORDS - 1] = WORDS };

u32 entry(const u32 *args)
{
	return ftt_word(&table[WORDS - 1]) - WORDS;
}
