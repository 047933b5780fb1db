// SPDX-License-Identifier: GPL-2.0-only
/* The far end of an access over the NoC, from the host or a tile, and the rules for reaching it. */
#include <inttypes.h>

#include "tile.h"

#define PCIE_PATH_SHIFT		58
#define PCIE_BUS_BYTES		(1ULL << PCIE_PATH_SHIFT)
#define PCIE_DBI		(62ULL << PCIE_PATH_SHIFT)
#define PCIE_DEVICE_CONTROL	(PCIE_DBI + 0x78)

/* One more than the tile through which NoC 1 first reached each bank. */
static u8 noc1_tile[DRAM_BANKS];

void node_reset(void)
{
	memset(noc1_tile, 0, sizeof(noc1_tile));
}

static bool keeps_dram_rule(const struct origin *origin, u32 noc, const struct node *node)
{
	if ((node->bank_tile == node->firmware_tile) != (noc == 0))
		return noc_hazard(origin,
				  "DRAM tile rule: NoC %u uses tile %u of bank %u, but tile %u, the firmware's port, is NoC 0's and no other is",
				  noc, node->bank_tile, node->bank, node->firmware_tile);
	if (noc == 0)
		return true;
	if (noc1_tile[node->bank] && noc1_tile[node->bank] != node->bank_tile + 1)
		return noc_hazard(origin, "DRAM tile rule: NoC 1 uses two tiles of bank %u",
				  node->bank);
	noc1_tile[node->bank] = node->bank_tile + 1;
	return true;
}

bool node_reach(const struct origin *origin, u32 noc, u32 coord, struct node *node)
{
	const char *wrong = board_find(coord, node);

	if (!wrong && node->kind == NODE_TENSIX && !chip.tensix_clocked)
		wrong = "clock-gated";
	if (!wrong && node->kind == NODE_DRAM && !chip.gddr_powered)
		wrong = "unpowered";
	if (!wrong && node->kind == NODE_DRAM && noc && chip.dram_diverted)
		wrong = "diverted DRAM";
	if (wrong)
		return noc_hazard(origin, "access to %s tile (%u,%u)", wrong,
				  field(coord, COORD_X), field(coord, COORD_Y));
	return node->kind != NODE_DRAM || keeps_dram_rule(origin, noc, node);
}

/* NoC 1 flows the other way, so its rectangles start at the far corner. */
bool node_reach_rectangle(const struct origin *origin, u32 noc, u32 start, u32 end,
			  struct node corners[2])
{
	const struct node *low = &corners[noc], *high = &corners[!noc];

	if (!node_reach(origin, noc, start, &corners[0]) ||
	    !node_reach(origin, noc, end, &corners[1]))
		return false;
	if (!low->tile || !high->tile)
		return noc_hazard(origin, "a corner of a multicast is not a Tensix");
	if (low->place.x > high->place.x || low->place.y > high->place.y)
		return noc_hazard(origin, "multicast corners are in the wrong order for NoC %u",
				  noc);
	return true;
}

/* Memory takes any size and a register exactly one word. Whether it exists shows on arrival. */
bool node_holds(const struct origin *origin, const struct node *node, u64 address, u32 size)
{
	static const u64 memory_bytes[] = {
		[NODE_TENSIX] = L1_BYTES,
		[NODE_DRAM] = DRAM_BANK_BYTES,
		[NODE_PCIE] = PCIE_BUS_BYTES,
		[NODE_ARC] = UINT32_MAX,
	};

	if (within(address, size, 0, memory_bytes[node->kind]) ||
	    (size == sizeof(u32) && !(address % size) && node->kind != NODE_DRAM))
		return true;
	return noc_hazard(origin, "%u bytes at %#" PRIx64 " lie outside the tile's memory",
			  size, address);
}

static bool read_tensix(struct tile *tile, u64 address, void *data, u32 size)
{
	const void *source = NULL;

	if (address < L1_BYTES)
		source = tile->l1 + address;
	else if (address <= UINT32_MAX)
		source = tile_read_register(tile, NULL, address);
	if (source)
		memmove(data, source, size);
	return source;
}

static bool write_tensix(const struct origin *origin, struct tile *tile, u64 address,
			 const void *data, u32 size)
{
	u32 value;

	if (address < L1_BYTES) {
		memmove(tile->l1 + address, data, size);
		tile_changed(tile);
		return true;
	}
	memcpy(&value, data, sizeof(value));
	return address <= UINT32_MAX && tile_write_control(origin, tile, address, value);
}

static void unknown_register(const struct origin *origin, const struct node *node, u64 address)
{
	static const char *const kinds[] = { "Tensix", "DRAM", "PCIe", "ARC" };

	(void)noc_hazard(origin, "unknown register %#" PRIx64 " of a %s tile", address,
			 kinds[node->kind]);
}

/* The caller has passed node_holds(), here and in node_write(). */
void node_read(const struct origin *origin, const struct node *node, u64 address, void *data,
	       u32 size)
{
	bool known = true;

	if (node->kind == NODE_DRAM)
		fence_check(node->bank, address, size);
	if (node->kind == NODE_TENSIX)
		known = read_tensix(node->tile, address, data, size);
	else if (node->kind == NODE_DRAM)
		dram_read(node->bank, address, data, size);
	else if (node->kind == NODE_ARC)
		known = arc_read(address, data, size);
	else if (address < PCIE_BUS_BYTES)
		chip.host_read(address, data, size);
	else if (address == PCIE_DEVICE_CONTROL)
		memcpy(data, &chip.device_control, size);
	else
		known = false;
	if (!known)
		unknown_register(origin, node, address);
}

void node_write(const struct origin *origin, const struct node *node, u64 address,
		const void *data, u32 size)
{
	bool known = true;

	if (node->kind == NODE_DRAM)
		fence_check(node->bank, address, size);
	if (node->kind == NODE_TENSIX)
		known = write_tensix(origin, node->tile, address, data, size);
	else if (node->kind == NODE_DRAM)
		dram_write(node->bank, address, data, size);
	else if (node->kind == NODE_ARC)
		known = arc_write(address, data, size);
	else if (address < PCIE_BUS_BYTES)
		chip.host_write(address, data, size);
	else if (address == PCIE_DEVICE_CONTROL)
		memcpy(&chip.device_control, data, size);
	else
		known = false;
	if (!known)
		unknown_register(origin, node, address);
}
