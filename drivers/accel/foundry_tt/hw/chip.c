// SPDX-License-Identifier: GPL-2.0-only
/* Brings the chip up and down, sets its clock and resets it. */
#include <linux/bitfield.h>
#include <linux/dma-mapping.h>
#include <linux/sizes.h>

#include "hw/arc.h"
#include "hw/boot.h"
#include "hw/chip.h"
#include "hw/dma.h"
#include "hw/noc.h"

/* The top six bits of a NoC address choose the path to the host; zero is a bus address. */
#define DMA_BITS		58
#define DBI_DEVICE_CONTROL	((62ULL << DMA_BITS) + 0x78)
#define BAR0_BYTES		SZ_512M

/* In config space: a timer that resets the chip when it fires. */
#define RESET_TIMER_CONTROL	0x930
#define RESET_TIMER_TARGET	0x934
#define RESET_TIMER_FIRE	0x11

#define BOARD_TYPE		GENMASK_ULL(51, 36)
#define WATCHDOG_MS		10000

const char *ftt_chip_board(const struct ftt_hw *hw)
{
	switch (FIELD_GET(BOARD_TYPE, hw->board_id)) {
	case 0x40:
		return "p150a";
	case 0x41:
		return "p150b";
	case 0x43:
		return "p100a";
	default:
		return "unknown";
	}
}

static struct ftt_tag read_tag(struct ftt_hw *hw, u32 number)
{
	struct ftt_tag tag = {};

	tag.present = !ftt_arc_read_tag(hw, number, &tag.value);
	return tag;
}

static int read_grid(struct ftt_hw *hw, struct ftt_reason *why)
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

static int power_up(struct ftt_hw *hw, struct ftt_reason *why)
{
	int err;

	guard(mutex)(&hw->arc_lock);
	err = ftt_arc_send(hw, FTT_ARC_ACTIVE, 0, why);
	if (err)
		return err;
	/* Firmware from before these two messages has no watchdog and gates no clock. */
	err = ftt_arc_send(hw, FTT_ARC_WATCHDOG, WATCHDOG_MS, why);
	if (!err || err == -EOPNOTSUPP)
		err = ftt_arc_send(hw, FTT_ARC_POWER_UP, 0, why);
	if (err && err != -EOPNOTSUPP)
		return err;
	return ftt_arc_send(hw, hw->busy ? FTT_ARC_CLOCK_BUSY : FTT_ARC_CLOCK_IDLE, 0, why);
}

/* The first start saves the PCIe controller's payload size, which a reset forgets. */
static int keep_payload(struct ftt_hw *hw)
{
	if (!hw->payload)
		return ftt_noc_read(hw, FTT_NOC_PCIE, DBI_DEVICE_CONTROL, &hw->payload, 1);
	return ftt_noc_write(hw, FTT_NOC_PCIE, DBI_DEVICE_CONTROL, &hw->payload, 1,
			     DBI_DEVICE_CONTROL);
}

static int hold_all(struct ftt_hw *hw)
{
	return ftt_cores_hold(hw, &(struct ftt_rect){ 0, 0, hw->grid.width, hw->grid.height });
}

/**
 * ftt_chip_start() - Bring the chip into service, with every core in reset.
 * @hw: The chip.
 * @why: The reason for a failure, after which it is offline.
 *
 * Return: Zero or a negative errno.
 */
int ftt_chip_start(struct ftt_hw *hw, struct ftt_reason *why)
{
	int err;

	ftt_noc_set_online(hw, true);
	/* Touching a core whose clock is gated hangs the NoC, so power comes first. */
	err = ftt_arc_start(hw, why) ?: read_grid(hw, why) ?: power_up(hw, why);
	if (!err && (keep_payload(hw) || hold_all(hw)))
		err = ftt_refuse(why, -EIO, "the cores do not answer");
	if (err)
		ftt_noc_set_online(hw, false);
	else
		pci_set_master(hw->pdev);
	return err;
}

static bool try_to_hold_all(struct ftt_hw *hw)
{
	return !pci_channel_offline(hw->pdev) && ftt_arc_alive(hw) && !hold_all(hw);
}

static void disconnect(struct ftt_hw *hw)
{
	ftt_noc_set_online(hw, false);
	pci_clear_master(hw->pdev);
}

/**
 * ftt_chip_cut_off() - End all traffic between host and chip, whatever state it is in.
 * @hw: The chip.
 */
void ftt_chip_cut_off(struct ftt_hw *hw)
{
	/* A core that ran on would read its commands as all ones, and could wedge the NoC. */
	try_to_hold_all(hw);
	disconnect(hw);
}

/**
 * ftt_chip_stop() - Take the chip out of service, tidily if it still answers.
 * @hw: The chip.
 */
void ftt_chip_stop(struct ftt_hw *hw)
{
	struct ftt_reason why;

	if (try_to_hold_all(hw)) {
		guard(mutex)(&hw->arc_lock);
		if (ftt_arc_send(hw, FTT_ARC_QUIESCENT, 0, &why))
			dev_warn(ftt_hw_dev(hw), "%s\n", why.text);
	}
	disconnect(hw);
}

/**
 * ftt_chip_check_presence() - End every wait for a chip that has been unplugged.
 * @hw: The chip. In its reset it looks absent too, but must get its config space back.
 */
void ftt_chip_check_presence(struct ftt_hw *hw)
{
	if (pci_dev_is_disconnected(hw->pdev) ||
	    (!pci_device_is_present(hw->pdev) && !READ_ONCE(hw->resetting)))
		WRITE_ONCE(hw->vanished, true);
}

static void restore_config(struct ftt_hw *hw)
{
	pci_load_saved_state(hw->pdev, hw->config);
	pci_restore_state(hw->pdev);
	WRITE_ONCE(hw->resetting, false);
}

static void release(void *data)
{
	struct ftt_hw *hw = data;

	/* A chip that came back from its reset too late has no BARs for the next driver. */
	if (hw->resetting && pci_device_is_present(hw->pdev))
		restore_config(hw);
	ftt_dma_close(hw);
	release_firmware(hw->firmware);
	kfree(hw->config);
}

/**
 * ftt_chip_probe() - Claim a chip and read its firmware, without touching its NoC.
 * @hw: Zeroed by the caller; it outlives the binding.
 * @pdev: The chip. What is claimed is released when the driver leaves it.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_chip_probe(struct ftt_hw *hw, struct pci_dev *pdev, struct ftt_reason *why)
{
	int err;

	hw->pdev = pdev;
	mutex_init(&hw->window_lock);
	mutex_init(&hw->arc_lock);
	mutex_init(&hw->dma_lock);
	INIT_LIST_HEAD(&hw->dma);

	if (pci_resource_len(pdev, 0) < BAR0_BYTES)
		return ftt_refuse(why, -ENXIO, "BAR0 is unassigned or smaller than 512 MiB");
	err = pcim_enable_device(pdev) ?:
	      dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(DMA_BITS)) ?:
	      devm_add_action_or_reset(&pdev->dev, release, hw);
	if (err)
		return ftt_refuse(why, err, "cannot enable the device");
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);
	hw->bar0 = pcim_iomap_region(pdev, 0, KBUILD_MODNAME);
	if (IS_ERR(hw->bar0))
		return ftt_refuse(why, PTR_ERR(hw->bar0), "cannot map BAR0");
	ftt_noc_init(hw);

	/* Cores may be running anything until they are held; so too after a restore. */
	pci_clear_master(pdev);
	pci_save_state(pdev);
	hw->config = pci_store_saved_state(pdev);
	if (!hw->config)
		return ftt_refuse(why, -ENOMEM, "cannot save the config space");
	return ftt_firmware_load(hw, why);
}

/* The reset clears the marker; until the link is back, config space reads as all ones. */
static bool is_back(struct pci_dev *pdev)
{
	u16 vendor, command;

	pci_read_config_word(pdev, PCI_VENDOR_ID, &vendor);
	pci_read_config_word(pdev, PCI_COMMAND, &command);
	return vendor == pdev->vendor && !(command & PCI_COMMAND_PARITY);
}

/* The link can come back at its slowest. */
static void retrain(struct pci_dev *pdev)
{
	struct pci_dev *bridge = pci_upstream_bridge(pdev);
	u16 status;

	if (bridge && !pcie_capability_read_word(pdev, PCI_EXP_LNKSTA, &status) &&
	    (status & PCI_EXP_LNKSTA_CLS) == PCI_EXP_LNKSTA_CLS_2_5GB)
		pcie_capability_set_word(bridge, PCI_EXP_LNKCTL, PCI_EXP_LNKCTL_RL);
}

/**
 * ftt_chip_reset() - Reset the whole chip and start it again. Its memory is lost.
 * @hw: The chip, which has been cut off.
 * @why: The reason for a failure, after which it is offline.
 *
 * Return: Zero or a negative errno.
 */
int ftt_chip_reset(struct ftt_hw *hw, struct ftt_reason *why)
{
	struct pci_dev *pdev = hw->pdev;
	u16 command;
	int err;

	pci_read_config_word(pdev, PCI_COMMAND, &command);
	if (PCI_POSSIBLE_ERROR(command))
		return ftt_refuse(why, -EIO, "the card does not answer on PCI");
	WRITE_ONCE(hw->resetting, true);
	pci_write_config_word(pdev, PCI_COMMAND, command | PCI_COMMAND_PARITY);
	pci_write_config_dword(pdev, RESET_TIMER_TARGET, 1);
	pci_write_config_dword(pdev, RESET_TIMER_CONTROL, RESET_TIMER_FIRE);
	err = ftt_hw_wait(hw, is_back(pdev), ftt_hw_timeout_ms);
	if (err)
		return ftt_refuse(why, err, "the chip did not come back from its reset");

	restore_config(hw);
	err = ftt_chip_start(hw, why);
	if (!err)
		retrain(pdev);
	return err;
}

/**
 * ftt_chip_get() - Ask for the fast clock, until ftt_chip_put().
 * @hw: The chip.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_chip_get(struct ftt_hw *hw, struct ftt_reason *why)
{
	int err;

	guard(mutex)(&hw->arc_lock);
	err = hw->busy ? 0 : ftt_arc_send(hw, FTT_ARC_CLOCK_BUSY, 0, why);
	if (!err)
		hw->busy++;
	return err;
}

void ftt_chip_put(struct ftt_hw *hw)
{
	struct ftt_reason why;

	guard(mutex)(&hw->arc_lock);
	if (!--hw->busy && ftt_arc_alive(hw) && ftt_arc_send(hw, FTT_ARC_CLOCK_IDLE, 0, &why))
		dev_warn_ratelimited(ftt_hw_dev(hw), "%s\n", why.text);
}
