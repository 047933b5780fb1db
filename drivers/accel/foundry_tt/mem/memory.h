/* SPDX-License-Identifier: GPL-2.0-only */
/* A card's memory. */
#ifndef FTT_MEM_MEMORY_H
#define FTT_MEM_MEMORY_H

#include "device.h"
#include "mem/heap.h"
#include "mem/scrub.h"

/**
 * DOC: Memory
 *
 * ``mem/`` allocates card memory from heaps, lets cores reach host pages, and zeroes.
 *
 * Card memory is zeroed by the card, after it is allocated and before it is used. One rule keeps
 * that from erasing a result or showing another client's bytes: **no job that names a buffer
 * reaches the card until the whole buffer is known to be zeroed.** Whoever zeroes part of a
 * buffer first *claims* it, and gives the claim up only when its cores have finished or been
 * stopped. Only an errand that succeeded counts.
 *
 * - A free core, borrowed from the pool, works through large buffers in the background. It gives
 *   way to a job that needs the buffer, and to a request that needs the core.
 * - What is left falls to a group that has a job for the buffer, but only when that job is next
 *   and the group is idle. So a claim never waits behind a client's work, and a group that
 *   finds a buffer claimed waits only for zeroing. If that fails, it claims the buffer itself.
 *
 * A chip reset empties the DRAM heaps at once. Their blocks remain in their owners' hands, but
 * belong to an earlier epoch and are never given to the card again. Across system sleep the
 * blocks in use are kept in host memory.
 */

/**
 * struct ftt_memory - A card's memory.
 * @banks: The allocator of each DRAM bank.
 * @scrub: Zeroes large buffers in the background.
 * @evicted: What the banks held, while the system sleeps.
 * @evicted_epoch: The epoch in which they held it.
 */
struct ftt_memory {
	struct ftt_heap banks[FTT_MAX_BANKS];
	struct ftt_scrub scrub;
	struct list_head evicted;
	u32 evicted_epoch;
};

int ftt_memory_init(struct ftt_device *fdev);

#endif
