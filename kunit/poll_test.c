// SPDX-License-Identifier: GPL-2.0-only
/* How late the completion timer sees the end of a job. */
#include <linux/time64.h>

#include "poll.h"
#include "suite.h"

/* Follows the timer through one job. Returns the age at which it sees the end. */
static u64 seen_at(u64 length, u64 expected, u32 *looks)
{
	u64 age = FTT_POLL_MIN_NS;

	for (*looks = 1; age < length; ++*looks)
		age += ftt_poll_delay(age, expected);
	return age;
}

static const struct {
	const char *name;
	u64 length_us;
	u32 jitter_percent, most_looks;
} repeated_rows[] = {
	{ "8 ms", 8000, 0, 70 },
	{ "8 ms, varying", 8000, 2, 70 },
	{ "a small model's token", 6400, 2, 70 },
	{ "a large model's token", 18000, 2, 80 },
	{ "a prompt", 500000, 2, 600 },
};

/* Every length near the row's, so that none is lucky in where the timer's steps fall. */
TEST_ROWS(repeated)
{
	struct rnd_state state = seeded(1);

	for (u64 usual = row->length_us * NSEC_PER_USEC, i = 0; i < 100; i++, usual += usual / 1000) {
		u32 looks, jitter = div_u64(usual * row->jitter_percent, 100);
		u64 seen = seen_at(usual, 0, &looks);

		for (u32 run = 0; run < 20; run++) {
			u64 length = usual + below(&state, jitter + 1);

			seen = seen_at(length, seen, &looks);
			KUNIT_ASSERT_LE(test, (seen - length) * 100, length);
			KUNIT_ASSERT_LE(test, looks, row->most_looks + i);
		}
	}
}

static void a_wrong_guess_costs_nothing(struct kunit *test)
{
	struct rnd_state state = seeded(2);

	for (u32 i = 0; i < 1000; i++) {
		u64 length = below(&state, 20 * NSEC_PER_MSEC), guess = below(&state, 20 * NSEC_PER_MSEC);
		u32 looks;

		KUNIT_ASSERT_LE(test, seen_at(length, guess, &looks) - length,
				clamp(length / FTT_POLL_COARSE, FTT_POLL_MIN_NS, FTT_POLL_MAX_NS));
	}
}

static struct kunit_case cases[] = { ROWS(repeated), KUNIT_CASE(a_wrong_guess_costs_nothing), {} };

SUITE(poll, cases);
