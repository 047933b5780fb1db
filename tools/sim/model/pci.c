// SPDX-License-Identifier: GPL-2.0-only
/* What the host sees: the config header, and the TLB windows that turn MMIO into NoC accesses. */
#include <inttypes.h>
#include <linux/pci_regs.h>
#include <unistd.h>

#include "../chip.h"
#include "tile.h"

#define PCI_ID			0xB1401E52
#define PCI_CLASS_ACCELERATOR	0x12000000
#define BAR0			(4ULL << 30)
#define BAR2			(BAR0 + 512 * MIB)
#define BAR4			(32ULL << 30)

#define SMALL_WINDOWS		202
#define LARGE_WINDOWS		8
#define SMALL_SHIFT		21
#define LARGE_SHIFT		32
#define WINDOW_WORDS		3
#define TLB_REGISTERS		(BAR0 + 0x1FC00000)
#define TLB_PATTERNS		(BAR0 + 0x1FC009D8)
#define TLB_PATTERN_BYTES	(32 * sizeof(u32))
#define NIU_NODE_ID		(BAR0 + 0x1FD04044)
#define NIU_CONFIG		(BAR0 + 0x1FD04100)
#define NIU_TRANSLATES		BIT(14)

/* A window's fields, counted from the end of its address. */
#define AIM_END			MASK(11, 0)
#define AIM_START		MASK(23, 12)
#define AIM_NOC			BIT(24)
#define AIM_MULTICAST		BIT(26)
#define AIM_ORDERING		MASK(28, 27)
#define AIM_KNOWN		(AIM_END | AIM_START | AIM_NOC | AIM_MULTICAST | AIM_ORDERING)

/* On a card such a read takes 700 ms. */
#define HUNG_READ_US		50000

struct aim {
	u64 address;
	u32 fields;
};

static const struct origin host;
static u32 windows[SMALL_WINDOWS + LARGE_WINDOWS][WINDOW_WORDS];

void pci_reset(void)
{
	memset(windows, 0, sizeof(windows));
}

u32 libttsim_pci_config_rd32(u32 bdf, u32 offset)
{
	static const u64 bars[] = { BAR0, BAR2, BAR4 };
	u32 word = (offset - PCI_BASE_ADDRESS_0) / sizeof(u32);

	if (word < 2 * ARRAY_SIZE(bars))
		return (bars[word / 2] | PCI_BASE_ADDRESS_MEM_TYPE_64) >> word % 2 * 32;
	if (offset == PCI_VENDOR_ID)
		return PCI_ID;
	return offset == PCI_CLASS_REVISION ? PCI_CLASS_ACCELERATOR : 0;
}

/* The BARs answer at their power-on bases wherever the guest puts them. */
void libttsim_pci_config_wr32(u32 bdf, u32 offset, u32 value)
{
}

/* Returns false if the access goes nowhere, as all do once the NoC is wedged. */
static bool translate(u64 address, u32 size, struct aim *aim)
{
	bool large = address >= BAR4;
	u32 shift = large ? LARGE_SHIFT : SMALL_SHIFT;
	u64 window = (address - (large ? BAR4 : BAR0)) >> shift;
	u64 offset = address % (1ULL << shift);
	__uint128_t bits = 0;

	if (window >= (large ? LARGE_WINDOWS : SMALL_WINDOWS)) {
		hazard(&host, "unknown register: %u bytes at BAR address %#" PRIx64, size, address);
		return false;
	}
	if (chip.wedged)
		return false;
	if (!boot_reached(BOOT_NOC))
		return noc_hazard(&host, "the NoC is used before the firmware has set it up");
	if (!within(offset, size, 0, 1ULL << shift))
		return noc_hazard(&host, "an access runs past the end of its window");
	window += large ? SMALL_WINDOWS : 0;
	memcpy(&bits, windows[window], sizeof(windows[window]));
	aim->address = (u64)bits << shift | offset;
	bits >>= 64 - shift;
	aim->fields = bits;
	if (bits != (bits & AIM_KNOWN))
		return noc_hazard(&host, "window %u sets linked, static VC or reserved bits",
				  (u32)window);
	return true;
}

static bool reach(const struct aim *aim, u32 size, struct node *node)
{
	if (aim->fields & (AIM_MULTICAST | AIM_START))
		return noc_hazard(&host, "a multicast corner is set for a read or a unicast write");
	if (chip.hung_coord && field(aim->fields, AIM_END) == chip.hung_coord)
		return false;
	return node_reach(&host, field(aim->fields, AIM_NOC), field(aim->fields, AIM_END), node) &&
	       node_holds(&host, node, aim->address, size);
}

void libttsim_pci_mem_rd_bytes(u64 address, void *data, u32 size)
{
	struct node node;
	struct aim aim;

	memset(data, ~0, size);
	if (address == NIU_NODE_ID && size == sizeof(u32)) {
		memcpy(data, &(u32){ board.pcie_x }, size);
	} else if (address == NIU_CONFIG && size == sizeof(u32)) {
		memcpy(data, &(u32){ boot_reached(BOOT_NOC) ? NIU_TRANSLATES : 0 }, size);
	} else if (translate(address, size, &aim) && reach(&aim, size, &node)) {
		node_read(&host, &node, aim.address, data, size);
	} else {
		chip.hung_reads++;
		usleep(HUNG_READ_US);
	}
}

/* A window reserves no path, so its multicast can deadlock with any that a core sends. */
static bool may_multicast(void)
{
	for_each_tile(tile)
		if (tile_is_running(tile))
			return noc_hazard(&host, "a multicast while tile (%u,%u) is running",
					  field(tile->coord, COORD_X), field(tile->coord, COORD_Y));
	return true;
}

static void multicast(const struct aim *aim, const void *data, u32 size)
{
	u32 noc = field(aim->fields, AIM_NOC);
	struct node corners[2];

	chip.host_multicasts++;
	if (!may_multicast() ||
	    !node_reach_rectangle(&host, noc, field(aim->fields, AIM_START),
				  field(aim->fields, AIM_END), corners) ||
	    !node_holds(&host, corners, aim->address, size))
		return;
	for (u32 x = corners[noc].place.x; x <= corners[!noc].place.x; x++) {
		for (u32 y = corners[noc].place.y; y <= corners[!noc].place.y; y++) {
			struct node node = { .tile = tile_by_place[x][y] };

			if (node.tile)
				node_write(&host, &node, aim->address, data, size);
		}
	}
}

void libttsim_pci_mem_wr_bytes(u64 address, const void *data, u32 size)
{
	bool word = size == sizeof(u32) && !(address % size);
	struct node node;
	struct aim aim;

	if (word && within(address, size, TLB_REGISTERS, sizeof(windows))) {
		memcpy((u8 *)windows + (address - TLB_REGISTERS), data, size);
	} else if (word && within(address, size, TLB_PATTERNS, TLB_PATTERN_BYTES)) {
		if (memcmp(data, &(u32){ 0 }, size))
			hazard(&host, "multicast patterns are not modelled");
	} else if (!translate(address, size, &aim)) {
		chip.hung_write_bytes += size;
	} else if (aim.fields & AIM_MULTICAST) {
		multicast(&aim, data, size);
	} else if (reach(&aim, size, &node)) {
		node_write(&host, &node, aim.address, data, size);
	} else {
		chip.hung_write_bytes += size;
	}
}
