// SPDX-License-Identifier: GPL-2.0-only
/* Bump arenas and bank counts. Figures are spelled out, so that a moved constant shows. */
#include <linux/sizes.h>

#include "arena.h"
#include "suite.h"

#define L1_TOP		(1536 * SZ_1K)
#define L1_FLOOR	0x9f80
#define BANK_BYTES	0xff000000ULL

static const struct ftt_banks seven = { .count = 7, .bytes = BANK_BYTES };

static const struct {
	const char *name;
	u32 arch_banks, live;
	const char *says;
} bank_count_rows[] = {
	{ "all eight", 8, 8 },
	{ "one fused", 8, 7 },
	{ "table above the capacity", 12, 8, "table for Other has 12 DRAM banks; the driver's" },
	{ "count above the capacity", 8, 9, "reports 9 DRAM banks; the driver's capacity is 8" },
	{ "count above the architecture's", 6, 7, "Other has only 6" },
	{ "none", 8, 0, "no DRAM bank" },
};

TEST_ROWS(bank_count)
{
	const struct ftt_arch arch = { "Other", row->arch_banks, SZ_1G };
	struct ftt_banks banks = {};
	struct ftt_reason why;

	expect_outcome(test, ftt_banks_init(&banks, &arch, row->live, &why), &why, 0, row->says);
	KUNIT_EXPECT_EQ(test, banks.count, row->says ? 0 : row->live);
	KUNIT_EXPECT_EQ(test, banks.bytes, row->says ? 0 : SZ_1G);
}

static void banks_are_unusable_before_telemetry(struct kunit *test)
{
	struct ftt_banks unread = {};
	struct ftt_arena arena;
	struct ftt_reason why;

	expect_outcome(test, ftt_arena_init_dram(&arena, &unread, 0, 0, SZ_4K, &why), &why, 0,
		       "not been read from telemetry");
}

static void blackhole_has_eight_banks(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, ftt_blackhole.banks, 8);
	KUNIT_EXPECT_EQ(test, ftt_blackhole.bank_bytes, BANK_BYTES);
}

static int init(struct ftt_arena *arena, enum ftt_space space, u32 bank, u64 floor, u64 ceiling,
		struct ftt_reason *why)
{
	if (space == FTT_SPACE_L1)
		return ftt_arena_init_l1(arena, bank, floor, ceiling, why);
	return ftt_arena_init_dram(arena, &seven, bank, floor, ceiling, why);
}

static const struct {
	const char *name;
	enum ftt_space space;
	u32 bank;
	u64 floor, ceiling, free;
	const char *says;
} bounds_rows[] = {
	{ "all of L1", FTT_SPACE_L1, 0, L1_FLOOR, L1_TOP, 1532032 },
	{ "L1 floor rounds up to 16", FTT_SPACE_L1, 0, L1_FLOOR + 1, L1_TOP, 1532016 },
	{ "L1 floor in the firmware", FTT_SPACE_L1, 0, L1_FLOOR - 1, L1_TOP, 0, "firmware" },
	{ "L1 floor at the top", FTT_SPACE_L1, 0, L1_TOP, L1_TOP, 0, "leaves nothing" },
	{ "L1 floor rounds to the top", FTT_SPACE_L1, 0, L1_TOP - 15, L1_TOP, 0, "leaves nothing" },
	{ "L1 floor would wrap", FTT_SPACE_L1, 0, U64_MAX, L1_TOP, 0, "leaves nothing" },
	{ "1497 KiB overshoots L1", FTT_SPACE_L1, 0, L1_FLOOR, L1_FLOOR + 1497 * SZ_1K, 0,
	  "above" },
	{ "L1 has one bank", FTT_SPACE_L1, 1, L1_FLOOR, L1_TOP, 0, "only bank 0" },
	{ "a whole bank", FTT_SPACE_DRAM, 6, 0, BANK_BYTES, BANK_BYTES },
	{ "DRAM floor rounds up to 64", FTT_SPACE_DRAM, 0, 1, SZ_4K, SZ_4K - 64 },
	{ "more than a bank", FTT_SPACE_DRAM, 0, 0, BANK_BYTES + 1, 0, "above" },
	{ "the fused bank", FTT_SPACE_DRAM, 7, 0, SZ_4K, 0, "no bank 7" },
};

TEST_ROWS(bounds)
{
	struct ftt_arena arena = {};
	struct ftt_reason why;

	expect_outcome(test, init(&arena, row->space, row->bank, row->floor, row->ceiling, &why),
		       &why, 0, row->says);
	KUNIT_EXPECT_EQ(test, ftt_arena_free_bytes(&arena), row->free);
	KUNIT_EXPECT_EQ(test, ftt_arena_used_bytes(&arena), 0);
	KUNIT_EXPECT_EQ(test, arena.live, 0);
}

/* 4 KiB from 64 KiB, in bank 3 or in L1. */
static struct ftt_arena small_arena(struct kunit *test, enum ftt_space space)
{
	struct ftt_arena arena;
	struct ftt_reason why;

	KUNIT_ASSERT_EQ(test, init(&arena, space, space == FTT_SPACE_L1 ? 0 : 3, SZ_64K,
				   SZ_64K + SZ_4K, &why), 0);
	return arena;
}

static struct ftt_block take(struct kunit *test, struct ftt_arena *arena, u64 bytes)
{
	struct ftt_block block;
	struct ftt_reason why;

	KUNIT_ASSERT_EQ(test, ftt_arena_alloc(arena, bytes, 0, &block, &why), 0);
	return block;
}

/* Each follows a block of one byte. */
static const struct {
	const char *name;
	enum ftt_space space;
	u64 bytes, alignment, offset, reserved;
	const char *says;
	int err;
} allocate_rows[] = {
	{ "L1 rounds to 16", FTT_SPACE_L1, 17, 0, 16, 32 },
	{ "DRAM rounds to 64", FTT_SPACE_DRAM, 65, 0, 64, 128 },
	{ "more alignment", FTT_SPACE_L1, 16, 64, 64, 16 },
	{ "less alignment is no less", FTT_SPACE_DRAM, 1, 2, 64, 64 },
	{ "all that is left", FTT_SPACE_L1, 4080, 0, 16, 4080 },
	{ "one byte too many", FTT_SPACE_L1, 4081, .says = "4080 free: 16 short", -ENOMEM },
	{ "no room once aligned", FTT_SPACE_L1, 4080, 64, .says = "48 short", -ENOMEM },
	{ "the largest alignment", FTT_SPACE_L1, 1, BIT_ULL(63), .says = "short", -ENOMEM },
	{ "zero", FTT_SPACE_DRAM, 0, .says = "zero" },
	{ "rounding wraps", FTT_SPACE_DRAM, U64_MAX, .says = "wraps" },
	{ "the end wraps", FTT_SPACE_DRAM, U64_MAX - SZ_4K, .says = "wraps" },
	{ "odd alignment", FTT_SPACE_L1, 1, 48, .says = "power of two" },
};

TEST_ROWS(allocate)
{
	struct ftt_arena arena = small_arena(test, row->space);
	struct ftt_block first = take(test, &arena, 1), block = first;
	struct ftt_reason why;

	expect_outcome(test, ftt_arena_alloc(&arena, row->bytes, row->alignment, &block, &why),
		       &why, row->err, row->says);
	if (row->says) {
		KUNIT_EXPECT_MEMEQ(test, &block, &first, sizeof(block));
	} else {
		KUNIT_EXPECT_EQ(test, block.space, row->space);
		KUNIT_EXPECT_EQ(test, block.bank, arena.bank);
		KUNIT_EXPECT_EQ(test, block.address, SZ_64K + row->offset);
		KUNIT_EXPECT_EQ(test, block.bytes, row->bytes);
		KUNIT_EXPECT_EQ(test, block.reserved_bytes, row->reserved);
		KUNIT_EXPECT_EQ(test, ftt_arena_used_bytes(&arena), row->offset + row->reserved);
		KUNIT_EXPECT_EQ(test, ftt_arena_free(&arena, &block, &why), 0);
	}
	KUNIT_EXPECT_EQ(test, ftt_arena_used_bytes(&arena), first.reserved_bytes);
	KUNIT_EXPECT_EQ(test, arena.live, 1);
}

/* Of three blocks of 100 bytes the last @freed are freed; then @block, with @delta added. */
static const struct {
	const char *name;
	u32 freed, block;
	struct ftt_block delta;
	const char *says;
} bad_free_rows[] = {
	{ "out of order", 0, 1, {}, "out of order: expected the block that ends at 0x10180" },
	{ "twice", 1, 2, {}, "twice: expected the block that ends at 0x10100" },
	{ "empty", 3, 0, {}, "empty" },
	{ "another bank", 0, 2, { .bank = 1 }, "expected one in DRAM bank 3" },
	{ "another space", 0, 2, { .space = -1 }, "foreign" },
	{ "forged size", 0, 2, { .bytes = 1 }, "forged" },
	{ "forged to span two", 0, 2, { .address = -128, .reserved_bytes = 128 }, "forged" },
	{ "forged cursor", 0, 2, { .previous = -64 }, "forged" },
};

TEST_ROWS(bad_free)
{
	struct ftt_arena arena = small_arena(test, FTT_SPACE_DRAM);
	struct ftt_block blocks[3], bad;
	struct ftt_reason why;

	for (u32 i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = take(test, &arena, 100);
	for (u32 i = 0; i < row->freed; i++)
		KUNIT_ASSERT_EQ(test, ftt_arena_free(&arena, &blocks[2 - i], &why), 0);

	bad = blocks[row->block];
	bad.space += row->delta.space;
	bad.bank += row->delta.bank;
	bad.address += row->delta.address;
	bad.bytes += row->delta.bytes;
	bad.reserved_bytes += row->delta.reserved_bytes;
	bad.previous += row->delta.previous;
	expect_outcome(test, ftt_arena_free(&arena, &bad, &why), &why, 0, row->says);
	KUNIT_EXPECT_EQ(test, arena.live, 3 - row->freed);
	KUNIT_EXPECT_EQ(test, ftt_arena_used_bytes(&arena), 128 * arena.live);
}

static const struct {
	const char *name;
	u32 live;
	u64 offset, bytes;
	const char *says;
} named_by_a_client_rows[] = {
	{ "the latest", 2, 128, 100 },
	{ "an earlier one", 2, 0, 100, "expected the block at offset 128" },
	{ "another size", 2, 128, 128, "expected 100 bytes" },
	{ "none is live", 0, 0, 100, "empty" },
};

TEST_ROWS(named_by_a_client)
{
	struct ftt_arena arena = small_arena(test, FTT_SPACE_DRAM);
	struct ftt_block latest;
	struct ftt_reason why;

	for (u32 i = 0; i < row->live; i++)
		latest = take(test, &arena, 100);
	expect_outcome(test, ftt_arena_check_latest(&arena, row->live ? &latest : NULL, row->offset,
						    row->bytes, &why), &why, 0, row->says);
}

static const struct {
	const char *name;
	enum ftt_space space;
	u32 unit, seed;
} random_sequence_rows[] = {
	{ "L1", FTT_SPACE_L1, 16, 1 },
	{ "DRAM", FTT_SPACE_DRAM, 64, 2 },
};

/* The reference is a stack of ends, found by counting bytes one at a time. */
TEST_ROWS(random_sequence)
{
	struct ftt_block *blocks = kunit_kcalloc(test, SZ_4K / 16 + 1, sizeof(*blocks), GFP_KERNEL);
	struct ftt_arena arena = small_arena(test, row->space);
	struct rnd_state random = seeded(row->seed);
	u16 ends[SZ_4K / 16 + 1] = {};
	u32 live = 0, refused = 0;
	struct ftt_reason why;

	KUNIT_ASSERT_NOT_NULL(test, blocks);
	for (u32 step = 0; step < 20000; step++) {
		u32 action = below(&random, 100), bytes = 1 + below(&random, 400);
		u32 alignment = BIT(below(&random, 9)), start = ends[live], end;

		while (start % alignment || start % row->unit)
			start++;
		for (end = start + bytes; end % row->unit;)
			end++;

		if (action < 55) {
			KUNIT_ASSERT_EQ(test, ftt_arena_alloc(&arena, bytes, alignment,
							      &blocks[live], &why),
					end > SZ_4K ? -ENOMEM : 0);
			refused += end > SZ_4K;
			if (end <= SZ_4K) {
				KUNIT_ASSERT_EQ(test, blocks[live].address, SZ_64K + start);
				ends[++live] = end;
			}
		} else if (action < 99 && live) {
			u32 which = action < 90 ? live - 1 : below(&random, live);

			KUNIT_ASSERT_EQ(test, ftt_arena_free(&arena, &blocks[which], &why),
					which == live - 1 ? 0 : -EINVAL);
			live -= which == live - 1;
		} else {
			ftt_arena_reset(&arena);
			live = 0;
		}
		KUNIT_ASSERT_EQ(test, arena.live, live);
		KUNIT_ASSERT_EQ(test, ftt_arena_used_bytes(&arena), ends[live]);
		KUNIT_ASSERT_EQ(test, ftt_arena_free_bytes(&arena), SZ_4K - ends[live]);
	}
	KUNIT_EXPECT_GT(test, refused, 100);
}

static struct kunit_case cases[] = {
	ROWS(bank_count),
	KUNIT_CASE(banks_are_unusable_before_telemetry),
	KUNIT_CASE(blackhole_has_eight_banks),
	ROWS(bounds),
	ROWS(allocate),
	ROWS(bad_free),
	ROWS(named_by_a_client),
	ROWS(random_sequence),
	{}
};

SUITE(arena, cases);
