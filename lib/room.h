/* SPDX-License-Identifier: GPL-2.0-only */
/* What fits among the cores that are not taken, and what would still fit beside that. */
#ifndef FTT_ROOM_H
#define FTT_ROOM_H

#include "grid.h"

/**
 * struct ftt_leeway - How far aside something can move, over all the places where it fits.
 * @right: The least column that it can end before.
 * @left: The greatest column that it can start at.
 * @bottom: The least row that it can end before.
 * @top: The greatest row that it can start at.
 */
struct ftt_leeway {
	u8 right, left, bottom, top;
};

/**
 * struct ftt_needs - What must go on fitting, each by itself.
 * @width: For each height, the widest such rectangle, or zero.
 * @cores: A rectangle of any shape with this many cores, or zero.
 */
struct ftt_needs {
	u8 width[FTT_GRID_ROWS + 1];
	u32 cores;
};

/**
 * struct ftt_room - The cores that are not taken.
 * @grid: The card.
 * @taken: For each row, a bit for each column that cannot be had.
 * @widest: For each height, the width of the widest rectangle that fits.
 * @nr_kept: How many needs a new rectangle has to leave room for.
 * @kept: Their leeway.
 */
struct ftt_room {
	const struct ftt_grid *grid;
	u16 taken[FTT_GRID_ROWS];
	u8 widest[FTT_GRID_ROWS + 1];
	u8 nr_kept;
	struct ftt_leeway kept[FTT_GRID_ROWS + 1];
};

void ftt_room_measure(struct ftt_room *room, const struct ftt_grid *grid, const u16 *taken);
void ftt_room_keep(struct ftt_room *room, const struct ftt_needs *needs);
bool ftt_room_fits(const struct ftt_room *room, struct ftt_rect *rect);
void ftt_room_place(const struct ftt_room *room, struct ftt_rect *rect);
struct ftt_rect ftt_room_largest(const struct ftt_room *room, u32 most);

/* Past the end of a row of the card, it moves @rect to the start of the next. */
static inline bool ftt_position_fits(struct ftt_rect *rect, const struct ftt_grid *grid)
{
	if (rect->x + rect->width > grid->width) {
		rect->x = 0;
		rect->y++;
	}
	return rect->width <= grid->width && rect->y + rect->height <= grid->height;
}

/* Sets x and y of @rect to each place on the card where its shape could lie. */
#define ftt_for_each_position(rect, grid)						\
	for ((rect)->x = 0, (rect)->y = 0; ftt_position_fits(rect, grid); (rect)->x++)

static inline u32 ftt_rect_cores(const struct ftt_rect *rect)
{
	return rect->width * rect->height;
}

/* A set of cores is a word for each row, with a bit for each column. */
static inline void ftt_rect_add(const struct ftt_rect *rect, u16 *cores)
{
	for (u32 y = rect->y; y < rect->y + rect->height; y++)
		cores[y] |= ftt_rect_mask(rect);
}

/* How many cores of a set lie in a rectangle. */
static inline u32 ftt_rect_count(const struct ftt_rect *rect, const u16 *cores)
{
	u32 count = 0;

	for (u32 y = rect->y; y < rect->y + rect->height; y++)
		count += hweight32(cores[y] & ftt_rect_mask(rect));
	return count;
}

#endif
