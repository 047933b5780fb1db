/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes the DMA API's inline functions behave as under CONFIG_DMA_API_DEBUG, which Debian's
 * kernels lack. The two hooks that those functions then call do nothing.
 */
#include <linux/types.h>

#define CONFIG_DMA_API_DEBUG	1

struct device;

static inline void debug_dma_mapping_error(struct device *dev, dma_addr_t address)
{
}

static inline void debug_dma_map_single(struct device *dev, const void *data, unsigned long bytes)
{
}
