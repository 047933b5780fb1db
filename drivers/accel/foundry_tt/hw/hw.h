/* SPDX-License-Identifier: GPL-2.0-only */
/* One chip, as the hardware layer sees it. Only that layer touches MMIO. */
#ifndef FTT_HW_HW_H
#define FTT_HW_HW_H

#include <linux/firmware.h>
#include <linux/mutex.h>
#include <linux/pci.h>

#include "lib/elf.h"
#include "lib/grid.h"
#include "lib/tlb.h"

/* The windows below 32 have a multicast pattern word, which would need clearing. */
#define FTT_FIRST_WINDOW	32
#define FTT_WINDOWS		170

#define FTT_TELEMETRY_TAGS	128

/**
 * struct ftt_window - 2 MiB of BAR0 that can be aimed anywhere on the NoC.
 * @link: In the pool, least recently used first; empty while a queue holds it.
 * @io: Its memory.
 * @number: As the hardware counts.
 * @aimed: Whether @aim is what its registers hold.
 * @aim: Where it points.
 */
struct ftt_window {
	struct list_head link;
	void __iomem *io;
	u32 number;
	bool aimed;
	struct ftt_tlb aim;
};

/**
 * struct ftt_hw - One chip.
 * @pdev: Its PCI function.
 * @bar0: The windows and their registers.
 * @config: Its config space before it was a bus master, for after a reset.
 * @payload: The PCIe controller's device control word, likewise.
 * @resetting: A reset has begun, and @config has not been restored since.
 * @vanished: It has been unplugged, so nothing is worth waiting for.
 * @grid: Its cores and banks; fixed once probed.
 * @board_id: Its serial number, which includes the board's type.
 * @bundle: The version of the board's own firmware.
 * @firmware: The file that cores boot from.
 * @elf: The same, parsed.
 * @window_lock: Protects the pool, and is held for each access through a pooled window.
 * @online: Whether MMIO is allowed; under @window_lock.
 * @pool: Windows that no queue holds.
 * @windows: All of them.
 * @arc_lock: Protects the ARC's message queue and the three fields below.
 * @arc_queue: The queue's address.
 * @arc_entries: Its length.
 * @busy: How many groups want the fast clock.
 * @tags: The address of each telemetry value, or zero.
 * @dma_lock: Protects the two fields below.
 * @dma: Every &struct ftt_dma that the card can reach.
 * @dma_closed: No more may be made.
 */
struct ftt_hw {
	struct pci_dev *pdev;
	void __iomem *bar0;
	struct pci_saved_state *config;
	u32 payload;
	bool resetting;
	bool vanished;

	struct ftt_grid grid;
	u64 board_id;
	u32 bundle;
	const struct firmware *firmware;
	struct ftt_elf elf;

	struct mutex window_lock;
	bool online;
	struct list_head pool;
	struct ftt_window windows[FTT_WINDOWS];

	struct mutex arc_lock;
	u32 arc_queue;
	u32 arc_entries;
	u32 busy;
	u32 tags[FTT_TELEMETRY_TAGS];

	struct mutex dma_lock;
	struct list_head dma;
	bool dma_closed;
};

static inline struct device *ftt_hw_dev(const struct ftt_hw *hw)
{
	return &hw->pdev->dev;
}

#endif
