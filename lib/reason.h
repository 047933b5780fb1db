/* SPDX-License-Identifier: GPL-2.0-only */
/* The sentence that goes with a refusal. */
#ifndef FTT_REASON_H
#define FTT_REASON_H

#include "port.h"

/**
 * struct ftt_reason - Why something was refused.
 * @op: The index of the op at fault; set by whoever walks the ops.
 * @text: What was found and what was expected.
 */
struct ftt_reason {
	u32 op;
	char text[252];
};

__printf(3, 4) int ftt_refuse(struct ftt_reason *why, int err, const char *fmt, ...);

#endif
