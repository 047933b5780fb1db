/* SPDX-License-Identifier: GPL-2.0-only */
/* What the suites share. */
#ifndef FTT_SUITE_H
#define FTT_SUITE_H

#include <kunit/test.h>
#include <linux/prandom.h>

#include "reason.h"

/*
 * Defines a test that runs once for each row of the array NAME_rows, whose rows have a name.
 * The body that follows sees `test` and `row`. ROWS(NAME) lists it among the cases.
 */
#define TEST_ROWS(NAME)								\
	KUNIT_ARRAY_PARAM_DESC(NAME, NAME##_rows, name)				\
	static void NAME##_row(struct kunit *test, typeof(&NAME##_rows[0]) row); \
	static void NAME(struct kunit *test)					\
	{									\
		NAME##_row(test, test->param_value);				\
	}									\
	static void NAME##_row(struct kunit *test, typeof(&NAME##_rows[0]) row)

#define ROWS(NAME)	KUNIT_CASE_PARAM(NAME, NAME##_gen_params)

#define SUITE(NAME, cases)							\
	static struct kunit_suite NAME##_suite = {				\
		.name = "ftt_" #NAME, .test_cases = cases,			\
	};									\
	kunit_test_suite(NAME##_suite)

/* Success if @says is NULL; otherwise @want, or else -EINVAL, with @says in the reason. */
static inline void expect_outcome(struct kunit *test, int err, const struct ftt_reason *why,
				  int want, const char *says)
{
	KUNIT_EXPECT_EQ_MSG(test, err, says ? want ?: -EINVAL : 0, "%s",
			    err ? why->text : "accepted");
	if (err && says)
		KUNIT_EXPECT_TRUE_MSG(test, strstr(why->text, says), "no '%s' in '%s'", says,
				      why->text);
}

/* The same sequence in every run. */
static inline struct rnd_state seeded(u64 seed)
{
	struct rnd_state state;

	prandom_seed_state(&state, seed);
	return state;
}

static inline u32 below(struct rnd_state *state, u32 bound)
{
	return prandom_u32_state(state) % bound;
}

#endif
