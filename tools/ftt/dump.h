/* SPDX-License-Identifier: GPL-2.0-only */
/* The crash-dump decoder. */
#ifndef FTT_DUMP_H
#define FTT_DUMP_H

#include "../../lib/reason.h"

bool dump_has_magic(const void *data, size_t size);
/* Gives the source of an address in a user's program, as printable text; or NULL. */
typedef const char *dump_locator(u32 address);

/* @locate may be NULL. */
int dump_print(FILE *out, const void *data, size_t size, dump_locator *locate,
	       struct ftt_reason *why);

#endif
