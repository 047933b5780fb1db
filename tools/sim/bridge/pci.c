// SPDX-License-Identifier: GPL-2.0-only
/* The card as a guest sees it: config space, BARs and the chip reset. */

#include <err.h>
#include <string.h>

#include "../channel.h"
#include "bridge.h"

#define CAP_PM			0x40
#define CAP_EXPRESS		0x70
#define PM_VERSION		3
#define EXPRESS_VERSION		2
#define LINK			(PCI_EXP_LNKSTA_CLS_32_0GB | 16 << PCI_EXP_LNKSTA_NLW_SHIFT)
#define VSEC_VERSION		(1 << 16)
#define VSEC_LENGTH_SHIFT	20

/* The PCIe controller's interface timer, whose expiry makes the ARC reset the chip. */
#define TIMER_CONTROL		0x930
#define TIMER_TARGET		0x934
#define TIMER_START		0x11

/* In BAR0, where the windows end and their registers begin. */
#define WINDOWS_END		0x1fc00000

static uint8_t config[PCI_CFG_SPACE_EXP_SIZE], writable[PCI_CFG_SPACE_EXP_SIZE];
static bool command_pending;

static void define(unsigned int offset, size_t size, uint64_t value, uint64_t write_mask)
{
	memcpy(config + offset, &value, size);
	memcpy(writable + offset, &write_mask, size);
}

void pci_power_on(void)
{
	const uint64_t bar_type = PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH;

	define(PCI_VENDOR_ID, 4, library_config(PCI_VENDOR_ID), 0);
	define(PCI_COMMAND, 2, 0, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_PARITY |
	       PCI_COMMAND_SERR | PCI_COMMAND_INTX_DISABLE);
	define(PCI_STATUS, 2, PCI_STATUS_CAP_LIST, 0);
	define(PCI_CLASS_REVISION, 4, library_config(PCI_CLASS_REVISION), 0);
	define(PCI_CACHE_LINE_SIZE, 1, 0, UINT8_MAX);
	for (unsigned int bar = 0; bar < PCI_STD_NUM_BARS; bar++)
		if (card.bar_bytes[bar])
			define(PCI_BASE_ADDRESS_0 + 4 * bar, 8, bar_type, -card.bar_bytes[bar]);
	define(PCI_SUBSYSTEM_VENDOR_ID, 4, library_config(PCI_SUBSYSTEM_VENDOR_ID), 0);
	define(PCI_CAPABILITY_LIST, 1, CAP_PM, 0);
	define(PCI_INTERRUPT_LINE, 1, 0, UINT8_MAX);

	define(CAP_PM, 2, PCI_CAP_ID_PM | CAP_EXPRESS << 8, 0);
	define(CAP_PM + PCI_PM_PMC, 2, PM_VERSION, 0);
	define(CAP_PM + PCI_PM_CTRL, 2, PCI_PM_CTRL_NO_SOFT_RESET, PCI_PM_CTRL_STATE_MASK);

	define(CAP_EXPRESS, 2, PCI_CAP_ID_EXP, 0);
	define(CAP_EXPRESS + PCI_EXP_FLAGS, 2, EXPRESS_VERSION, 0);
	define(CAP_EXPRESS + PCI_EXP_DEVCAP, 4, PCI_EXP_DEVCAP_RBER, 0);
	define(CAP_EXPRESS + PCI_EXP_DEVCTL, 2, PCI_EXP_DEVCTL_READRQ_512B,
	       ~PCI_EXP_DEVCTL_BCR_FLR);
	define(CAP_EXPRESS + PCI_EXP_LNKCAP, 4, LINK, 0);
	define(CAP_EXPRESS + PCI_EXP_LNKCTL, 2, 0, UINT16_MAX);
	define(CAP_EXPRESS + PCI_EXP_LNKSTA, 2, LINK, 0);

	define(CHANNEL_START, 4, PCI_EXT_CAP_ID_VNDR | VSEC_VERSION, 0);
	define(CHANNEL_START + PCI_VNDR_HEADER, 4,
	       (CHANNEL_END - CHANNEL_START) << VSEC_LENGTH_SHIFT, 0);
	define(CHANNEL_ID, 4, CHANNEL_ID_OF(card.index), 0);
	memset(writable + CHANNEL_TEXT, ALL_ONES, CHANNEL_TEXT_BYTES - 1);

	define(TIMER_CONTROL, 8, 0, UINT64_MAX);
}

static bool link_up(void)
{
	return !card.unplugged && now_ns() >= card.reset_at + card.link_down_ms * NS_PER_MS;
}

static bool enabled(uint8_t command_bit)
{
	return !card.unplugged && config[PCI_COMMAND] & command_bit &&
	       !(config[CAP_PM + PCI_PM_CTRL] & PCI_PM_CTRL_STATE_MASK);
}

bool pci_is_master(void)
{
	return enabled(PCI_COMMAND_MASTER);
}

/* The port above records a Surprise Down error. Only QEMU has such a port. */
bool pci_report_link_down(void)
{
	return tell_qemu("pcie_aer_inject_error", "port", "SDN");
}

static void reset_chip(void)
{
	card.watchdog_at = NEVER;
	if (card.reset_fails || card.reset_needs_bus)
		return;
	library_reset();
	pci_power_on();
	card.resets++;
	card.loses_writes = false;
	card.reset_at = now_ns();
	card.link_down_ms = RESET_MS + card.reset_extra_ms;
	if (card.surprise_down)
		pci_report_link_down();
}

/* The chip behind the PCIe controller goes on as it was. */
void pci_bus_reset(void)
{
	pci_power_on();
	card.bus_resets++;
	card.reset_needs_bus = false;
}

static void fire_timer(void)
{
	unsigned int watchdog_ms;

	if (!library_arc_is_dead(&watchdog_ms))
		reset_chip();
}

/* Only a command kills or revives the ARC, so this follows each. */
static void arm_watchdog(void)
{
	unsigned int watchdog_ms;

	if (!library_arc_is_dead(&watchdog_ms) || !watchdog_ms)
		card.watchdog_at = NEVER;
	else if (card.watchdog_at == NEVER)
		card.watchdog_at = now_ns() + watchdog_ms * NS_PER_MS;
}

/* The guest cannot tell that the watchdog fires only at its next access. */
static void run_watchdog(void)
{
	if (card.watchdog_at != NEVER && now_ns() >= card.watchdog_at)
		reset_chip();
}

static void run_command(void)
{
	char *text = (char *)config + CHANNEL_TEXT, reply[CHANNEL_TEXT_BYTES] = "";
	struct channel_result result = { .error = command_run(text, reply, sizeof(reply)) };

	result.length = stpcpy(text, reply) - text;
	memcpy(config + CHANNEL_RESULT, &result, sizeof(result));
	command_pending = false;
	arm_watchdog();
}

void pci_config_access(unsigned int offset, void *data, uint32_t size, bool write)
{
	/* The channel belongs to the rig, so a chip reset does not take it down. */
	bool channel = offset >= CHANNEL_START && offset < CHANNEL_END && !card.unplugged;
	const uint8_t *bytes = data;

	if (offset > sizeof(config) || size > sizeof(config) - offset)
		errx(1, "config access of %u bytes at %#x", size, offset);

	run_watchdog();
	if (!channel && !link_up()) {
		if (!write)
			memset(data, ALL_ONES, size);
	} else if (!write) {
		if (offset == CHANNEL_RESULT && command_pending)
			run_command();
		memcpy(data, config + offset, size);
	} else {
		for (uint32_t i = 0; i < size; i++)
			config[offset + i] ^= (config[offset + i] ^ bytes[i]) & writable[offset + i];
		command_pending |= offset == CHANNEL_RESULT;
		if (offset == TIMER_CONTROL && config[offset] == TIMER_START && config[TIMER_TARGET])
			fire_timer();
		if (offset == CAP_PM + PCI_PM_CTRL && card.loses_power &&
		    (config[offset] & PCI_PM_CTRL_STATE_MASK))
			library_reset();
	}
}

void pci_bar_access(unsigned int bar, uint64_t offset, void *data, uint32_t size, bool write)
{
	if (bar >= PCI_STD_NUM_BARS || offset > card.bar_bytes[bar] ||
	    size > card.bar_bytes[bar] - offset)
		errx(1, "access of %u bytes at %#lx is outside BAR%u", size, offset, bar);

	run_watchdog();
	if (!enabled(PCI_COMMAND_MEMORY)) {
		if (!write)
			memset(data, ALL_ONES, size);
		return;
	}
	if (write) {
		card.writes++;
		card.write_bytes += size;
	} else {
		card.reads++;
		card.read_bytes += size;
	}
	if (!write || !card.loses_writes || offset >= WINDOWS_END)
		library_access(bar, offset, data, size, write);
}
