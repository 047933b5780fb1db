/* SPDX-License-Identifier: GPL-2.0-only */
/* Host memory that the card can reach. */
#ifndef FTT_HW_DMA_H
#define FTT_HW_DMA_H

#include <linux/scatterlist.h>

struct ftt_hw;

/**
 * struct ftt_dma - A coherent allocation, or a mapping of someone's pages.
 * @link: In the chip's list while the card can reach it.
 * @hw: The chip; NULL before that.
 * @cpu: An allocation's memory. Touch it only while the device cannot be removed.
 * @bus: Its bus address.
 * @bytes: Its size.
 * @sgt: A mapping's pages.
 */
struct ftt_dma {
	struct list_head link;
	struct ftt_hw *hw;
	void *cpu;
	dma_addr_t bus;
	size_t bytes;
	struct sg_table *sgt;
};

int ftt_dma_alloc(struct ftt_dma *dma, struct ftt_hw *hw, size_t bytes);
int ftt_dma_map(struct ftt_dma *dma, struct ftt_hw *hw, struct sg_table *sgt);
void ftt_dma_release(struct ftt_dma *dma);
void ftt_dma_close(struct ftt_hw *hw);

#endif
