// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reserves a multicast's tree and spreads the packet over it: to the rectangle's first corner,
 * down its column and along each row.
 *
 * Multicasts have channels of their own, so only the links' other traffic delays the packet.
 */
#include "tile.h"
#include "timing.h"
#include "transfer.h"

static struct {
	/* When the NIU has sent its last multicast, and when the router is out of that one's tree. */
	u64 niu, router;
} free_at[NOCS][GRID_WIDTH][GRID_HEIGHT];

void multicast_reset(void)
{
	memset(free_at, 0, sizeof(free_at));
}

static void hop(struct transfer *t, enum link_kind way, void (*step)(struct transfer *transfer))
{
	u64 start = router_book(t->packet.noc, t->at, way, t->packet.flits, now);

	t->at = router_next(t->packet.noc, t->at, way);
	transfer_then(t, step, start + CLOCKS_HOP);
}

static void spread_along_row(struct transfer *t)
{
	struct tile *tile = tile_by_place[t->at.x][t->at.y];

	if (tile && (tile != t->request.niu->tile || t->request.include_self)) {
		struct transfer *copy = transfer_branch(t);
		u64 start = router_book(t->packet.noc, t->at, LINK_OUT, t->packet.flits, now);

		copy->request.remote = (struct node){ .tile = tile, .place = t->at };
		transfer_land_in_l1(copy, start + CLOCKS_NIU_LINK + t->packet.flits - 1);
	}
	if (t->at.x == t->request.last.x)
		transfer_finish(t);
	else
		hop(t, LINK_X, spread_along_row);
}

static void spread_along_column(struct transfer *t)
{
	spread_along_row(transfer_branch(t));
	if (t->at.y == t->request.last.y)
		transfer_finish(t);
	else
		hop(t, LINK_Y, spread_along_column);
}

static void go_to_corner(struct transfer *t)
{
	enum link_kind way = router_way(t->packet.noc, t->at, t->packet.to);

	if (way == LINK_OUT)
		spread_along_column(t);
	else
		hop(t, way, go_to_corner);
}

static void depart(struct transfer *t)
{
	transfer_then(t, go_to_corner, CLOCKS_NIU_LINK +
		      router_book(t->packet.noc, t->at, LINK_IN, t->packet.flits, now));
}

struct tree {
	u64 *router[GRID_WIDTH * GRID_HEIGHT + GRID_WIDTH + GRID_HEIGHT];
	u32 routers;
	u32 longest;		/* branch, in hops */
};

/* Adds the routers after @from, up to @to, and returns how many those are. */
static u32 add_branch(struct tree *tree, u32 noc, struct place from, struct place to)
{
	u32 before = tree->routers;

	for (enum link_kind way; (way = router_way(noc, from, to)) != LINK_OUT;) {
		from = router_next(noc, from, way);
		tree->router[tree->routers++] = &free_at[noc][from.x][from.y].router;
	}
	return tree->routers - before;
}

static void find_tree(struct tree *tree, const struct transfer *t)
{
	struct place corner = t->packet.to, last = t->request.last;
	u32 noc = t->packet.noc;

	tree->routers = 0;
	tree->longest = add_branch(tree, noc, t->at, corner);
	tree->longest += add_branch(tree, noc, corner, (struct place){ corner.x, last.y });
	for (; corner.y != last.y; corner = router_next(noc, corner, LINK_Y))
		add_branch(tree, noc, corner, (struct place){ last.x, corner.y });
	tree->longest += add_branch(tree, noc, corner, last);
}

/* Returns when the packet may leave: every branch has answered, and no other multicast is in it. */
static u64 reserve(const struct transfer *t)
{
	struct tree tree;
	u64 start;

	find_tree(&tree, t);
	start = now + CLOCKS_RESERVE + CLOCKS_RESERVE_PER_HOP * tree.longest;
	for (u32 i = 0; i < tree.routers; i++)
		start = later(start, *tree.router[i]);
	for (u32 i = 0; i < tree.routers; i++)
		*tree.router[i] = start + CLOCKS_HOP * tree.longest + t->packet.flits;
	return start;
}

/* An NIU works on one multicast at a time, while the next waits in its slot. */
static void begin(struct transfer *t)
{
	u64 *niu = &free_at[t->packet.noc][t->at.x][t->at.y].niu, start;

	if (*niu > now) {
		transfer_then(t, begin, *niu);
		return;
	}
	transfer_accept(t);
	start = t->request.reserve_path ? reserve(t) : now;
	*niu = start + t->packet.flits + sending_stalls(t->packet.flits);
	transfer_then(t, depart, start);
}

void multicast_send(struct transfer *t)
{
	chip.stats.multicasts++;
	transfer_then(t, begin, now + CLOCKS_NIU_ACCEPT);
}
