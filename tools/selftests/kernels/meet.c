// SPDX-License-Identifier: GPL-2.0-only
/* Waits for semaphore 0 to reach args[0], which nothing here brings about. */
#include <ftt/sync.h>

u32 entry(const u32 *args)
{
	ftt_semaphore_wait(0, args[0]);
	return 0;
}
