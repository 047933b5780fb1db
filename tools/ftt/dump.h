/* SPDX-License-Identifier: GPL-2.0-only */
/* The crash-dump decoder. */
#ifndef FTT_DUMP_H
#define FTT_DUMP_H

#include "../../lib/reason.h"

bool dump_has_magic(const void *data, size_t size);
int dump_print(FILE *out, const void *data, size_t size, struct ftt_reason *why);

#endif
