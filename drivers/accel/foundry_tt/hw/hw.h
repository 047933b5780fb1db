/* SPDX-License-Identifier: GPL-2.0-only */
/* One chip, as the hardware layer sees it. Only that layer touches MMIO. */
#ifndef FTT_HW_HW_H
#define FTT_HW_HW_H

#include <linux/firmware.h>
#include <linux/mutex.h>
#include <linux/pci.h>

#include "hw/dma.h"
#include "lib/elf.h"
#include "lib/grid.h"
#include "lib/tlb.h"

/**
 * DOC: The hardware layer
 *
 * The host reaches a chip in two ways. Config space (link.c) works whatever the chip is doing,
 * and serves to reset it. All else goes through windows of BAR0 onto the NoC (noc.c): to the
 * cores (boot.c), and to the ARC (arc.c), the management processor, which sets the clock
 * (clock.c) and reports what the board has. chip.c puts these in order, and dma.c tracks the
 * host memory that the chip can reach. This layer knows nothing of clients or jobs.
 *
 * Nothing that is found on a chip is trusted, so it enters service only through a reset::
 *
 *	OFFLINE --reset--> STARTING --> ONLINE --> HUNG
 *	   |                  |
 *	   +-----> FAILED <---+          Cutting a chip off makes any state OFFLINE.
 *
 * A read of a hung NoC takes most of a second and gives all ones, and a few of them can crash
 * the host. So the access that finds a hang takes the chip out of service there and then: it
 * ends bus mastering and queues &ftt_hw.reset_work. Every later access fails without touching
 * the card. To a caller, -EIO from noc.c or boot.c therefore means that no core can reach the
 * host any more and that a reset is on its way.
 *
 * The caller keeps a start, stop or reset apart from every other call. The other calls may run
 * at the same time, and none sleeps with &ftt_hw.window_lock held.
 */

/**
 * enum ftt_hw_state - Whether the NoC may be touched, and if not, why.
 * @FTT_HW_OFFLINE: The chip is stopped or cut off, and awaits a start or a reset.
 * @FTT_HW_STARTING: Only its start touches it, and reports a hang as its own failure.
 * @FTT_HW_ONLINE: It is in service.
 * @FTT_HW_HUNG: It has stopped answering.
 * @FTT_HW_FAILED: Its reset failed, or PCI has given it up.
 */
enum ftt_hw_state {
	FTT_HW_OFFLINE,
	FTT_HW_STARTING,
	FTT_HW_ONLINE,
	FTT_HW_HUNG,
	FTT_HW_FAILED,
};

/* The windows below 32 have a multicast pattern word, which would need clearing. */
#define FTT_FIRST_WINDOW	32
#define FTT_WINDOWS		170

#define FTT_TELEMETRY_TAGS	128

/**
 * struct ftt_window - 2 MiB of BAR0 that can be aimed anywhere on the NoC.
 * @link: Among the spare windows, least recently used first; empty while someone holds it.
 * @io: Its memory.
 * @number: As the hardware counts.
 * @aimed: Whether @aim is what its registers hold. No window is aimed on a hung chip.
 * @aim: Where it points.
 * @xy: The core that it shows, while a queue holds it.
 */
struct ftt_window {
	struct list_head link;
	void __iomem *io;
	u32 number;
	bool aimed;
	struct ftt_tlb aim;
	u32 xy;
};

/**
 * struct ftt_hw - One chip.
 * @pdev: Its PCI function.
 * @bar0: The windows and their registers.
 * @config: Its config space before it was a bus master, for after a reset.
 * @payload: The PCIe controller's largest payload as probe found it, or negative if unknown.
 * @resetting: A reset has begun, and @config has not been restored since.
 * @vanished: It has been unplugged, so nothing is worth waiting for.
 * @reset_work: Queued when a chip in service hangs. The layer above resets it there.
 * @grid: Its cores and banks; fixed once probed.
 * @board_id: Its serial number, which includes the board's type.
 * @bundle: The version of the board's own firmware.
 * @firmware: The file that cores boot from.
 * @elf: The same, parsed.
 * @window_lock: Protects the five fields below, and spans each access through a spare window.
 * @state: Whether the NoC may be touched.
 * @pristine: No core has run, and nothing has hung, since the chip's last reset.
 * @running: For each row, a bit for each core that is booting or out of reset.
 * @spare_windows: Those that nobody holds.
 * @windows: Every window that the driver uses.
 * @arc_lock: Protects the ARC's message queue and the five fields below.
 * @arc_queue: The queue's address.
 * @arc_entries: Its length.
 * @arc_silent: The latest message got no answer.
 * @watchdog_ms: How long after the ARC's death the board resets the chip; zero for never.
 * @clock_users: How many groups want the fast clock.
 * @tags: The address of each telemetry value, or zero.
 * @dma: The host memory that it can reach.
 */
struct ftt_hw {
	struct pci_dev *pdev;
	void __iomem *bar0;
	struct pci_saved_state *config;
	int payload;
	bool resetting;
	bool vanished;
	struct work_struct *reset_work;

	struct ftt_grid grid;
	u64 board_id;
	u32 bundle;
	const struct firmware *firmware;
	struct ftt_elf elf;

	struct mutex window_lock;
	enum ftt_hw_state state;
	bool pristine;
	u16 running[FTT_GRID_ROWS];
	struct list_head spare_windows;
	struct ftt_window windows[FTT_WINDOWS];

	struct mutex arc_lock;
	u32 arc_queue;
	u32 arc_entries;
	bool arc_silent;
	u32 watchdog_ms;
	u32 clock_users;
	u32 tags[FTT_TELEMETRY_TAGS];

	struct ftt_dma_set dma;
};

static inline struct device *ftt_hw_dev(const struct ftt_hw *hw)
{
	return &hw->pdev->dev;
}

static inline enum ftt_hw_state ftt_hw_state(const struct ftt_hw *hw)
{
	return READ_ONCE(hw->state);
}

#endif
