/* SPDX-License-Identifier: GPL-2.0-only */
/* Some bytes of a buffer, for judging overlap. */
#ifndef FTT_SPAN_H
#define FTT_SPAN_H

#include "port.h"

/* How two spans lie to one another. */
enum ftt_relation { FTT_APART, FTT_SAME, FTT_OVERLAP };

/**
 * struct ftt_span - Some bytes of a buffer.
 * @space: Identifies the buffer.
 * @offset: Where they start in it.
 * @bytes: How many there are; not zero.
 */
struct ftt_span {
	const void *space;
	u64 offset;
	u64 bytes;
};

#endif
