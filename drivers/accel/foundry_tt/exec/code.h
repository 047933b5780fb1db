/* SPDX-License-Identifier: GPL-2.0-only */
/* A program's images, in host memory from which a group's leader fetches them. */
#ifndef FTT_EXEC_CODE_H
#define FTT_EXEC_CODE_H

#include <foundry_tt/queue.h>

#include "hw/dma.h"
#include "lib/elf.h"

/**
 * struct ftt_slabs - Up to five images.
 * @id: Tells cores whether they already hold it; never zero.
 * @processors: A bit for each that has an image.
 * @info: What the firmware needs to know of them.
 * @dma: A copy of @info and then the images, so that one read fetches all.
 */
struct ftt_slabs {
	u32 id;
	u32 processors;
	struct ftt_program_info info;
	struct ftt_dma *dma;
};

int ftt_slabs_add(struct ftt_slabs *slabs, struct ftt_hw *hw, u32 processor,
		  const struct ftt_elf *elf, struct ftt_reason *why);
int ftt_slabs_add_file(struct ftt_slabs *slabs, struct ftt_hw *hw, u32 processor, const char *name,
		       struct ftt_reason *why);
int ftt_slabs_load_ops(struct ftt_slabs *slabs, struct ftt_hw *hw, struct ftt_reason *why);
void ftt_slabs_release(struct ftt_slabs *slabs);

#endif
