// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tracks all host memory that the card can reach. Open files outlive the device, and its
 * IOMMU domain may not, so removal unmaps everything and later releases only free.
 *
 * Memory is allocated first and mapped second, which dma_alloc_coherent() does not allow. So
 * removal never waits for an allocation that a client's cgroup throttles, and never frees what
 * a client's call is writing. As clients' own pages must be, it is coherent or refused.
 */
#include <linux/dma-mapping.h>

#include "compat.h"
#include "hw/dma.h"
#include "hw/hw.h"

void ftt_dma_init(struct ftt_hw *hw)
{
	init_rwsem(&hw->dma.gate);
	spin_lock_init(&hw->dma.lock);
	INIT_LIST_HEAD(&hw->dma.mapped);
}

static void dma_undo(struct ftt_dma *dma, struct device *dev)
{
	if (dma->sgt)
		dma_unmap_sgtable(dev, dma->sgt, dma->direction, 0);
	else
		dma_unmap_single(dev, dma->bus, dma->bytes, DMA_BIDIRECTIONAL);
}

static bool dma_is_coherent(const struct ftt_dma *dma, struct device *dev)
{
	struct scatterlist *sg;
	int i;

	if (!dma->sgt)
		return !ftt_dma_need_sync(dev, dma->bus);
	for_each_sgtable_dma_sg(dma->sgt, sg, i)
		if (ftt_dma_need_sync(dev, sg_dma_address(sg)))
			return false;
	return true;
}

static int dma_attach(struct ftt_dma *dma, struct ftt_hw *hw)
{
	struct device *dev = ftt_hw_dev(hw);
	int err;

	guard(rwsem_read)(&hw->dma.gate);
	if (hw->dma.closed)
		return -ENODEV;
	if (dma->sgt) {
		err = dma_map_sgtable(dev, dma->sgt, dma->direction, DMA_ATTR_NO_WARN);
	} else {
		dma->bus = dma_map_single_attrs(dev, dma->cpu, dma->bytes, DMA_BIDIRECTIONAL,
						DMA_ATTR_NO_WARN);
		err = dma_mapping_error(dev, dma->bus);
	}
	if (err)
		return err;
	if (!dma_is_coherent(dma, dev)) {
		dma_undo(dma, dev);
		dev_err_once(dev, "the host's DMA is not coherent with its caches, or is bounced\n");
		return -EOPNOTSUPP;
	}
	dma->hw = hw;
	guard(spinlock)(&hw->dma.lock);
	list_add(&dma->link, &hw->dma.mapped);
	return 0;
}

/**
 * ftt_dma_alloc() - Allocate zeroed memory, charged to the caller's cgroup.
 * @dma: Has nothing to release.
 * @hw: The chip.
 * @bytes: How much.
 *
 * Return: As ftt_dma_map().
 */
int ftt_dma_alloc(struct ftt_dma *dma, struct ftt_hw *hw, size_t bytes)
{
	int err;

	*dma = (struct ftt_dma){ .bytes = bytes };
	dma->cpu = alloc_pages_exact(bytes, GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN);
	if (!dma->cpu)
		return -ENOMEM;
	err = dma_attach(dma, hw);
	if (err)
		free_pages_exact(dma->cpu, bytes);
	return err;
}

/**
 * ftt_dma_map() - Let the card reach some pages.
 * @dma: Has nothing to release.
 * @hw: The chip.
 * @sgt: The pages.
 * @direction: DMA_TO_DEVICE if the card must not write them.
 *
 * Return: Zero, -ENOMEM, -ENODEV, or -EOPNOTSUPP if host and card would see different bytes.
 */
int ftt_dma_map(struct ftt_dma *dma, struct ftt_hw *hw, struct sg_table *sgt,
		enum dma_data_direction direction)
{
	*dma = (struct ftt_dma){ .sgt = sgt, .direction = direction };
	return dma_attach(dma, hw);
}

/**
 * ftt_dma_release() - Unmap and free, if there is anything to.
 * @dma: No core may be able to reach it any more.
 */
void ftt_dma_release(struct ftt_dma *dma)
{
	struct ftt_hw *hw = dma->hw;

	if (!hw)
		return;
	scoped_guard(rwsem_read, &hw->dma.gate) {
		if (hw->dma.closed)
			break;
		dma_undo(dma, ftt_hw_dev(hw));
		guard(spinlock)(&hw->dma.lock);
		list_del(&dma->link);
	}
	if (dma->cpu)
		free_pages_exact(dma->cpu, dma->bytes);
	dma->hw = NULL;
}

/**
 * ftt_dma_close() - Unmap everything, for good.
 * @hw: The chip, which is no longer a bus master.
 */
void ftt_dma_close(struct ftt_hw *hw)
{
	struct ftt_dma *dma;

	guard(rwsem_write)(&hw->dma.gate);
	hw->dma.closed = true;
	list_for_each_entry(dma, &hw->dma.mapped, link) {
		dma_undo(dma, ftt_hw_dev(hw));
		cond_resched();
	}
}
