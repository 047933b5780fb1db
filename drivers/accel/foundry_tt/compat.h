/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that differs between the kernels, and their configurations, that the driver builds on. */
#ifndef FTT_COMPAT_H
#define FTT_COMPAT_H

#include <drm/drm_drv.h>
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

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 14, 0)
#include <linux/cgroup_dmem.h>
#else
struct dmem_cgroup_pool_state;
struct dmem_cgroup_region;

static inline int dmem_cgroup_try_charge(struct dmem_cgroup_region *region, u64 bytes,
					 struct dmem_cgroup_pool_state **pool,
					 struct dmem_cgroup_pool_state **limiting)
{
	return 0;
}

static inline void dmem_cgroup_uncharge(struct dmem_cgroup_pool_state *pool, u64 bytes)
{
}
#endif

/* Returns a region of the dmem cgroup; NULL on a kernel without that; or an ERR_PTR(). */
static inline struct dmem_cgroup_region *ftt_dmem_register(struct drm_device *drm, u64 bytes)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 0)
	return drmm_cgroup_register_region(drm, "dram", &(struct dmem_cgroup_init){ .size = bytes });
#elif LINUX_VERSION_CODE >= KERNEL_VERSION(6, 14, 0)
	return drmm_cgroup_register_region(drm, "dram", bytes);
#else
	return NULL;
#endif
}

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
