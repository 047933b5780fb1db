/* SPDX-License-Identifier: GPL-2.0-only */
/* What the fuzzers share. Besides not crashing, each asserts what an accepted input promises. */
#ifndef FTT_FUZZ_H
#define FTT_FUZZ_H

#undef NDEBUG
#include <assert.h>
#include <stdlib.h>

#include "../../lib/reason.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* Whether a call was refused, in which case it must have said why. */
static inline bool refused(int err, struct ftt_reason *why)
{
	assert(err <= 0 && !err == !why->text[0]);
	why->text[0] = '\0';
	return err;
}

#endif
