// SPDX-License-Identifier: GPL-2.0-only
/* Products slow down while the card's firmware asks for less power. */
#include "selftest.h"

/* The percentage of a product's clocks in which the matrix unit works. */
static long long busy_percent(const struct tt_group *group)
{
	struct problem problem = { .type = DRM_FTT_OP_MATMUL, .m = 256, .k = 256, .n = 256 };
	long long percent;

	problem_prepare(group, &problem);
	/* The first run loads the program and zeroes the output. */
	OK(EXECUTE(group, problem.op));
	sim("stats-reset");
	OK(EXECUTE(group, problem.op));
	percent = 100 * sim_value("stats", "matrix_busy") / sim_value("stats", "clocks");
	problem_check(group, &problem);
	return percent;
}

TEST(a_product_runs_at_a_third_while_the_word_is_odd, .needs = NEEDS_MODEL)
{
	struct tt_group group;

	/* Booting the cores must not lose the request. */
	sim("throttle 1");
	group = new_group(open_card(), 1, 0);
	CHECK_OP(busy_percent(&group), <=, 36);
	/* The word is now even, but not zero. */
	sim("throttle 0");
	CHECK_OP(busy_percent(&group), >=, 60);
}
