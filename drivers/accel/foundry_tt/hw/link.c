// SPDX-License-Identifier: GPL-2.0-only
/*
 * Resets the chip through config space, which works even when its NoC is hung.
 *
 * A timer in the PCIe controller interrupts the ARC, which asks the board's controller for the
 * reset. If the ARC is dead, the controller's watchdog does the same unasked. If that fails
 * too, the bus is reset and the timer tried again. A bus reset alone leaves the cores as they
 * were. Each of these drops the link, which the port above must not take for a fault.
 */
#include <linux/delay.h>

#include "hw/link.h"
#include "hw/noc.h"

#define RESET_TIMER_CONTROL	0x930
#define RESET_TIMER_TARGET	0x934
#define RESET_TIMER_FIRE	0x11

/* The size of the card's reads of host memory: the vendor's choice, and PCIe's default. */
#define READ_REQUEST_BYTES	4096
#define CAUTIOUS_REQUEST_BYTES	512

/**
 * struct ftt_port - The port above a card whose link is about to drop.
 * @bridge: The port, or NULL if there is none, as in some virtual machines.
 * @aer: The offset of its error registers, or zero if there is no mask to put back.
 * @hotplug_ignored: Whether someone else had already turned its hot-plug events off.
 */
struct ftt_port {
	struct pci_dev *bridge;
	u16 aer;
	bool hotplug_ignored;
};

/* Saves the config space without bus mastering: until they are held, cores may run anything. */
int ftt_link_save(struct ftt_hw *hw)
{
	pci_clear_master(hw->pdev);
	pci_save_state(hw->pdev);
	hw->config = pci_store_saved_state(hw->pdev);
	return hw->config ? 0 : -ENOMEM;
}

void ftt_link_restore(struct ftt_hw *hw)
{
	pci_load_saved_state(hw->pdev, hw->config);
	pci_restore_state(hw->pdev);
	WRITE_ONCE(hw->resetting, false);
}

void ftt_link_release(struct ftt_hw *hw)
{
	/* A chip that came back from its reset too late has no BARs for the next driver. */
	if (hw->resetting && pci_device_is_present(hw->pdev))
		ftt_link_restore(hw);
	kfree(hw->config);
}

/* Sets the size of read requests, and retrains a link that has come up at its slowest. */
void ftt_link_tune(struct ftt_hw *hw)
{
	struct pci_dev *pdev = hw->pdev, *bridge = pci_upstream_bridge(pdev);
	u16 status;

	/* A platform that refuses the larger size keeps its own, which is only slower. */
	pcie_set_readrq(pdev, ftt_cautious ? min(pcie_get_readrq(pdev), CAUTIOUS_REQUEST_BYTES) :
					     READ_REQUEST_BYTES);
	if (bridge && !pcie_capability_read_word(pdev, PCI_EXP_LNKSTA, &status) &&
	    (status & PCI_EXP_LNKSTA_CLS) == PCI_EXP_LNKSTA_CLS_2_5GB)
		pcie_capability_set_word(bridge, PCI_EXP_LNKCTL, PCI_EXP_LNKCTL_RL);
}

/**
 * ftt_link_check_presence() - End every wait for a chip that has been unplugged.
 * @hw: The chip. In its reset it looks absent too, but must get its config space back.
 */
void ftt_link_check_presence(struct ftt_hw *hw)
{
	if (pci_dev_is_disconnected(hw->pdev) ||
	    (!pci_device_is_present(hw->pdev) && !READ_ONCE(hw->resetting)))
		WRITE_ONCE(hw->vanished, true);
}

/* Otherwise a hot-plug slot would remove the card, and Surprise Down would reset it again. */
static struct ftt_port ftt_port_mute(struct pci_dev *pdev)
{
	struct ftt_port port = { .bridge = pci_upstream_bridge(pdev) };
	u32 mask;
	u16 aer;

	if (!port.bridge)
		return port;
	port.hotplug_ignored = port.bridge->ignore_hotplug;
	pci_ignore_hotplug(pdev);
	aer = pci_find_ext_capability(port.bridge, PCI_EXT_CAP_ID_ERR);
	if (aer && !pci_read_config_dword(port.bridge, aer + PCI_ERR_UNCOR_MASK, &mask) &&
	    !(mask & PCI_ERR_UNC_SURPDN)) {
		pci_write_config_dword(port.bridge, aer + PCI_ERR_UNCOR_MASK,
				       mask | PCI_ERR_UNC_SURPDN);
		port.aer = aer;
	}
	return port;
}

static void ftt_port_unmute(struct pci_dev *pdev, const struct ftt_port *port)
{
	u32 mask;

	if (port->aer) {
		pci_write_config_dword(port->bridge, port->aer + PCI_ERR_UNCOR_STATUS,
				       PCI_ERR_UNC_SURPDN);
		pci_read_config_dword(port->bridge, port->aer + PCI_ERR_UNCOR_MASK, &mask);
		pci_write_config_dword(port->bridge, port->aer + PCI_ERR_UNCOR_MASK,
				       mask & ~PCI_ERR_UNC_SURPDN);
	}
	/* pci_ignore_hotplug() has no inverse. */
	if (port->bridge && !port->hotplug_ignored) {
		pdev->ignore_hotplug = 0;
		port->bridge->ignore_hotplug = 0;
	}
}

/* Until the link is up, config space reads as all ones. */
static bool ftt_link_is_up(struct pci_dev *pdev)
{
	u16 vendor;

	pci_read_config_word(pdev, PCI_VENDOR_ID, &vendor);
	return vendor == pdev->vendor;
}

static bool ftt_link_is_marked(struct pci_dev *pdev)
{
	u16 command;

	pci_read_config_word(pdev, PCI_COMMAND, &command);
	return command & PCI_COMMAND_PARITY;
}

/* The reset clears a marker in the command register, which tells it from one that was ignored. */
static int ftt_link_fire_timer(struct ftt_hw *hw, u32 timeout_ms)
{
	struct pci_dev *pdev = hw->pdev;
	u16 command;

	WRITE_ONCE(hw->resetting, true);
	pci_read_config_word(pdev, PCI_COMMAND, &command);
	pci_write_config_word(pdev, PCI_COMMAND, command | PCI_COMMAND_PARITY);
	pci_write_config_dword(pdev, RESET_TIMER_TARGET, 1);
	pci_write_config_dword(pdev, RESET_TIMER_CONTROL, RESET_TIMER_FIRE);
	return ftt_hw_wait(hw, ftt_link_is_up(pdev) && !ftt_link_is_marked(pdev), timeout_ms);
}

/* Only a PCIe port is sure to have nothing but the card on its bus. */
static bool ftt_link_can_reset_bus(struct pci_dev *pdev, struct pci_dev *bridge)
{
	return bridge && !pdev->multifunction && !(pdev->dev_flags & PCI_DEV_FLAGS_NO_BUS_RESET) &&
	       (pci_pcie_type(bridge) == PCI_EXP_TYPE_ROOT_PORT ||
		pci_pcie_type(bridge) == PCI_EXP_TYPE_DOWNSTREAM);
}

/*
 * pci_reset_bus() would need the device's lock, which probe and the error handlers hold, and
 * would call this driver back. For the same reason the bridge's lock is only tried: its holder
 * may be the PCI core, waiting for this very reset.
 */
static int ftt_link_reset_bus(struct ftt_hw *hw, struct pci_dev *bridge)
{
	bool locked = pci_cfg_access_trylock(bridge);

	dev_warn(ftt_hw_dev(hw), "the chip has not come back; resetting its bus and trying again\n");
	WRITE_ONCE(hw->resetting, true);
	pci_bridge_secondary_bus_reset(bridge);
	if (locked)
		pci_cfg_access_unlock(bridge);
	return ftt_hw_wait(hw, ftt_link_is_up(hw->pdev), ftt_hw_timeout_ms);
}

/**
 * ftt_link_reset_chip() - Reset the chip, and wait until its NoC may be touched.
 * @hw: The chip, which is offline.
 * @may_reset_bus: False if the PCI core has just done that.
 * @why: The reason for a failure.
 *
 * Return: Zero, -ETIMEDOUT, or -ENODEV if the card is unplugged.
 */
int ftt_link_reset_chip(struct ftt_hw *hw, bool may_reset_bus, struct ftt_reason *why)
{
	struct pci_dev *pdev = hw->pdev;
	struct ftt_port port;
	bool answered;
	int err;

	/* The watchdog may be in the middle of a reset of its own. */
	err = ftt_hw_wait(hw, ftt_link_is_up(pdev), ftt_hw_timeout_ms);
	answered = !err;
	port = ftt_port_mute(pdev);
	if (answered)
		err = ftt_link_fire_timer(hw, hw->watchdog_ms + ftt_hw_timeout_ms);
	if (err == -ETIMEDOUT && may_reset_bus && ftt_link_can_reset_bus(pdev, port.bridge))
		err = ftt_link_reset_bus(hw, port.bridge) ?:
		      ftt_link_fire_timer(hw, ftt_hw_timeout_ms);
	if (!err) {
		/* The link comes up before the firmware has set up the NoC. */
		msleep(ftt_settle_ms);
		ftt_link_restore(hw);
	}
	ftt_port_unmute(pdev, &port);
	if (err)
		return ftt_refuse(why, err, "%s",
				  answered ? "the chip did not come back from its reset" :
					     "the card does not answer on PCI");
	return 0;
}
