/* SPDX-License-Identifier: GPL-2.0-only */
/* An allocator for one bank, or for a group's share of L1. */
#ifndef FTT_MEM_HEAP_H
#define FTT_MEM_HEAP_H

#include <drm/drm_mm.h>
#include <linux/mutex.h>

#include "lib/reason.h"

/**
 * struct ftt_heap - Blocks that are freed in any order. Each is coloured with its epoch.
 * @start: Its first address.
 * @bytes: Its size.
 * @name: For messages.
 * @now: The present epoch. When that changes, every block is free.
 * @lock: Protects the fields below. It is never held for a time that grows with the blocks.
 * @epoch: The epoch of the blocks in @mm.
 * @mm: The blocks and the holes between them.
 * @free_bytes: The size of all holes.
 */
struct ftt_heap {
	u64 start;
	u64 bytes;
	char name[16];
	const u32 *now;
	struct mutex lock;
	u32 epoch;
	struct drm_mm mm;
	u64 free_bytes;
};

void ftt_heap_init(struct ftt_heap *heap, const char *name, u64 start, u64 bytes, const u32 *epoch);
void ftt_heap_fini(struct ftt_heap *heap);
int ftt_heap_alloc(struct ftt_heap *heap, struct drm_mm_node *node, u64 bytes, u64 alignment,
		   struct ftt_reason *why);
void ftt_heap_free(struct drm_mm_node *node);
u64 ftt_heap_free_bytes(struct ftt_heap *heap);
u64 ftt_heap_largest(struct ftt_heap *heap);
u64 ftt_heap_next_used(struct ftt_heap *heap, u64 *address, u64 most);

#endif
