// SPDX-License-Identifier: GPL-2.0-only
/* Ring counters and completion tokens, across wrap-around. */
#include "ring.h"
#include "suite.h"

#define SLOTS	1024
#define WRAP	BIT_ULL(32)

static const struct {
	const char *name;
	u32 pushed, completed, slot, used;
} counters_rows[] = {
	{ "empty", 0, 0, 0, 0 },
	{ "full", SLOTS, 0, 0, SLOTS },
	{ "past the last slot", SLOTS + 1, SLOTS - 2, 1, 3 },
	{ "about to wrap", U32_MAX, U32_MAX - 1, SLOTS - 1, 1 },
	{ "one counter wrapped", 2, U32_MAX - 2, 2, 5 },
	{ "full across the wrap", SLOTS - 1, U32_MAX, SLOTS - 1, SLOTS },
};

TEST_ROWS(counters)
{
	KUNIT_EXPECT_EQ(test, ftt_ring_slot(row->pushed, SLOTS), row->slot);
	KUNIT_EXPECT_EQ(test, ftt_ring_used(row->pushed, row->completed), row->used);
	KUNIT_EXPECT_EQ(test, ftt_ring_space(row->pushed, row->completed, SLOTS),
			SLOTS - row->used);
}

static const struct {
	const char *name;
	u32 nonce;
	u64 completed, pushed;
	u32 token;
	bool valid;
	u64 after;
} token_rows[] = {
	{ "no progress", 5000, 3, 9, 5003, true, 3 },
	{ "some", 5000, 3, 9, 5005, true, 5 },
	{ "all", 5000, 3, 9, 5009, true, 9 },
	{ "a job never given", 5000, 3, 9, 5010, false, 3 },
	{ "backward", 5000, 3, 9, 5002, false, 3 },
	{ "progress while idle", 5000, 9, 9, 5010, false, 9 },
	{ "zero", 5000, 0, SLOTS, 0, false, 0 },
	{ "all ones", 5000, 0, SLOTS, U32_MAX, false, 0 },
	{ "without the nonce", 5000, 3, 9, 5, false, 3 },
	{ "the token wraps", U32_MAX - 1, 1, 9, 2, true, 4 },
	{ "the low word wraps", 5000, WRAP - 2, WRAP + 5, 5003, true, WRAP + 3 },
	{ "backward over the wrap", 5000, WRAP + 1, WRAP + 5, 4999, false, WRAP + 1 },
};

TEST_ROWS(token)
{
	u64 completed = row->completed;

	KUNIT_EXPECT_EQ(test, ftt_ring_complete(row->nonce, &completed, row->pushed, row->token),
			row->valid);
	KUNIT_EXPECT_EQ(test, completed, row->after);
	if (row->valid)
		KUNIT_EXPECT_EQ(test, ftt_ring_token(row->nonce, completed), row->token);
}

static const struct {
	const char *name;
	u64 first;
	u32 nonce;
} laps_rows[] = {
	{ "from the start", 1, 5000 },
	{ "the token wraps", 1, -2 * SLOTS },
	{ "the counters wrap", WRAP - 2 * SLOTS - 3, 5000 },
};

/* A host that keeps the ring full and a core that empties it unevenly, for several laps. */
TEST_ROWS(laps)
{
	u32 *ring = kunit_kcalloc(test, SLOTS, sizeof(*ring), GFP_KERNEL), job = row->first;
	u64 pushed = row->first, completed = pushed;
	struct rnd_state random = seeded(7);

	KUNIT_ASSERT_NOT_NULL(test, ring);
	while (completed < row->first + 6 * SLOTS) {
		for (u32 room = ftt_ring_space(pushed, completed, SLOTS); room; room--, pushed++)
			ring[ftt_ring_slot(pushed, SLOTS)] = pushed;
		KUNIT_ASSERT_EQ(test, pushed - completed, SLOTS);
		for (u32 left = below(&random, SLOTS / 2); left; left--, job++)
			KUNIT_ASSERT_EQ(test, ring[job % SLOTS], job);
		KUNIT_ASSERT_TRUE(test, ftt_ring_complete(row->nonce, &completed, pushed,
							  row->nonce + job));
		KUNIT_ASSERT_EQ(test, (u32)completed, job);
	}
}

static struct kunit_case cases[] = {
	ROWS(laps),
	ROWS(counters),
	ROWS(token),
	{}
};

SUITE(ring, cases);
