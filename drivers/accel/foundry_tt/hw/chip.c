// SPDX-License-Identifier: GPL-2.0-only
/* Brings the chip into service and out of it, in the order that its firmware needs. */
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/dma-mapping.h>
#include <linux/sizes.h>

#include "hw/arc.h"
#include "hw/boot.h"
#include "hw/chip.h"
#include "hw/clock.h"
#include "hw/dma.h"
#include "hw/link.h"
#include "hw/noc.h"

/* The top six bits of a NoC address choose the path to the host; zero is a bus address. */
#define DMA_BITS		58
#define BAR0_BYTES		SZ_512M
#define BOARD_TYPE		GENMASK_ULL(51, 36)

const char *ftt_chip_board(const struct ftt_hw *hw)
{
	static const struct {
		u16 type;
		const char *name;
	} boards[] = {
		{ 0x36, "p100" }, { 0x40, "p150a" }, { 0x41, "p150b" }, { 0x42, "p150c" },
		{ 0x43, "p100a" }, { 0x44, "p300b" }, { 0x45, "p300a" }, { 0x46, "p300c" },
		{ 0x47, "galaxy" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(boards); i++)
		if (boards[i].type == FIELD_GET(BOARD_TYPE, hw->board_id))
			return boards[i].name;
	return "unknown";
}

static struct ftt_tag read_tag(struct ftt_hw *hw, u32 number)
{
	struct ftt_tag tag = {};

	tag.present = !ftt_arc_read_tag(hw, number, &tag.value);
	return tag;
}

static int ftt_chip_read_grid(struct ftt_hw *hw, struct ftt_reason *why)
{
	struct ftt_grid_tags tags = {
		.gddr_status = read_tag(hw, FTT_TAG_GDDR_STATUS),
		.columns = read_tag(hw, FTT_TAG_COLUMNS),
		.gddr = read_tag(hw, FTT_TAG_GDDR),
		.translation = read_tag(hw, FTT_TAG_TRANSLATION),
		.gddr_ports = read_tag(hw, FTT_TAG_GDDR_PORTS),
	};
	struct ftt_grid grid = {};
	int err;

	if (!tags.translation.present)
		tags.translation = (struct ftt_tag){ true, ftt_noc_translates(hw) };
	err = ftt_grid_init(&grid, &ftt_blackhole, &tags, why);
	if (err)
		return err;
	if (!hw->grid.width) {
		hw->grid = grid;
		hw->board_id = (u64)read_tag(hw, FTT_TAG_BOARD_HIGH).value << 32 |
			       read_tag(hw, FTT_TAG_BOARD_LOW).value;
	}
	if (grid.width != hw->grid.width || grid.banks.count != hw->grid.banks.count ||
	    memcmp(grid.bank_tile, hw->grid.bank_tile, sizeof(grid.bank_tile)))
		return ftt_refuse(why, -EIO, "the card's cores or banks have changed; bind it again");
	hw->bundle = read_tag(hw, FTT_TAG_BUNDLE).value;
	return 0;
}

static int ftt_chip_power_up(struct ftt_hw *hw, struct ftt_reason *why)
{
	u32 timeout_ms = ftt_hw_timeout_ms, watchdog_ms = ftt_watchdog_ms;
	int err;

	guard(mutex)(&hw->arc_lock);
	err = ftt_arc_send(hw, FTT_ARC_ACTIVE, 0, timeout_ms, why);
	if (err)
		return err;
	/* Firmware before 18.10 has no watchdog, and before 18.12 gates no clock. */
	err = ftt_arc_send(hw, FTT_ARC_WATCHDOG, watchdog_ms, timeout_ms, why);
	hw->watchdog_ms = err == -EOPNOTSUPP ? 0 : watchdog_ms;
	if (!err || err == -EOPNOTSUPP)
		err = ftt_arc_send(hw, FTT_ARC_POWER_UP, 0, timeout_ms, why);
	if (err && err != -EOPNOTSUPP)
		return err;
	return ftt_clock_set_locked(hw, timeout_ms, why);
}

/*
 * A reset forgets the largest payload that host and card agreed on. Restoring config space is
 * not enough in a virtual machine, where that field is emulated, so it goes through the NoC.
 */
static void ftt_chip_save_payload(struct ftt_hw *hw)
{
	u32 control;

	hw->payload = -1;
	ftt_noc_set_state(hw, FTT_HW_STARTING);
	/* Without translation the firmware is still setting up the NoC. */
	if (ftt_noc_translates(hw) &&
	    !ftt_noc_read(hw, FTT_NOC_PCIE, FTT_DBI_DEVICE_CONTROL, &control, 1))
		hw->payload = control & PCI_EXP_DEVCTL_PAYLOAD;
	ftt_noc_set_state(hw, FTT_HW_OFFLINE);
}

static int ftt_chip_restore_payload(struct ftt_hw *hw)
{
	u32 control;

	if (hw->payload < 0)
		return 0;
	if (ftt_noc_read(hw, FTT_NOC_PCIE, FTT_DBI_DEVICE_CONTROL, &control, 1))
		return -EIO;
	control = (control & ~PCI_EXP_DEVCTL_PAYLOAD) | hw->payload;
	return ftt_noc_write(hw, FTT_NOC_PCIE, FTT_DBI_DEVICE_CONTROL, &control, 1,
			     FTT_DBI_DEVICE_CONTROL);
}

static int ftt_chip_hold_cores(struct ftt_hw *hw)
{
	return ftt_cores_hold(hw, &(struct ftt_rect){ 0, 0, hw->grid.width, hw->grid.height });
}

/* Leaves the chip in service with every core in reset, or else failed. */
static int ftt_chip_bring_up(struct ftt_hw *hw, struct ftt_reason *why)
{
	int err;

	ftt_noc_set_state(hw, FTT_HW_STARTING);
	/* Touching a core whose clock is gated hangs the NoC, so power comes first. */
	err = ftt_arc_start(hw, why) ?: ftt_chip_read_grid(hw, why) ?: ftt_chip_power_up(hw, why) ?:
	      ftt_chip_restore_payload(hw) ?: ftt_chip_hold_cores(hw);
	/* After a hang, whichever step met it has only seen all ones. */
	if (ftt_hw_state(hw) == FTT_HW_HUNG)
		err = ftt_refuse(why, -EIO, "the chip's NoC does not answer");
	if (!err)
		ftt_link_tune(hw);
	ftt_noc_set_state(hw, err ? FTT_HW_FAILED : FTT_HW_ONLINE);
	return err;
}

/* The chip's link may only just have come up. */
static int ftt_chip_start_as_found(struct ftt_hw *hw, struct ftt_reason *why)
{
	msleep(ftt_settle_ms);
	return ftt_chip_bring_up(hw, why);
}

/**
 * ftt_chip_reset() - Reset the whole chip and bring it into service. Its memory is lost.
 * @hw: The chip, which has been cut off.
 * @may_reset_bus: False if the PCI core has just done that.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_chip_reset(struct ftt_hw *hw, bool may_reset_bus, struct ftt_reason *why)
{
	int err = ftt_link_reset_chip(hw, may_reset_bus, why);

	if (err) {
		ftt_chip_abandon(hw);
		return err;
	}
	scoped_guard(mutex, &hw->window_lock)
		hw->pristine = true;
	return ftt_chip_bring_up(hw, why);
}

/**
 * ftt_chip_reconnect() - After a PCI error, bring back a chip that needs no reset.
 * @hw: The chip, which has been cut off.
 *
 * A platform may report the link's drop in a chip reset as an error, in spite of the mask.
 * Answering that with another chip reset would never end.
 *
 * Return: Whether nothing had run since the last reset, and the chip is in service again.
 */
bool ftt_chip_reconnect(struct ftt_hw *hw)
{
	struct ftt_reason why;

	if (!hw->pristine)
		return false;
	ftt_link_restore(hw);
	return !ftt_chip_start_as_found(hw, &why);
}

/**
 * ftt_chip_start() - Bring into service a chip that the driver has not been watching.
 * @hw: The chip, which is offline. Its memory is lost.
 * @why: The reason for a failure.
 *
 * Before probe, or during hibernation, other software may have left cores running, the
 * coprocessors configured, DRAM tiles pointing at other memory, or the NoC hung. Only a reset
 * is known to undo all of that.
 *
 * Return: Zero or a negative errno.
 */
int ftt_chip_start(struct ftt_hw *hw, struct ftt_reason *why)
{
	return ftt_reset_at_probe ? ftt_chip_reset(hw, true, why) : ftt_chip_start_as_found(hw, why);
}

/* The first start, which also learns what later ones must restore. */
int ftt_chip_take_over(struct ftt_hw *hw, struct ftt_reason *why)
{
	ftt_chip_save_payload(hw);
	return ftt_chip_start(hw, why);
}

static bool ftt_chip_try_to_hold_cores(struct ftt_hw *hw)
{
	return !pci_channel_offline(hw->pdev) && !ftt_chip_hold_cores(hw);
}

/**
 * ftt_chip_cut_off() - End all traffic between host and chip, whatever state it is in.
 * @hw: The chip.
 */
void ftt_chip_cut_off(struct ftt_hw *hw)
{
	/* A core that ran on would read its commands as all ones, and could wedge the NoC. */
	ftt_chip_try_to_hold_cores(hw);
	ftt_noc_set_state(hw, FTT_HW_OFFLINE);
}

/* Records that no reset is coming for a chip that has been cut off. */
void ftt_chip_abandon(struct ftt_hw *hw)
{
	ftt_noc_set_state(hw, FTT_HW_FAILED);
}

/**
 * ftt_chip_stop() - Take the chip out of service, at its idle clock if it still answers.
 * @hw: The chip.
 */
void ftt_chip_stop(struct ftt_hw *hw)
{
	struct ftt_reason why;

	if (ftt_chip_try_to_hold_cores(hw)) {
		guard(mutex)(&hw->arc_lock);
		if (!ftt_arc_send(hw, FTT_ARC_CLOCK_IDLE, 0, ftt_hw_timeout_ms, &why))
			ftt_arc_send(hw, FTT_ARC_QUIESCENT, 0, ftt_hw_timeout_ms, &why);
	}
	if (ftt_hw_state(hw) != FTT_HW_FAILED)
		ftt_noc_set_state(hw, FTT_HW_OFFLINE);
}

static void ftt_chip_release(void *data)
{
	struct ftt_hw *hw = data;

	ftt_link_release(hw);
	ftt_dma_close(hw);
	release_firmware(hw->firmware);
}

/**
 * ftt_chip_probe() - Claim a chip and read its firmware, without touching its NoC.
 * @hw: Zeroed by the caller; it outlives the binding.
 * @pdev: The chip. What is claimed is released when the driver leaves it.
 * @reset_work: What to queue when the chip hangs.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_chip_probe(struct ftt_hw *hw, struct pci_dev *pdev, struct work_struct *reset_work,
		   struct ftt_reason *why)
{
	int err;

	hw->pdev = pdev;
	hw->reset_work = reset_work;
	/* The last driver may have left the watchdog running. */
	hw->watchdog_ms = ftt_watchdog_ms;
	mutex_init(&hw->window_lock);
	mutex_init(&hw->arc_lock);
	ftt_dma_init(hw);

	if (pci_resource_len(pdev, 0) < BAR0_BYTES)
		return ftt_refuse(why, -ENXIO, "BAR0 is unassigned or smaller than 512 MiB");
	err = pcim_enable_device(pdev) ?:
	      dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(DMA_BITS)) ?:
	      devm_add_action_or_reset(&pdev->dev, ftt_chip_release, hw);
	if (err)
		return ftt_refuse(why, err, "cannot enable the device");
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);
	hw->bar0 = pcim_iomap_region(pdev, 0, KBUILD_MODNAME);
	if (IS_ERR(hw->bar0))
		return ftt_refuse(why, PTR_ERR(hw->bar0), "cannot map BAR0");
	ftt_noc_init(hw);

	if (ftt_link_save(hw))
		return ftt_refuse(why, -ENOMEM, "cannot save the config space");
	return ftt_firmware_load(hw, why);
}
