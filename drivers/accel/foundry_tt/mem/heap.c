// SPDX-License-Identifier: GPL-2.0-only
/* Best-fit allocation of card memory, on drm_mm. */
#include "mem/heap.h"

void ftt_heap_init(struct ftt_heap *heap, const char *name, u64 start, u64 bytes)
{
	mutex_init(&heap->lock);
	/* drm_mm cannot be empty, and nothing fits in one byte. */
	drm_mm_init(&heap->mm, start, bytes ?: 1);
	heap->free_bytes = bytes;
	strscpy(heap->name, name);
}

void ftt_heap_fini(struct ftt_heap *heap)
{
	drm_mm_takedown(&heap->mm);
}

static u64 largest(struct ftt_heap *heap)
{
	struct rb_node *first = rb_first_cached(&heap->mm.holes_size);

	if (!first || !heap->free_bytes)
		return 0;
	return rb_entry(first, struct drm_mm_node, rb_hole_size)->hole_size;
}

u64 ftt_heap_largest(struct ftt_heap *heap)
{
	guard(mutex)(&heap->lock);
	return largest(heap);
}

/**
 * ftt_heap_alloc() - Take a block from the smallest hole that it fits.
 * @heap: The heap.
 * @node: Zeroed by the caller.
 * @bytes: How much.
 * @alignment: A power of two.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -ENOMEM.
 */
int ftt_heap_alloc(struct ftt_heap *heap, struct drm_mm_node *node, u64 bytes, u64 alignment,
		   struct ftt_reason *why)
{
	guard(mutex)(&heap->lock);
	if (drm_mm_insert_node_generic(&heap->mm, node, bytes, alignment, 0, DRM_MM_INSERT_BEST))
		return ftt_refuse(why, -ENOMEM,
				  "%s has no room for %llu bytes aligned to %llu: %llu are free, and the largest free block has %llu",
				  heap->name, bytes, alignment, heap->free_bytes, largest(heap));
	WRITE_ONCE(heap->free_bytes, heap->free_bytes - bytes);
	return 0;
}

/* Does nothing to a block that was never allocated. */
void ftt_heap_free(struct drm_mm_node *node)
{
	struct ftt_heap *heap;

	if (!drm_mm_node_allocated(node))
		return;
	heap = container_of(node->mm, struct ftt_heap, mm);
	guard(mutex)(&heap->lock);
	WRITE_ONCE(heap->free_bytes, heap->free_bytes + node->size);
	drm_mm_remove_node(node);
}
