/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that differs between the kernels, and their configurations, that the driver builds on. */
#ifndef FTT_COMPAT_H
#define FTT_COMPAT_H

#include <linux/dma-mapping.h>
#include <linux/hrtimer.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/*
 * With CONFIG_DMA_API_DEBUG, dma_need_sync() ignores the device's own flag, so that every sync
 * gets checked, and is then always true behind an IOMMU. The flag still has the answer.
 */
static inline bool ftt_dma_need_sync(struct device *dev, dma_addr_t address)
{
#if !defined(CONFIG_DMA_API_DEBUG) || !defined(CONFIG_DMA_NEED_SYNC)
	return dma_need_sync(dev, address);
#elif LINUX_VERSION_CODE < KERNEL_VERSION(7, 2, 0)
	return !dev->dma_skip_sync && dma_need_sync(dev, address);
#else
	return !dev_dma_skip_sync(dev) && dma_need_sync(dev, address);
#endif
}

#endif
