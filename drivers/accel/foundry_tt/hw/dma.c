// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tracks all host memory that the card can reach. Open files outlive the device, and its
 * IOMMU domain may not, so removal releases everything and later releases do nothing.
 */
#include <linux/dma-mapping.h>

#include "hw/dma.h"
#include "hw/hw.h"

static void undo(struct ftt_dma *dma)
{
	struct device *dev = ftt_hw_dev(dma->hw);

	if (dma->sgt)
		dma_unmap_sgtable(dev, dma->sgt, DMA_BIDIRECTIONAL, 0);
	else
		dma_free_coherent(dev, dma->bytes, dma->cpu, dma->bus);
}

static void track(struct ftt_dma *dma, struct ftt_hw *hw)
{
	dma->hw = hw;
	guard(mutex)(&hw->dma_lock);
	WARN_ON(hw->dma_closed);
	list_add(&dma->link, &hw->dma);
}

/**
 * ftt_dma_alloc() - Allocate zeroed memory, charged to the caller's cgroup.
 * @dma: Zeroed by the caller.
 * @hw: The chip, which the caller keeps from being removed.
 * @bytes: How much.
 *
 * Return: Zero or -ENOMEM.
 */
int ftt_dma_alloc(struct ftt_dma *dma, struct ftt_hw *hw, size_t bytes)
{
	dma->bytes = bytes;
	dma->cpu = dma_alloc_coherent(ftt_hw_dev(hw), bytes, &dma->bus,
				      GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!dma->cpu)
		return -ENOMEM;
	track(dma, hw);
	return 0;
}

/**
 * ftt_dma_map() - Let the card read and write some pages.
 * @dma: Zeroed by the caller.
 * @hw: The chip, which the caller keeps from being removed.
 * @sgt: The pages.
 *
 * Return: Zero or a negative errno; -EOPNOTSUPP if host and card would see different bytes.
 */
int ftt_dma_map(struct ftt_dma *dma, struct ftt_hw *hw, struct sg_table *sgt)
{
	struct scatterlist *sg;
	int i, err;

	err = dma_map_sgtable(ftt_hw_dev(hw), sgt, DMA_BIDIRECTIONAL, DMA_ATTR_NO_WARN);
	if (err)
		return err;
	dma->sgt = sgt;
	track(dma, hw);
	for_each_sgtable_dma_sg(sgt, sg, i) {
		if (dma_need_sync(ftt_hw_dev(hw), sg_dma_address(sg))) {
			ftt_dma_release(dma);
			return -EOPNOTSUPP;
		}
	}
	return 0;
}

/**
 * ftt_dma_release() - Free or unmap, if that is still to do.
 * @dma: No core may be able to reach it any more.
 */
void ftt_dma_release(struct ftt_dma *dma)
{
	if (!dma->hw)
		return;
	guard(mutex)(&dma->hw->dma_lock);
	if (!list_empty(&dma->link))
		undo(dma);
	list_del_init(&dma->link);
}

/**
 * ftt_dma_close() - Release everything.
 * @hw: The chip, which is no longer a bus master.
 */
void ftt_dma_close(struct ftt_hw *hw)
{
	struct ftt_dma *dma, *next;

	guard(mutex)(&hw->dma_lock);
	hw->dma_closed = true;
	list_for_each_entry_safe(dma, next, &hw->dma, link) {
		undo(dma);
		list_del_init(&dma->link);
	}
}
