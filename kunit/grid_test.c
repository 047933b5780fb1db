// SPDX-License-Identifier: GPL-2.0-only
/* The grid: telemetry, coordinates and the cutting of groups. */
#include "grid.h"
#include "suite.h"

#define XY		FTT_NOC_XY
#define HAS(value)	{ true, value }
#define ALL_COLUMNS	0x3fff
#define TWELVE_COLUMNS	0x3ffc		/* without x = 1 and x = 16 */
#define ALL_GDDR	0xff
#define ALL_TRAINED	0x5555

static struct ftt_grid board(struct kunit *test, u32 columns, u32 gddr, struct ftt_tag ports)
{
	struct ftt_grid_tags tags = { HAS(ALL_TRAINED), HAS(columns), HAS(gddr), HAS(1), ports };
	struct ftt_reason why;
	struct ftt_grid grid;

	KUNIT_ASSERT_EQ_MSG(test, ftt_grid_init(&grid, &ftt_blackhole, &tags, &why), 0, "%s",
			    why.text);
	return grid;
}

static struct ftt_grid p150(struct kunit *test)
{
	return board(test, TWELVE_COLUMNS, ALL_GDDR, (struct ftt_tag){});
}

static const struct {
	const char *name;
	struct ftt_grid_tags tags;
	u32 width, banks;
	const char *says;
} telemetry_rows[] = {
	{ "p150-140", { HAS(ALL_TRAINED), HAS(ALL_COLUMNS), HAS(ALL_GDDR), HAS(1) }, 14, 8 },
	{ "p150", { HAS(ALL_TRAINED), HAS(TWELVE_COLUMNS), HAS(ALL_GDDR), HAS(1) }, 12, 8 },
	{ "p100a", { HAS(0x5545), HAS(0x2f7f), HAS(0xfb), HAS(1), HAS(0xf02) }, 12, 7 },
	{ "no harvesting tags", { HAS(ALL_TRAINED), {}, {}, HAS(1) }, 14, 8 },
	{ "banks from training alone", { HAS(0x1555), {}, {}, HAS(1) }, 14, 7 },
	{ "more status above", { HAS(0x55555555), {}, HAS(ALL_GDDR), HAS(1) }, 14, 8 },
	{ "never read", { .translation = HAS(1) }, .says = "does not report" },
	{ "no translation", { HAS(ALL_TRAINED), {}, {}, HAS(0) }, .says = "translation" },
	{ "unknown translation", { HAS(ALL_TRAINED) }, .says = "translation" },
	{ "no column", { HAS(ALL_TRAINED), HAS(0), {}, HAS(1) }, .says = "columns 0" },
	{ "a fifteenth column", { HAS(ALL_TRAINED), HAS(BIT(14)), {}, HAS(1) }, .says = "columns" },
	{ "no bank", { HAS(ALL_TRAINED), {}, HAS(0), HAS(1) }, .says = "no DRAM bank" },
	{ "all ones", { HAS(ALL_TRAINED), {}, HAS(U32_MAX), HAS(1) }, .says = "32 DRAM banks" },
	{ "a ninth controller", { HAS(ALL_TRAINED), {}, HAS(0x1fe), HAS(1) },
	  .says = "mask 0x1fe" },
	{ "two fused", { HAS(ALL_TRAINED), {}, HAS(0xfc), HAS(1) }, .says = "all but one" },
	{ "untrained", { HAS(0x5551), {}, HAS(ALL_GDDR), HAS(1) },
	  .says = "GDDR 1 is not trained" },
	{ "failed", { HAS(0x5565), {}, {}, HAS(1) }, .says = "GDDR 2 has an error" },
	{ "a fourth port", { HAS(ALL_TRAINED), {}, {}, HAS(1), HAS(0x30) },
	  .says = "port 3 for GDDR 1" },
};

TEST_ROWS(telemetry)
{
	struct ftt_grid grid = {};
	struct ftt_reason why;

	expect_outcome(test, ftt_grid_init(&grid, &ftt_blackhole, &row->tags, &why), &why, 0,
		       row->says);
	KUNIT_EXPECT_EQ(test, grid.width, row->width);
	KUNIT_EXPECT_EQ(test, grid.height, row->says ? 0 : 10);
	KUNIT_EXPECT_EQ(test, grid.banks.count, row->banks);
}

static const struct {
	const char *name;
	u32 column, row, xy;
} core_rows[] = {
	{ "the first", 0, 0, XY(1, 2) },
	{ "before the gap", 6, 3, XY(7, 5) },
	{ "after the gap", 7, 3, XY(10, 5) },
	{ "the last", 13, 9, XY(16, 11) },
};

TEST_ROWS(core)
{
	KUNIT_EXPECT_EQ(test, ftt_grid_core_xy(row->column, row->row), row->xy);
}

static const struct {
	const char *name;
	u32 gddr;
	struct ftt_tag ports;
	u32 bank, noc0, noc1;
} bank_rows[] = {
	{ "west", ALL_GDDR, {}, 0, XY(17, 12), XY(17, 13) },
	{ "the last in the west", ALL_GDDR, {}, 3, XY(17, 21), XY(17, 22) },
	{ "east counts backward", ALL_GDDR, {}, 4, XY(18, 14), XY(18, 13) },
	{ "port 2 in the west", ALL_GDDR, HAS(2), 0, XY(17, 14), XY(17, 13) },
	{ "port 2 in the east", ALL_GDDR, HAS(2 << 28), 7, XY(18, 21), XY(18, 22) },
	{ "NoC 1 gives way on port 1", ALL_GDDR, HAS(1 << 4), 1, XY(17, 16), XY(17, 15) },
	{ "fused in the west: east comes first", 0xfb, {}, 0, XY(17, 14), XY(17, 13) },
	{ "fused in the west: west comes last", 0xfb, {}, 4, XY(18, 12), XY(18, 13) },
	{ "GDDR 2 fused: bank 6 is GDDR 3", 0xfb, HAS(2 << 12), 6, XY(18, 20), XY(18, 19) },
	{ "GDDR 2 fused: bank 3 is GDDR 6", 0xfb, HAS(2 << 24), 3, XY(17, 21), XY(17, 22) },
	{ "GDDR 4 fused: bank 3 is GDDR 0", 0xef, HAS(2), 3, XY(17, 23), XY(17, 22) },
};

TEST_ROWS(bank)
{
	struct ftt_grid grid = board(test, ALL_COLUMNS, row->gddr, row->ports);

	KUNIT_EXPECT_EQ(test, ftt_grid_bank_xy(&grid, row->bank, 0), row->noc0);
	KUNIT_EXPECT_EQ(test, ftt_grid_bank_xy(&grid, row->bank, 1), row->noc1);
}

static void no_bank_is_the_fused_one(struct kunit *test)
{
	for (u32 fused = 0; fused < 8; fused++) {
		struct ftt_grid grid = board(test, ALL_COLUMNS, ALL_GDDR ^ BIT(fused),
					     (struct ftt_tag){});
		u32 seen = 0;

		for (u32 i = 0; i < grid.banks.count; i++)
			seen |= BIT(grid.bank_gddr[i]);
		KUNIT_EXPECT_EQ(test, seen, ALL_GDDR ^ BIT(fused));
	}
}

static const struct {
	const char *name;
	u32 columns, gddr;
	struct ftt_rect rect;
	u32 bank;
} nearest_rows[] = {
	{ "beside GDDR 1", ALL_COLUMNS, ALL_GDDR, { 0, 0, 1, 1 }, 1 },
	{ "beside GDDR 3", ALL_COLUMNS, ALL_GDDR, { 0, 3, 2, 2 }, 3 },
	{ "east of GDDR 6", ALL_COLUMNS, ALL_GDDR, { 7, 6, 1, 1 }, 6 },
	{ "round the torus", ALL_COLUMNS, ALL_GDDR, { 13, 2, 1, 1 }, 2 },
	{ "fused columns shift the cores", 0x3faa, ALL_GDDR, { 3, 6, 1, 1 }, 6 },
	{ "a fused bank renumbers them", ALL_COLUMNS, 0xfe, { 0, 0, 1, 1 }, 4 },
};

TEST_ROWS(nearest)
{
	struct ftt_grid grid = board(test, row->columns, row->gddr, (struct ftt_tag){});

	KUNIT_EXPECT_EQ(test, ftt_grid_nearest_bank(&grid, &row->rect), row->bank);
}

static const struct {
	const char *name;
	u32 cores;
	const char *shapes;
} shapes_rows[] = {
	{ "none", 0, "" },
	{ "one", 1, "1x1 " },
	{ "squarest, then wider", 12, "4x3 3x4 6x2 2x6 12x1 " },
	{ "a prime that fits", 7, "7x1 1x7 " },
	{ "a prime that does not", 13, "7x2 2x7 " },
	{ "a square", 64, "8x8 " },
	{ "rounded up by seven", 101, "12x9 " },
	{ "all", 120, "12x10 " },
	{ "more than all", 121, "" },
	{ "far more", U32_MAX, "" },
};

TEST_ROWS(shapes)
{
	struct ftt_rect found[FTT_GRID_ROWS];
	struct ftt_grid grid = p150(test);
	u32 count = ftt_grid_shapes(&grid, row->cores, found), used = 0;
	char text[80] = "";

	for (u32 i = 0; i < count; i++)
		used += sprintf(text + used, "%ux%u ", found[i].width, found[i].height);
	KUNIT_EXPECT_STREQ(test, text, row->shapes);
}

static const struct {
	const char *name;
	u16 busy[FTT_GRID_ROWS];
	struct ftt_rect rect;
	bool fits;
} find_rows[] = {
	{ "the whole card", {}, { 0, 0, 12, 10 }, true },
	{ "not with one core gone", { [5] = BIT(5) }, { 0, 0, 12, 10 } },
	{ "wider than the card", {}, { 0, 0, 13, 1 } },
	{ "a width that wraps", {}, { 0, 0, U32_MAX, 1 } },
	{ "no rows", {}, { 0, 0, 1, 0 } },
	{ "a hole before open space", { [8] = 0xe00, [9] = 0xa00 }, { 10, 9, 1, 1 }, true },
	{ "along the column already broken", { 1 }, { 0, 1, 1, 1 }, true },
};

TEST_ROWS(find)
{
	struct ftt_rect rect = { .width = row->rect.width, .height = row->rect.height };
	struct ftt_grid grid = p150(test);

	KUNIT_EXPECT_EQ(test, ftt_grid_find(&grid, row->busy, &rect), row->fits);
	KUNIT_EXPECT_MEMEQ(test, &rect, &row->rect, sizeof(rect));
}

static bool all_free(const u16 *busy, u32 left, u32 top, const struct ftt_rect *shape)
{
	for (u32 y = top; y < top + shape->height; y++)
		for (u32 x = left; x < left + shape->width; x++)
			if (x >= 12 || y >= 10 || busy[y] & BIT(x))
				return false;
	return true;
}

static void room_is_found_whenever_there_is_any(struct kunit *test)
{
	struct rnd_state random = seeded(3);
	struct ftt_grid grid = p150(test);
	u16 busy[FTT_GRID_ROWS] = {};

	for (u32 step = 0; step < 2000; step++) {
		struct ftt_rect rect = { .width = 1 + below(&random, 5),
					 .height = 1 + below(&random, 4) };
		bool any = false;

		for (u32 i = 0; i < 120; i++)
			any |= all_free(busy, i % 12, i / 12, &rect);
		KUNIT_ASSERT_EQ(test, ftt_grid_find(&grid, busy, &rect), any);
		if (!any) {
			busy[below(&random, 10)] &= prandom_u32_state(&random) & BIT(step % 12);
			continue;
		}
		KUNIT_ASSERT_TRUE(test, all_free(busy, rect.x, rect.y, &rect));
		for (u32 y = rect.y; y < rect.y + rect.height; y++)
			busy[y] |= ftt_rect_mask(&rect);
	}
}

static struct kunit_case cases[] = {
	ROWS(telemetry),
	ROWS(core),
	ROWS(bank),
	KUNIT_CASE(no_bank_is_the_fused_one),
	ROWS(nearest),
	ROWS(shapes),
	ROWS(find),
	KUNIT_CASE(room_is_found_whenever_there_is_any),
	{}
};

SUITE(grid, cases);
