// SPDX-License-Identifier: GPL-2.0-only
/* Which tiles a board has, and where on the die each translated coordinate leads. */
#include "tile.h"

#define TYPE_P150A	0x40
#define TYPE_P100A	0x43

#define ARC_X		8
#define EAST_DRAM_X	9
#define DRAM_X		17
#define DRAM_Y		12
#define BANK_TILES	3
#define COLUMN_BANKS	4
#define PCIE_COORD	COORD(19, 24)

/* The port that the firmware uses on each GDDR, a nibble each, now and after the next reset. */
static u32 ports, next_ports = 0x1110;

static const u8 port_y[COLUMN_BANKS][BANK_TILES] = {
	{ 0, 1, 11 }, { 2, 10, 3 }, { 9, 4, 8 }, { 5, 7, 6 },
};

/* The raw column of each bit in a column mask. */
static const u8 column_x[TENSIX_COLUMNS] = { 1, 16, 2, 15, 3, 14, 4, 13, 5, 12, 6, 11, 7, 10 };

#define P150 { "p150", TYPE_P150A, BIT(4) | BIT(9), -1, 2 }

static const struct board boards[] = {
	P150,
	{ "p150-140", TYPE_P150A, 0, -1, 2 },
	{ "p100a", TYPE_P100A, BIT(3) | BIT(10), 2, 11 },
};

struct board board, next_board = P150;

bool board_select(const char *name)
{
	for (u32 i = 0; i < ARRAY_SIZE(boards); i++) {
		if (!strcmp(name, boards[i].name)) {
			next_board = boards[i];
			return true;
		}
	}
	return false;
}

static u32 port_of(u32 nibbles, u32 gddr)
{
	return nibbles >> 4 * gddr & MASK(3, 0);
}

bool board_set_ports(u64 nibbles)
{
	if (nibbles > UINT32_MAX)
		return false;
	for (u32 gddr = 0; gddr < DRAM_BANKS; gddr++)
		if (port_of(nibbles, gddr) >= BANK_TILES)
			return false;
	next_ports = nibbles;
	return true;
}

void board_reset(void)
{
	board = next_board;
	ports = firmware->chooses_ports ? next_ports : 0;
}

u32 board_banks(void)
{
	return DRAM_BANKS - (board.fused_gddr >= 0);
}

u32 board_firmware_ports(void)
{
	return ports;
}

/* Returns -1 for a column that is fused or holds no Tensix. */
int board_translate_x(u32 raw_x)
{
	bool enabled = false;
	int x = 1;

	for (u32 i = 0; i < TENSIX_COLUMNS; i++) {
		if (board.fused_columns & BIT(i))
			continue;
		enabled |= column_x[i] == raw_x;
		x += column_x[i] < raw_x;
	}
	if (!enabled)
		return -1;
	return x < ARC_X ? x : x + 2;
}

/* A fused GDDR's column comes second, and its row group comes last in both columns. */
static const char *find_dram(u32 column, u32 row, struct node *node)
{
	u32 group = row / BANK_TILES;
	bool east = column;
	u32 port;

	node->kind = NODE_DRAM;
	node->bank = column * COLUMN_BANKS + group;
	node->bank_tile = row % BANK_TILES;
	if (node->bank >= board_banks())
		return "fused";
	if (board.fused_gddr >= 0) {
		u32 moved = board.fused_gddr % COLUMN_BANKS;

		east ^= board.fused_gddr < COLUMN_BANKS;
		group = group == COLUMN_BANKS - 1 ? moved : group + (group >= moved);
	}
	port = port_of(ports, east * COLUMN_BANKS + group);
	node->firmware_tile = east ? BANK_TILES - 1 - port : port;
	node->place.x = east ? EAST_DRAM_X : 0;
	node->place.y = port_y[group][node->bank_tile];
	return NULL;
}

/* Returns NULL, or what is wrong with the tile. */
const char *board_find(u32 coord, struct node *node)
{
	u32 x = field(coord, COORD_X), y = field(coord, COORD_Y);

	*node = (struct node){};
	if (within(x, 1, DRAM_X, 2) && within(y, 1, DRAM_Y, COLUMN_BANKS * BANK_TILES))
		return find_dram(x - DRAM_X, y - DRAM_Y, node);
	if (coord == PCIE_COORD || coord == board.pcie_x) {
		*node = (struct node){ .kind = NODE_PCIE, .place.x = board.pcie_x };
		return NULL;
	}
	if (coord == ARC_X) {
		*node = (struct node){ .kind = NODE_ARC, .place.x = ARC_X };
		return NULL;
	}
	if (!x || x == ARC_X || x == EAST_DRAM_X || x >= GRID_WIDTH ||
	    y < TENSIX_TOP || y >= GRID_HEIGHT)
		return "nonexistent";
	node->tile = tile_by_coord[x][y];
	if (!node->tile)
		return "fused";
	node->place = node->tile->place;
	return NULL;
}
