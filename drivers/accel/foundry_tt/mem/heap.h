/* SPDX-License-Identifier: GPL-2.0-only */
/* An allocator for one bank, or for a partition's share of L1. */
#ifndef FTT_MEM_HEAP_H
#define FTT_MEM_HEAP_H

#include <drm/drm_mm.h>
#include <linux/mutex.h>

#include "lib/reason.h"

/**
 * struct ftt_heap - Blocks that are freed in any order.
 * @lock: Protects the next two fields.
 * @mm: The blocks and the holes between them.
 * @free_bytes: In all holes; may be read without the lock.
 * @name: For messages.
 */
struct ftt_heap {
	struct mutex lock;
	struct drm_mm mm;
	u64 free_bytes;
	char name[16];
};

void ftt_heap_init(struct ftt_heap *heap, const char *name, u64 start, u64 bytes);
void ftt_heap_fini(struct ftt_heap *heap);
int ftt_heap_alloc(struct ftt_heap *heap, struct drm_mm_node *node, u64 bytes, u64 alignment,
		   struct ftt_reason *why);
void ftt_heap_free(struct drm_mm_node *node);
u64 ftt_heap_largest(struct ftt_heap *heap);

static inline u64 ftt_heap_free_bytes(const struct ftt_heap *heap)
{
	return READ_ONCE(heap->free_bytes);
}

#endif
