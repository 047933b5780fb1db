// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes a library that knows only one board describe the one asked for, by
 * editing the telemetry table in its ARC's memory before the guest looks.
 */

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "bridge.h"

#define WINDOW_SHIFT		21
#define WINDOW_0_REGISTERS	0x1fc00000
#define WINDOW_X_SHIFT		11	/* in the second register */
#define ARC_X			8
#define ARC_VALUES_POINTER	0x80030430
#define ARC_TABLE_POINTER	0x80030434
#define TABLE_COUNT		4
#define TABLE_ENTRIES		8

#define COLUMNS			14
#define FUSED_COLUMNS_DEFAULT	0x3000
#define BANKS			8
#define BOARD_TYPE_SHIFT	4
#define BOARD_TYPE_P100A	0x43
#define BOARD_TYPE_P150A	0x40

enum tag {
	TAG_BOARD_ID_HIGH = 1,
	TAG_GDDR_STATUS = 22,
	TAG_ENABLED_COLUMNS = 34,
	TAG_ENABLED_GDDR = 36,
	TAG_TRANSLATION = 40,
	TAG_GDDR_PORTS = 72,
};

struct entry {
	uint16_t tag, index;
};

static void arc_access(uint32_t address, void *word, bool write)
{
	uint32_t aim[] = { address >> WINDOW_SHIFT, ARC_X << WINDOW_X_SHIFT, 0 };

	for (size_t i = 0; i < sizeof(aim) / sizeof(*aim); i++)
		library_access(0, WINDOW_0_REGISTERS + i * sizeof(*aim), &aim[i], sizeof(*aim), true);
	library_access(0, address % (1 << WINDOW_SHIFT), word, sizeof(uint32_t), write);
}

static uint32_t arc_read(uint32_t address)
{
	uint32_t value;

	arc_access(address, &value, false);
	return value;
}

static void set_tag(enum tag tag, uint32_t value)
{
	uint32_t table = arc_read(ARC_TABLE_POINTER), count = arc_read(table + TABLE_COUNT), i;
	struct entry entry = {};
	uint16_t unused = 0;

	for (i = 0; i < count && entry.tag != tag; i++) {
		arc_access(table + TABLE_ENTRIES + i * sizeof(entry), &entry, false);
		if (entry.index >= unused)
			unused = entry.index + 1;
	}
	if (entry.tag != tag) {
		entry = (struct entry){ tag, unused };
		arc_access(table + TABLE_ENTRIES + count++ * sizeof(entry), &entry, true);
		arc_access(table + TABLE_COUNT, &count, true);
	}
	arc_access(arc_read(ARC_VALUES_POINTER) + entry.index * sizeof(value), &value, true);
}

static unsigned long parse(unsigned long limit, const char *text, const char *what)
{
	char *end;
	unsigned long value = strtoul(text, &end, 0);

	if (*end || value >= limit)
		errx(1, "%s must be a number below %lu, not \"%s\"", what, limit, text);
	return value;
}

void telemetry_describe_board(const struct board *board)
{
	uint32_t fused = strcmp(board->name, "p150-140") ? FUSED_COLUMNS_DEFAULT : 0;
	bool p100a = !strcmp(board->name, "p100a");
	uint32_t banks = (1 << BANKS) - 1, trained = 0;

	if (board->fuse_columns)
		fused = parse(1 << COLUMNS, board->fuse_columns, "the mask of fused columns");
	if (board->fuse_bank)
		banks ^= 1 << parse(BANKS, board->fuse_bank, "the fused bank");
	else if (p100a)
		banks >>= 1;
	for (unsigned int bank = 0; bank < BANKS; bank++)
		trained |= (banks >> bank & 1) << 2 * bank;

	set_tag(TAG_BOARD_ID_HIGH,
		(p100a ? BOARD_TYPE_P100A : BOARD_TYPE_P150A) << BOARD_TYPE_SHIFT);
	set_tag(TAG_GDDR_STATUS, trained);
	set_tag(TAG_ENABLED_COLUMNS, ((1 << COLUMNS) - 1) & ~fused);
	set_tag(TAG_ENABLED_GDDR, banks);
	set_tag(TAG_TRANSLATION, 1);
	set_tag(TAG_GDDR_PORTS, 0);
}
