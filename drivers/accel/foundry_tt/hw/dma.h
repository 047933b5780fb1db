/* SPDX-License-Identifier: GPL-2.0-only */
/* Host memory that the card can reach. */
#ifndef FTT_HW_DMA_H
#define FTT_HW_DMA_H

#include <linux/dma-direction.h>
#include <linux/rwsem.h>
#include <linux/scatterlist.h>
#include <linux/spinlock.h>

struct ftt_hw;

/**
 * struct ftt_dma_set - Everything that is mapped for one chip.
 * @gate: Read to map or unmap, so that no client waits for another. Written to set @closed.
 * @closed: The driver has left the chip, and nothing more may be mapped.
 * @lock: Protects @mapped among the readers of @gate.
 * @mapped: Every &struct ftt_dma that the card can reach.
 */
struct ftt_dma_set {
	struct rw_semaphore gate;
	bool closed;
	spinlock_t lock;
	struct list_head mapped;
};

/**
 * struct ftt_dma - Pages of the driver's own, or a mapping of someone else's.
 * @link: In the chip's set while the card can reach the memory.
 * @hw: The chip; NULL while there is nothing to release.
 * @cpu: The driver's own pages. They outlast the card's removal.
 * @bus: Their bus address.
 * @bytes: Their size.
 * @sgt: Someone else's pages.
 * @direction: What the card may do to those.
 */
struct ftt_dma {
	struct list_head link;
	struct ftt_hw *hw;
	void *cpu;
	dma_addr_t bus;
	size_t bytes;
	struct sg_table *sgt;
	enum dma_data_direction direction;
};

void ftt_dma_init(struct ftt_hw *hw);
int ftt_dma_alloc(struct ftt_dma *dma, struct ftt_hw *hw, size_t bytes);
int ftt_dma_map(struct ftt_dma *dma, struct ftt_hw *hw, struct sg_table *sgt,
		enum dma_data_direction direction);
void ftt_dma_release(struct ftt_dma *dma);
void ftt_dma_close(struct ftt_hw *hw);

#endif
