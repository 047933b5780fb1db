// SPDX-License-Identifier: GPL-2.0-only
/* Best-fit allocation of card memory, on drm_mm. */
#include <linux/log2.h>
#include <linux/sched.h>

#include "lib/arena.h"
#include "mem/heap.h"

/* Every block, and so every hole, starts at a multiple of this. */
#define GRANULE		FTT_DRAM_ALIGN
/* How many holes, or blocks, are looked at in one hold of the lock. */
#define STEP		1024

static void heap_empty(struct ftt_heap *heap, u32 epoch)
{
	/* drm_mm cannot be empty, and nothing fits in one byte. */
	drm_mm_init(&heap->mm, heap->start, heap->bytes ?: 1);
	heap->free_bytes = heap->bytes;
	heap->epoch = epoch;
}

/* Whoever takes the lock first in a new epoch forgets the old blocks, without visiting them. */
static void heap_lock(struct ftt_heap *heap)
{
	u32 epoch;

	mutex_lock(&heap->lock);
	epoch = READ_ONCE(*heap->now);
	if (epoch != heap->epoch)
		heap_empty(heap, epoch);
}

DEFINE_GUARD(heap, struct ftt_heap *, heap_lock(_T), mutex_unlock(&_T->lock))

void ftt_heap_init(struct ftt_heap *heap, const char *name, u64 start, u64 bytes, const u32 *epoch)
{
	heap->start = start;
	heap->bytes = bytes;
	strscpy(heap->name, name);
	heap->now = epoch;
	mutex_init(&heap->lock);
	heap_empty(heap, *epoch);
}

void ftt_heap_fini(struct ftt_heap *heap)
{
	guard(heap)(heap);
	drm_mm_takedown(&heap->mm);
}

u64 ftt_heap_free_bytes(struct ftt_heap *heap)
{
	guard(heap)(heap);
	return heap->free_bytes;
}

/* Finds the smallest hole of at least @bytes, which is all that drm_mm can be asked quickly. */
static bool heap_find_hole(struct ftt_heap *heap, u64 bytes, u64 *start)
{
	struct drm_mm_node probe = {};

	if (drm_mm_insert_node_generic(&heap->mm, &probe, bytes, 0, 0, DRM_MM_INSERT_BEST))
		return false;
	*start = probe.start;
	drm_mm_remove_node(&probe);
	return true;
}

u64 ftt_heap_largest(struct ftt_heap *heap)
{
	u64 largest = 0, start;

	guard(heap)(heap);
	for (u64 bit = roundup_pow_of_two(heap->free_bytes | 1); bit >= GRANULE; bit /= 2)
		if (heap_find_hole(heap, largest + bit, &start))
			largest += bit;
	return largest;
}

static bool heap_insert(struct ftt_heap *heap, struct drm_mm_node *node, u64 bytes, u64 alignment,
			u64 from, u64 to, enum drm_mm_insert_mode mode)
{
	lockdep_assert_held(&heap->lock);
	if (drm_mm_insert_node_in_range(&heap->mm, node, bytes, alignment, heap->epoch, from, to, mode))
		return false;
	heap->free_bytes -= bytes;
	return true;
}

/*
 * The smallest hole is taken if the block fits it when aligned, and otherwise the smallest that
 * it must fit. Trying those in between would take time in proportion to their number.
 */
static bool heap_insert_best(struct ftt_heap *heap, struct drm_mm_node *node, u64 bytes,
			     u64 alignment)
{
	u64 start;

	guard(heap)(heap);
	return heap_insert(heap, node, bytes, alignment, 0, U64_MAX,
			   DRM_MM_INSERT_BEST | DRM_MM_INSERT_ONCE) ||
	       (heap_find_hole(heap, bytes + alignment - GRANULE, &start) &&
		heap_insert(heap, node, bytes, alignment, start, U64_MAX, DRM_MM_INSERT_LOW));
}

/* The last resort does try them, a stretch at a time, so that nobody else waits for it. */
static bool heap_insert_anywhere(struct ftt_heap *heap, struct drm_mm_node *node, u64 bytes,
				 u64 alignment)
{
	u64 end = heap->start + heap->bytes, stretch = STEP * bytes;

	if (ftt_heap_largest(heap) < bytes)
		return false;
	for (u64 at = ALIGN(heap->start, alignment); at < end; at = ALIGN(at + stretch, alignment)) {
		scoped_guard(heap, heap)
			if (heap_insert(heap, node, bytes, alignment, at, at + stretch + bytes,
					DRM_MM_INSERT_LOW))
				return true;
		cond_resched();
	}
	return false;
}

/**
 * ftt_heap_alloc() - Take a block from a small hole that it fits.
 * @heap: The heap.
 * @node: Zeroed by the caller.
 * @bytes: How much: a multiple of 64.
 * @alignment: A power of two, at least 64.
 * @why: The reason for a refusal.
 *
 * Return: Zero, or -ENOMEM if it fits no hole.
 */
int ftt_heap_alloc(struct ftt_heap *heap, struct drm_mm_node *node, u64 bytes, u64 alignment,
		   struct ftt_reason *why)
{
	if (heap_insert_best(heap, node, bytes, alignment) ||
	    heap_insert_anywhere(heap, node, bytes, alignment))
		return 0;
	return ftt_refuse(why, -ENOMEM,
			  "%s has no room for %llu bytes aligned to %llu: %llu are free, and the largest free block has %llu",
			  heap->name, bytes, alignment, ftt_heap_free_bytes(heap),
			  ftt_heap_largest(heap));
}

/* Zeroes the node. It need not have been allocated, or may be of an earlier epoch. */
void ftt_heap_free(struct drm_mm_node *node)
{
	struct ftt_heap *heap;

	if (!drm_mm_node_allocated(node))
		return;
	heap = container_of(node->mm, struct ftt_heap, mm);
	guard(heap)(heap);
	if (node->color == heap->epoch) {
		heap->free_bytes += node->size;
		drm_mm_remove_node(node);
	}
	*node = (struct drm_mm_node){};
}

/**
 * ftt_heap_next_used() - Find the next run of adjacent blocks.
 * @heap: The heap.
 * @address: Where to look from; set to where the run starts.
 * @most: How much of it is wanted.
 *
 * Return: Its length, or zero if nothing is allocated from there on.
 */
u64 ftt_heap_next_used(struct ftt_heap *heap, u64 *address, u64 most)
{
	struct drm_mm_node *node;
	u32 blocks = 0;
	u64 end = 0;

	guard(heap)(heap);
	drm_mm_for_each_node_in_range(node, &heap->mm, *address, heap->start + heap->bytes) {
		if (!blocks)
			*address = max(*address, node->start);
		else if (node->start != end || end - *address >= most || blocks == STEP)
			break;
		end = node->start + node->size;
		blocks++;
	}
	return blocks ? min(end - *address, most) : 0;
}
