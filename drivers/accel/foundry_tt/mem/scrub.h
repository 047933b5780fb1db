/* SPDX-License-Identifier: GPL-2.0-only */
/* Zeroes card memory before its new owner can read it. mem/memory.h has the rules. */
#ifndef FTT_MEM_SCRUB_H
#define FTT_MEM_SCRUB_H

#include <drm/drm_gem.h>
#include <foundry_tt/kernel_abi.h>

#include "exec/queue.h"

struct ftt_device;
struct scrub_batch;

/**
 * struct ftt_dirty - How much of a buffer is still to be zeroed.
 * @link: In the background's list, which only a buffer with a handle is.
 * @gem: The buffer.
 * @place: Where it lies.
 * @epoch: The card's when it was allocated.
 * @wanted: A job is waiting for it, so the background leaves it alone.
 * @bytes: What it takes in each bank, or in L1. Zero for a buffer that starts clean.
 * @claimer: Who is zeroing it now, or NULL. Only that one writes the fields below.
 * @clean: How much of @bytes is known to be zeroed.
 * @clean_next: What @clean becomes if the claimer's errand succeeds.
 * @next_claim: The claimer's next buffer.
 */
struct ftt_dirty {
	struct list_head link;
	struct drm_gem_object *gem;
	const struct ftt_buffer *place;
	u32 epoch;
	bool wanted;
	u64 bytes;
	struct scrub_batch *claimer;
	u64 clean;
	u64 clean_next;
	struct ftt_dirty *next_claim;
};

/**
 * struct ftt_scrub - The background, which zeroes large buffers on a borrowed core.
 * @fdev: The card.
 * @lock: Protects the next three fields, and the links of the buffers.
 * @buffers: The buffers that it is to zero.
 * @slice: The buffer of which it is zeroing a slice now, or NULL.
 * @paused: It may not use the card.
 * @work: Zeroes slices until no buffer is left, or the core is wanted.
 */
struct ftt_scrub {
	struct ftt_device *fdev;
	spinlock_t lock;
	struct list_head buffers;
	struct ftt_dirty *slice;
	bool paused;
	struct work_struct work;
};

/**
 * struct ftt_scrubbed_job - A job that reaches the card only once its buffers are zeroed.
 * @job: The job, whose prepare step is ftt_scrub_prepare() if any may be dirty.
 * @buffers: Those that may be. The job holds them.
 * @count: How many there are.
 */
struct ftt_scrubbed_job {
	struct ftt_job job;
	struct ftt_dirty **buffers;
	u32 count;
};

static inline bool ftt_is_clean(const struct ftt_dirty *dirty)
{
	/* Pairs with the release in scrub_release(). */
	return smp_load_acquire(&dirty->clean) == dirty->bytes;
}

bool ftt_scrub_is_done(const struct ftt_scrubbed_job *job);
void ftt_scrub_prepare(struct ftt_job *job, struct ftt_queue *queue);

void ftt_scrub_init(struct ftt_scrub *scrub, struct ftt_device *fdev);
void ftt_scrub_offer(struct ftt_scrub *scrub, struct ftt_dirty *dirty);
void ftt_scrub_withdraw(struct ftt_scrub *scrub, struct ftt_dirty *dirty);
void ftt_scrub_pause(struct ftt_scrub *scrub);
void ftt_scrub_resume(struct ftt_scrub *scrub);

#endif
