/* SPDX-License-Identifier: GPL-2.0-only */
/* The host memory that commands are written in. */
#ifndef FTT_EXEC_CHUNK_H
#define FTT_EXEC_CHUNK_H

#include "hw/dma.h"

/* Room for the ops of a language model's token. */
#define FTT_CACHED_CHUNKS	128

/**
 * struct ftt_host_chunk - The host's copy of a chunk of commands.
 * @link: In a block of commands, or in a cache.
 * @dma: A struct ftt_chunk, and the commands after it.
 * @bytes: How much of that is used. It is not read back, since the card can write a chunk.
 * @steps: How many commands it has.
 */
struct ftt_host_chunk {
	struct list_head link;
	struct ftt_dma dma;
	u32 bytes;
	u32 steps;
};

/**
 * struct ftt_chunk_cache - Chunks that one partition has finished with, still mapped.
 * @hw: The chip.
 * @lock: Protects the fields below.
 * @chunks: The chunks.
 * @room: How many more it will keep.
 */
struct ftt_chunk_cache {
	struct ftt_hw *hw;
	spinlock_t lock;
	struct list_head chunks;
	u32 room;
};

void ftt_chunk_cache_init(struct ftt_chunk_cache *cache, struct ftt_hw *hw);
void ftt_chunk_cache_close(struct ftt_chunk_cache *cache);
struct ftt_host_chunk *ftt_chunk_take(struct ftt_chunk_cache *cache);
void ftt_chunks_give(struct ftt_chunk_cache *cache, struct list_head *chunks);

#endif
