// SPDX-License-Identifier: GPL-2.0-only
/* A kernel for the tests of "ftt run". Its first argument says what to do. */
#include <ftt/cb.h>

enum { ECHO, FAIL_ON_CORE, BLOCK, CHATTER };

u32 entry(const u32 *args)
{
	struct ftt_cb cb = ftt_cb_open(1);

	switch (args[0]) {
	case ECHO:
		ftt_printf("%u %u\n\033[2J", (unsigned int)args[1], (unsigned int)args[2]);
		return 0;
	case FAIL_ON_CORE:
		return ftt_core_index() == args[1] ? args[2] : 0;
	case BLOCK:
		ftt_printf("about to block\n");
		ftt_cb_take(&cb);
		return 0;
	default:
		for (u32 i = 0; i < 110; i++)
			ftt_printf("123456789\n");
		return 0;
	}
}
