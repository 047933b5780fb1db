// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps chunks for reuse, so that a submit of inline ops neither allocates nor, behind an IOMMU,
 * maps. Each partition has its own cache, so a chunk stays with the cgroup that paid for it.
 */
#include <foundry_tt/queue.h>
#include <linux/slab.h>

#include "exec/chunk.h"

void ftt_chunk_cache_init(struct ftt_chunk_cache *cache, struct ftt_hw *hw)
{
	cache->hw = hw;
	spin_lock_init(&cache->lock);
	INIT_LIST_HEAD(&cache->chunks);
	cache->room = FTT_CACHED_CHUNKS;
}

static void chunks_free(struct list_head *chunks)
{
	struct ftt_host_chunk *chunk, *next;

	list_for_each_entry_safe(chunk, next, chunks, link) {
		ftt_dma_release(&chunk->dma);
		kfree(chunk);
		cond_resched();
	}
}

/* Frees what the cache holds. It keeps nothing more, though chunks can still be taken and given. */
void ftt_chunk_cache_close(struct ftt_chunk_cache *cache)
{
	LIST_HEAD(chunks);

	scoped_guard(spinlock, &cache->lock) {
		list_splice_init(&cache->chunks, &chunks);
		cache->room = 0;
	}
	chunks_free(&chunks);
}

/* Returns a chunk of zeros, or an ERR_PTR(). */
struct ftt_host_chunk *ftt_chunk_take(struct ftt_chunk_cache *cache)
{
	struct ftt_host_chunk *chunk;
	int err;

	scoped_guard(spinlock, &cache->lock) {
		chunk = list_first_entry_or_null(&cache->chunks, struct ftt_host_chunk, link);
		if (chunk) {
			list_del(&chunk->link);
			cache->room++;
		}
	}
	if (chunk) {
		memset(chunk->dma.cpu, 0, FTT_CHUNK_BYTES);
		return chunk;
	}
	chunk = kmalloc(sizeof(*chunk), GFP_KERNEL_ACCOUNT);
	err = chunk ? ftt_dma_alloc(&chunk->dma, cache->hw, FTT_CHUNK_BYTES) : -ENOMEM;
	if (!err)
		return chunk;
	kfree(chunk);
	return ERR_PTR(err);
}

/* Takes over a list of chunks that no core can reach any more. */
void ftt_chunks_give(struct ftt_chunk_cache *cache, struct list_head *chunks)
{
	scoped_guard(spinlock, &cache->lock)
		for (; cache->room && !list_empty(chunks); cache->room--)
			list_move(chunks->next, &cache->chunks);
	chunks_free(chunks);
}
