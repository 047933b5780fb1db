// SPDX-License-Identifier: GPL-2.0-only
/* Does nothing, so that a list of it takes only the time between ops. */
#include <ftt/core.h>

u32 entry(const u32 *args)
{
	return 0;
}
