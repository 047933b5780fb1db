/* SPDX-License-Identifier: GPL-2.0-only */
/* Zeroes card memory before its new owner can read it. */
#ifndef FTT_MEM_SCRUB_H
#define FTT_MEM_SCRUB_H

#include <drm/drm_gem.h>
#include <foundry_tt/kernel_abi.h>

#include "exec/queue.h"

struct ftt_device;
struct ftt_partition;

/**
 * struct ftt_dirty - How much of a buffer is still to be zeroed; under &ftt_scrub.lock.
 * @link: In the background's list, which only a buffer with a handle is.
 * @gem: The buffer.
 * @place: Where it lies.
 * @bytes: What it takes in each bank, or in L1. Zero for a buffer that starts clean.
 * @clean: How much of that is known to be zeroed.
 * @part: If not NULL, where a job is zeroing more; the job keeps it alive.
 * @seqno: That job.
 * @background: It is the background's, and does only a slice.
 */
struct ftt_dirty {
	struct list_head link;
	struct drm_gem_object *gem;
	const struct ftt_buffer *place;
	u64 bytes;
	u64 clean;
	struct ftt_partition *part;
	u64 seqno;
	bool background;
};

/**
 * struct ftt_scrub - The background, which works on a borrowed core.
 * @lock: Protects the rest, and every &struct ftt_dirty.
 * @buffers: What it is to do.
 * @slice: What it is doing.
 * @work: Does it.
 */
struct ftt_scrub {
	struct mutex lock;
	struct list_head buffers;
	struct ftt_dirty *slice;
	struct work_struct work;
};

static inline bool ftt_is_clean(const struct ftt_dirty *dirty)
{
	return READ_ONCE(dirty->clean) == dirty->bytes;
}

void ftt_scrub_init(struct ftt_scrub *scrub);
void ftt_scrub_offer(struct ftt_device *fdev, struct ftt_dirty *dirty);
void ftt_scrub_withdraw(struct ftt_device *fdev, struct ftt_dirty *dirty);
int ftt_scrub_before_use(struct ftt_partition *part, struct ftt_dirty **buffers, u32 count);

#endif
