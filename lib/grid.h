/* SPDX-License-Identifier: GPL-2.0-only */
/* A card's cores and banks: which exist, how the NoC names them, and how groups are cut out. */
#ifndef FTT_GRID_H
#define FTT_GRID_H

#include <foundry_tt/regs.h>

#include "arena.h"

#define FTT_GRID_COLUMNS	14
#define FTT_GRID_ROWS		10

/* The telemetry tags that describe the grid. */
#define FTT_TAG_GDDR_STATUS	22
#define FTT_TAG_COLUMNS		34
#define FTT_TAG_GDDR		36
#define FTT_TAG_TRANSLATION	40
#define FTT_TAG_GDDR_PORTS	72

/**
 * struct ftt_tag - One telemetry value.
 * @present: Whether the board's firmware reports it.
 * @value: If it does.
 */
struct ftt_tag {
	bool present;
	u32 value;
};

/**
 * struct ftt_grid_tags - What the ARC says about the grid.
 * @gddr_status: Tag 22, which is required.
 * @columns: Tag 34. Firmware that lacks it fuses no column.
 * @gddr: Tag 36. Without it the banks are those that @gddr_status calls trained.
 * @translation: Tag 40, which is required: the caller can read it from the NIU instead.
 * @gddr_ports: Tag 72. Firmware that lacks it uses port 0.
 */
struct ftt_grid_tags {
	struct ftt_tag gddr_status;
	struct ftt_tag columns;
	struct ftt_tag gddr;
	struct ftt_tag translation;
	struct ftt_tag gddr_ports;
};

/**
 * struct ftt_grid - One card's layout.
 * @width: Enabled columns of cores.
 * @height: Rows of cores.
 * @banks: Enabled DRAM.
 * @raw_x: Where each column really is, as NoC 0 counts.
 * @bank_gddr: The controller behind each bank.
 * @bank_tile: Which of that controller's three tiles each NoC uses.
 */
struct ftt_grid {
	u32 width;
	u32 height;
	struct ftt_banks banks;
	u8 raw_x[FTT_GRID_COLUMNS];
	u8 bank_gddr[FTT_MAX_BANKS];
	u8 bank_tile[FTT_MAX_BANKS][FTT_NOCS];
};

/**
 * struct ftt_rect - Cores, in logical columns and rows.
 * @x: The first column.
 * @y: The first row.
 * @width: Columns.
 * @height: Rows.
 */
struct ftt_rect {
	u32 x;
	u32 y;
	u32 width;
	u32 height;
};

int ftt_grid_init(struct ftt_grid *grid, const struct ftt_arch *arch,
		  const struct ftt_grid_tags *tags, struct ftt_reason *why);
u32 ftt_grid_core_xy(u32 column, u32 row);
u32 ftt_grid_bank_xy(const struct ftt_grid *grid, u32 bank, u32 noc);
u32 ftt_grid_nearest_bank(const struct ftt_grid *grid, const struct ftt_rect *rect);
u32 ftt_grid_shapes(const struct ftt_grid *grid, u32 cores, struct ftt_rect shapes[FTT_GRID_ROWS]);
bool ftt_grid_find(const struct ftt_grid *grid, const u16 busy[FTT_GRID_ROWS],
		   struct ftt_rect *rect);

/* The bits that @rect has in the busy mask of each of its rows. */
static inline u16 ftt_rect_mask(const struct ftt_rect *rect)
{
	return (BIT(rect->width) - 1) << rect->x;
}

/* The NoC coordinate of one of its cores, which are numbered row by row. */
static inline u32 ftt_rect_core_xy(const struct ftt_rect *rect, u32 core)
{
	return ftt_grid_core_xy(rect->x + core % rect->width, rect->y + core / rect->width);
}

#endif
