// SPDX-License-Identifier: GPL-2.0-only
/* Measures the cores that are not taken, and places rectangles so that others still fit. */
#include "room.h"

/**
 * ftt_room_measure() - Find what fits.
 * @room: Receives it, and keeps room for nothing.
 * @grid: The card.
 * @taken: The cores that cannot be had.
 */
void ftt_room_measure(struct ftt_room *room, const struct ftt_grid *grid, const u16 *taken)
{
	*room = (struct ftt_room){ .grid = grid };
	memcpy(room->taken, taken, sizeof(room->taken));
	for (u32 top = 0; top < grid->height; top++) {
		u32 columns = GENMASK(grid->width - 1, 0);

		for (u32 y = top; y < grid->height; y++) {
			u8 *widest = &room->widest[y - top + 1], width = 0;

			columns &= ~taken[y];
			for (u32 run = columns; run; run &= run >> 1)
				width++;
			*widest = max(*widest, width);
		}
	}
}

/* Adds the places of one more shape that would do. */
static void leeway_widen(struct ftt_leeway *leeway, const struct ftt_room *room, u32 width,
			 u32 height)
{
	struct ftt_rect at = { .width = width, .height = height };

	if (!width || width > room->widest[height])
		return;
	ftt_for_each_position(&at, room->grid) {
		if (ftt_rect_count(&at, room->taken))
			continue;
		leeway->right = min_t(u32, leeway->right, at.x + width);
		leeway->bottom = min_t(u32, leeway->bottom, at.y + height);
		if (at.x > leeway->left)
			leeway->left = at.x;
		if (at.y > leeway->top)
			leeway->top = at.y;
	}
}

/**
 * ftt_room_keep() - Have later rectangles leave room.
 * @room: Just measured.
 * @needs: For what. One that does not fit even now is passed over.
 */
void ftt_room_keep(struct ftt_room *room, const struct ftt_needs *needs)
{
	const struct ftt_leeway none = {
		.right = FTT_GRID_COLUMNS + 1, .bottom = FTT_GRID_ROWS + 1,
	};
	struct ftt_leeway any_shape = none;

	for (u32 height = 1; height <= room->grid->height; height++) {
		struct ftt_leeway exact = none;

		leeway_widen(&exact, room, needs->width[height], height);
		if (exact.right != none.right)
			room->kept[room->nr_kept++] = exact;
		leeway_widen(&any_shape, room, DIV_ROUND_UP(needs->cores, height), height);
	}
	if (any_shape.right != none.right)
		room->kept[room->nr_kept++] = any_shape;
}

/* Two rectangles are apart if one lies wholly to one side of the other. */
static bool room_allows(const struct ftt_room *room, const struct ftt_rect *rect)
{
	for (const struct ftt_leeway *kept = room->kept; kept < room->kept + room->nr_kept; kept++)
		if (kept->right > rect->x && kept->left < rect->x + rect->width &&
		    kept->bottom > rect->y && kept->top < rect->y + rect->height)
			return false;
	return !ftt_rect_count(rect, room->taken);
}

/**
 * ftt_room_fits() - Find any place for a shape.
 * @room: The room.
 * @rect: Gives the shape, which is at most the card's; receives the place.
 *
 * Return: Whether there is one.
 */
bool ftt_room_fits(const struct ftt_room *room, struct ftt_rect *rect)
{
	if (rect->width > room->widest[rect->height])
		return false;
	ftt_for_each_position(rect, room->grid)
		if (room_allows(room, rect))
			return true;
	return false;
}

/**
 * ftt_room_place() - Move a rectangle to where ftt_grid_find() would put it, if that is allowed.
 * @room: The room.
 * @rect: As ftt_room_fits() placed it.
 */
void ftt_room_place(const struct ftt_room *room, struct ftt_rect *rect)
{
	struct ftt_rect best = *rect;

	if (ftt_grid_find(room->grid, room->taken, &best) && room_allows(room, &best))
		*rect = best;
}

/**
 * ftt_room_largest() - Find the shape with the most cores that fits.
 * @room: The room. What it keeps room for is not looked at.
 * @most: The shape has at most this many cores.
 *
 * Return: The squarest such shape, and of two the wider; or an empty one.
 */
struct ftt_rect ftt_room_largest(const struct ftt_room *room, u32 most)
{
	struct ftt_rect best = {};

	for (u32 height = 1; height <= room->grid->height; height++) {
		u32 width = min_t(u32, room->widest[height], most / height);
		struct ftt_rect shape = { .width = width, .height = height };

		if (ftt_rect_cores(&shape) > ftt_rect_cores(&best) ||
		    (ftt_rect_cores(&shape) == ftt_rect_cores(&best) &&
		     shape.width + shape.height < best.width + best.height))
			best = shape;
	}
	return best;
}
