/* SPDX-License-Identifier: GPL-2.0-only */
/* A program's images, in host memory from which a partition's leader fetches them. */
#ifndef FTT_EXEC_CODE_H
#define FTT_EXEC_CODE_H

#include <foundry_tt/queue.h>

#include "hw/dma.h"
#include "lib/elf.h"

/**
 * struct ftt_code - Up to five images.
 * @id: Tells cores whether they already hold it; never zero.
 * @processors: A bit for each that has an image.
 * @info: What the firmware needs to know of them.
 * @dma: A copy of @info and then the images, so that one read fetches all.
 */
struct ftt_code {
	u32 id;
	u32 processors;
	struct ftt_program_info info;
	struct ftt_dma *dma;
};

/**
 * struct ftt_code_cache - The programs that a list has put in its cores' caches so far.
 * @count: How many.
 * @used: Their bytes.
 * @entry: Each one, and its L1 address.
 */
struct ftt_code_cache {
	u32 count;
	u32 used;
	struct {
		const struct ftt_code *code;
		u32 at;
	} entry[8];
};

int ftt_code_add(struct ftt_code *code, struct ftt_hw *hw, u32 processor,
		 const struct ftt_elf *elf, struct ftt_reason *why);
int ftt_code_load_ops(struct ftt_code *code, struct ftt_hw *hw, struct ftt_reason *why);
struct ftt_program_place ftt_code_place(const struct ftt_code *code, u32 most);
u32 ftt_code_cache_find(const struct ftt_code_cache *cache, const struct ftt_code *code);
u32 ftt_code_cache_add(struct ftt_code_cache *cache, const struct ftt_code *code);
void ftt_code_release(struct ftt_code *code);

#endif
