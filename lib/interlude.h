/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides whether a product's weights may be read while the ops since the last one still run. */
#ifndef FTT_INTERLUDE_H
#define FTT_INTERLUDE_H

#include <foundry_tt/queue.h>

#include "plan.h"

/**
 * struct ftt_interlude - The built-in ops from one product to the next.
 * @ahead: The zeros that the first has for the next's weights; or NULL if those cannot be read.
 * @cb_bytes: How much L1 the ops after the first use.
 * @nr_written: How many interleaved buffers they and the first write.
 * @written: Each one's address in the first bank, and a range that holds all that is written of it.
 */
struct ftt_interlude {
	struct ftt_ahead *ahead;
	u32 cb_bytes;
	u32 nr_written;
	struct ftt_written {
		u32 buffer;
		u64 start, end;
	} written[8];
};

void ftt_interlude_begin(struct ftt_interlude *interlude, struct ftt_ahead *ahead,
			 const struct ftt_plan *plan, const struct ftt_buffer *places);
void ftt_interlude_add(struct ftt_interlude *interlude, const struct ftt_plan *plan,
		       const struct ftt_buffer *places);
void ftt_interlude_end(const struct ftt_interlude *interlude, const struct ftt_plan *plan,
		       const struct ftt_buffer *places);

#endif
