// SPDX-License-Identifier: GPL-2.0-only
/* Derives a card's layout from telemetry, and finds room in it for groups. */
#include "grid.h"

/* The whole torus, in raw coordinates. */
#define TORUS_WIDTH		17
#define TORUS_HEIGHT		12

/* Cores fill x = 1 to 7 and 10 to 16, from y = 2. */
#define FIRST_CORE_X		1
#define FIRST_CORE_Y		2
#define WEST_COLUMNS		7
#define GAP_COLUMNS		2

/* GDDR 0 to 3 are at raw x = 0 and the rest at x = 9, on three tiles each. */
#define GDDRS			8
#define GDDRS_PER_SIDE		4
#define GDDR_TILES		3
#define EAST_GDDR_X		9
#define FIRST_BANK_X		17
#define FIRST_BANK_Y		12

#define GDDR_TRAINED(i)		BIT(2 * (i))
#define GDDR_ERROR(i)		BIT(2 * (i) + 1)
#define GDDR_PORT(ports, i)	((ports) >> 4 * (i) & GENMASK(3, 0))

static const u8 gddr_raw_y[GDDRS_PER_SIDE][GDDR_TILES] = {
	{ 0, 1, 11 }, { 2, 10, 3 }, { 9, 4, 8 }, { 5, 7, 6 },
};

static u32 column_x(u32 column)
{
	return FIRST_CORE_X + column + (column < WEST_COLUMNS ? 0 : GAP_COLUMNS);
}

static int read_columns(struct ftt_grid *grid, struct ftt_tag tag, struct ftt_reason *why)
{
	const u32 all = GENMASK(FTT_GRID_COLUMNS - 1, 0);
	u32 enabled = tag.present ? tag.value : all;

	if (!enabled || enabled & ~all)
		return ftt_refuse(why, -EINVAL,
				  "telemetry reports Tensix columns %#x, expected some of %#x",
				  enabled, all);

	/* The tag's bits alternate between the west and east edges, working inward. */
	for (u32 i = 0; i < FTT_GRID_COLUMNS; i++)
		if (enabled & BIT(i < WEST_COLUMNS ? 2 * i : 2 * (FTT_GRID_COLUMNS - 1 - i) + 1))
			grid->raw_x[grid->width++] = column_x(i);
	return 0;
}

/* Translation moves a fused controller's side, and its rows on both sides, to the end. */
static u32 bank_gddr(u32 bank, u32 fused)
{
	u32 side = bank / GDDRS_PER_SIDE, row = bank % GDDRS_PER_SIDE;

	if (fused < GDDRS_PER_SIDE)
		side = !side;
	if (row == GDDRS_PER_SIDE - 1)
		row = fused % GDDRS_PER_SIDE;
	else if (row >= fused % GDDRS_PER_SIDE)
		row++;
	return side * GDDRS_PER_SIDE + row;
}

static int read_bank(struct ftt_grid *grid, u32 bank, u32 gddr, const struct ftt_grid_tags *tags,
		     struct ftt_reason *why)
{
	u32 port = tags->gddr_ports.present ? GDDR_PORT(tags->gddr_ports.value, gddr) : 0;
	u32 status = tags->gddr_status.value, tile;

	if (status & GDDR_ERROR(gddr) || !(status & GDDR_TRAINED(gddr)))
		return ftt_refuse(why, -EINVAL, "telemetry reports that GDDR %u %s (status %#x)",
				  gddr,
				  status & GDDR_ERROR(gddr) ? "has an error" : "is not trained",
				  status);
	if (port >= GDDR_TILES)
		return ftt_refuse(why, -EINVAL,
				  "telemetry reports port %u for GDDR %u, expected 0 to %u",
				  port, gddr, GDDR_TILES - 1);

	/*
	 * Two NoCs on one tile, or one NoC on two, can hang the chip. The board's firmware
	 * uses NoC 0 too, so that NoC has no choice.
	 */
	tile = gddr < GDDRS_PER_SIDE ? port : GDDR_TILES - 1 - port;
	grid->bank_gddr[bank] = gddr;
	grid->bank_tile[bank][0] = tile;
	grid->bank_tile[bank][1] = tile == 1 ? 0 : 1;
	return 0;
}

static int read_banks(struct ftt_grid *grid, const struct ftt_arch *arch,
		      const struct ftt_grid_tags *tags, struct ftt_reason *why)
{
	u32 enabled = tags->gddr.present ? tags->gddr.value : 0, fused = 0;
	int err;

	if (!tags->gddr_status.present)
		return ftt_refuse(why, -EINVAL, "telemetry does not report the GDDR status");
	for (u32 i = 0; i < GDDRS && !tags->gddr.present; i++)
		if (tags->gddr_status.value & (GDDR_TRAINED(i) | GDDR_ERROR(i)))
			enabled |= BIT(i);

	err = ftt_banks_init(&grid->banks, arch, hweight32(enabled), why);
	if (err)
		return err;
	if (enabled >> GDDRS || grid->banks.count < GDDRS - 1)
		return ftt_refuse(why, -EINVAL,
				  "telemetry reports GDDR mask %#x, expected all %u or all but one",
				  enabled, GDDRS);

	/* With none fused, the order is as if the last were. */
	while (fused < GDDRS - 1 && enabled & BIT(fused))
		fused++;
	for (u32 bank = 0; bank < grid->banks.count && !err; bank++)
		err = read_bank(grid, bank, bank_gddr(bank, fused), tags, why);
	return err;
}

/**
 * ftt_grid_init() - Work out a card's layout.
 * @grid: Written on success, padding included, so that two can be compared with memcmp().
 * @arch: The chip's generation.
 * @tags: Its telemetry.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_grid_init(struct ftt_grid *grid, const struct ftt_arch *arch,
		  const struct ftt_grid_tags *tags, struct ftt_reason *why)
{
	struct ftt_grid found;
	int err;

	if (!tags->translation.present || tags->translation.value != 1)
		return ftt_refuse(why, -EINVAL,
				  "telemetry reports NoC translation %#x, expected it on (1)",
				  tags->translation.value);

	memset(&found, 0, sizeof(found));
	found.height = FTT_GRID_ROWS;
	err = read_columns(&found, tags->columns, why) ?: read_banks(&found, arch, tags, why);
	if (!err)
		memcpy(grid, &found, sizeof(found));
	return err;
}

/**
 * ftt_grid_core_xy() - Address a core, on either NoC and any board.
 * @column: Below the grid's width.
 * @row: Below its height.
 *
 * Return: The packed, translated coordinate.
 */
u32 ftt_grid_core_xy(u32 column, u32 row)
{
	return FTT_NOC_XY(column_x(column), FIRST_CORE_Y + row);
}

/**
 * ftt_grid_bank_xy() - Address a bank.
 * @grid: The card.
 * @bank: One that ftt_banks_check() accepts.
 * @noc: 0, which the host's windows use, or 1.
 *
 * Return: The packed, translated coordinate of the only tile that this NoC may use.
 */
u32 ftt_grid_bank_xy(const struct ftt_grid *grid, u32 bank, u32 noc)
{
	return FTT_NOC_XY(FIRST_BANK_X + bank / GDDRS_PER_SIDE,
			  FIRST_BANK_Y + bank % GDDRS_PER_SIDE * GDDR_TILES +
			  grid->bank_tile[bank][noc]);
}

/* From a bank to a core. NoC 0 flows right and down, and NoC 1 left and up. */
static u32 hops(const struct ftt_grid *grid, u32 bank, u32 noc, u32 column, u32 row)
{
	u32 gddr = grid->bank_gddr[bank];
	int direction = noc ? -1 : 1;
	int dx = grid->raw_x[column] - (gddr < GDDRS_PER_SIDE ? 0 : EAST_GDDR_X);
	int dy = FIRST_CORE_Y + row - gddr_raw_y[gddr % GDDRS_PER_SIDE][grid->bank_tile[bank][noc]];

	return (direction * dx + TORUS_WIDTH) % TORUS_WIDTH +
	       (direction * dy + TORUS_HEIGHT) % TORUS_HEIGHT;
}

/**
 * ftt_grid_nearest_bank() - Choose the bank for a group's local memory.
 * @grid: The card.
 * @rect: The group.
 *
 * Return: The bank whose data takes the fewest hops to the cores, each by its better NoC.
 */
u32 ftt_grid_nearest_bank(const struct ftt_grid *grid, const struct ftt_rect *rect)
{
	u32 best = 0, best_sum = ~0U;

	for (u32 bank = 0; bank < grid->banks.count; bank++) {
		u32 sum = 0;

		for (u32 y = rect->y; y < rect->y + rect->height; y++)
			for (u32 x = rect->x; x < rect->x + rect->width; x++)
				sum += min(hops(grid, bank, 0, x, y), hops(grid, bank, 1, x, y));
		if (sum < best_sum) {
			best = bank;
			best_sum = sum;
		}
	}
	return best;
}

/**
 * ftt_grid_shapes() - List the smallest rectangles that hold a number of cores.
 * @grid: The card.
 * @cores: How many.
 * @shapes: Receives them at (0, 0): the squarest first, and the wider before the taller.
 *
 * Return: How many shapes there are; none if @cores is zero or more than the card has.
 */
u32 ftt_grid_shapes(const struct ftt_grid *grid, u32 cores, struct ftt_rect shapes[FTT_GRID_ROWS])
{
	u32 count = 0;

	for (u32 area = cores; cores && !count && area <= grid->width * grid->height; area++) {
		for (u32 side = FTT_GRID_ROWS; side; side--) {
			u32 other = area / side;

			if (area % side || other < side)
				continue;
			if (other <= grid->width && side <= grid->height)
				shapes[count++] = (struct ftt_rect){ 0, 0, other, side };
			if (other != side && side <= grid->width && other <= grid->height)
				shapes[count++] = (struct ftt_rect){ 0, 0, side, other };
		}
	}
	return count;
}

static bool is_free(const u16 *busy, const struct ftt_rect *rect)
{
	for (u32 y = rect->y; y < rect->y + rect->height; y++)
		if (busy[y] & ftt_rect_mask(rect))
			return false;
	return true;
}

/* How much of @rect's outline touches a busy core or the edge of the grid. */
static u32 contact(const struct ftt_grid *grid, const u16 *busy, const struct ftt_rect *rect)
{
	u32 right = rect->x + rect->width, bottom = rect->y + rect->height;
	u32 mask = ftt_rect_mask(rect), sum;

	sum = rect->y ? hweight32(busy[rect->y - 1] & mask) : rect->width;
	sum += bottom < grid->height ? hweight32(busy[bottom] & mask) : rect->width;
	for (u32 y = rect->y; y < bottom; y++) {
		sum += !rect->x || busy[y] & BIT(rect->x - 1);
		sum += right == grid->width || busy[y] & BIT(right);
	}
	return sum;
}

/* The area of the largest rectangle that would still be free with @taken gone. */
static u32 largest_left(const struct ftt_grid *grid, const u16 *busy, const struct ftt_rect *taken)
{
	u32 largest = 0;

	for (u32 top = 0; top < grid->height; top++) {
		u32 columns = BIT(grid->width) - 1;

		for (u32 y = top; y < grid->height && columns; y++) {
			u32 run = 0;

			columns &= ~busy[y];
			if (y - taken->y < taken->height)
				columns &= ~ftt_rect_mask(taken);
			for (u32 rest = columns; rest; rest &= rest >> 1)
				run++;
			largest = max(largest, run * (y - top + 1));
		}
	}
	return largest;
}

/**
 * ftt_grid_find() - Find room for a group.
 * @grid: The card.
 * @busy: For each row, a bit for each column that cannot be had.
 * @rect: Gives the shape, which may be any; receives the position.
 *
 * The position is the one that leaves the largest rectangle free, and among those the
 * snuggest, so that small groups fill holes and do not split the space that a large one needs.
 *
 * Return: Whether there is room.
 */
bool ftt_grid_find(const struct ftt_grid *grid, const u16 busy[FTT_GRID_ROWS],
		   struct ftt_rect *rect)
{
	const u32 longest_outline = 2 * (FTT_GRID_COLUMNS + FTT_GRID_ROWS);
	struct ftt_rect at = *rect;
	u32 best = 0;

	if (!at.width || !at.height || at.width > grid->width || at.height > grid->height)
		return false;

	for (at.y = 0; at.y + at.height <= grid->height; at.y++) {
		for (at.x = 0; at.x + at.width <= grid->width; at.x++) {
			u32 touching = is_free(busy, &at) ? contact(grid, busy, &at) : 0, score;

			/* A position that touches nothing can slide to one that does. */
			if (!touching)
				continue;
			score = largest_left(grid, busy, &at) * longest_outline + touching;
			if (score > best) {
				best = score;
				*rect = at;
			}
		}
	}
	return best;
}
