// SPDX-License-Identifier: GPL-2.0-only
/* BRISC sends numbered pages through each of args[0] circular buffers, and NCRISC checks them. */
/* Processors: brisc ncrisc */
#include <ftt/cb.h>

#define PAGES	11

u32 entry(const u32 *args)
{
	for (u32 id = 0; id < args[0]; id++) {
		struct ftt_cb cb = ftt_cb_open(id);
		u32 last = cb.page_bytes - sizeof(u32);

		if (cb.base % 64 || (id && cb.base < ftt_cb_open(id - 1).end))
			return 1;
		for (u32 number = id * PAGES; number < (id + 1) * PAGES; number++) {
			u32 page = FTT_PROCESSOR == FTT_BRISC ? ftt_cb_reserve(&cb) :
								ftt_cb_take(&cb);

			if (FTT_PROCESSOR == FTT_BRISC) {
				ftt_word(page) = number;
				ftt_word(page + last) = ~number;
				ftt_cb_push(&cb);
				continue;
			}
			if (ftt_word(page) != number || ftt_word(page + last) != ~number)
				return 1000 + number;
			ftt_cb_pop(&cb);
		}
	}
	return 0;
}
