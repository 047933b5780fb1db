// SPDX-License-Identifier: GPL-2.0-only
/* Exclusive requests neither strand shared groups nor starve behind them. */
#include "turn.h"

TEST(a_group_is_sized_to_the_cores_that_are_left)
{
	int fd = open_card(), fenced;
	struct tt_group group, last;

	OK(tt_group_create(fd, &group, 13, 0, ELASTIC));
	CHECK(group.width * group.height == 12 || group.width == 13);
	OK(tt_group_destroy(&group));
	fenced = fence(3, 2);
	OK(tt_group_create(fd, &group, UINT32_MAX, KIB, ELASTIC));
	CHECK(group.width == 3 && group.height == 2 && group.status->cores == 6);
	check_matmul(&group);
	REFUSED(tt_group_create(fd, &last, 7, 0, SHARED), EBUSY, "rectangle");
	OK(tt_group_destroy(&group));
	last = new_group(fenced, 6, 0);
	REFUSED(tt_group_create(fd, &group, UINT32_MAX, 0, ELASTIC), EBUSY, "0 cores are free");
}

TEST(a_busy_group_moves_aside_at_once)
{
	struct tt_group exclusive, rest;
	struct counter hog;

	fence(4, 1);
	set_parameter("slice_ms", LONG_SLICE_MS);
	/* The hog starts on the very cores that a request is given first. */
	exclusive = new_group(open_card(), 2, 0);
	rest = new_group(exclusive.fd, 2, 0);
	OK(tt_group_destroy(&exclusive));
	hog = new_counter(new_shared(open_card(), 2, 1, COUNTER_BYTES), 20, true);
	count(&hog, 1);
	check_count(&hog);
	OK(tt_group_destroy(&rest));
	for (u32 i = 0; i < 4; i++) {
		count(&hog, 2);
		exclusive = new_group(open_card(), 2, 0);
		check_matmul(&exclusive);
		check_count(&hog);
		OK(tt_group_destroy(&exclusive));
	}
	CHECK_OP(sight(hog.group.fd).turns, >, 1);
}

static void wait_for_a_core(void *fd)
{
	struct tt_group group;

	OK(tt_group_create(*(int *)fd, &group, 1, 0, DRM_FTT_GROUP_WAIT));
	check_matmul(&group);
}

TEST(a_request_that_would_strand_a_group_waits_for_its_end)
{
	int fd = open_card();
	struct tt_group shared, exclusive;
	pid_t waiter;

	fence(3, 1);
	shared = new_shared(open_card(), 2, 1, 0);
	new_group(fd, 1, 0);
	REFUSED(tt_group_create(fd, &exclusive, 1, 0, 0), EBUSY, "shared groups need");
	waiter = spawn(wait_for_a_core, &fd);
	EVENTUALLY(fdinfo_figure(fd, "foundry_tt-waiting-cores:") == 1);
	check_matmul(&shared);
	OK(tt_group_destroy(&shared));
	join(waiter);
}

TEST(an_elastic_group_shrinks_in_mid_job_and_grows_again)
{
	int fd = open_card();
	struct tt_group group, exclusive[2];
	struct counter counter;

	fence(4, 2);
	switch_constantly();
	OK(tt_group_create(open_card(), &group, UINT32_MAX, 0, ELASTIC));
	counter = new_counter(group, 10, false);
	for (u32 round = 0; round < rounds(2, 20); round++) {
		count(&counter, 3);
		exclusive[0] = new_group(fd, 1, 0);
		EVENTUALLY(group.status->cores == 6);
		count(&counter, 1);
		exclusive[1] = new_group(fd, 4, 0);
		REFUSED(tt_group_create(fd, &(struct tt_group){}, 2, 0, 0), EBUSY, "shared groups");
		check_count(&counter);
		CHECK_OP(group.status->cores, <=, 3);
		/* New buffers are zeroed, and new lists planned, for the cores that it has now. */
		check_matmul(&group);
		check_matmul(&exclusive[1]);
		count(&counter, 3);
		OK(tt_group_destroy(&exclusive[0]));
		OK(tt_group_destroy(&exclusive[1]));
		EVENTUALLY(group.status->cores == 8);
		check_count(&counter);
	}
}

TEST(the_background_zeroing_gives_its_core_up, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group group;

	fence(1, 1);
	new_buffer(fd, 64 * BACKGROUND_BYTES, DRM_FTT_PLACE_INTERLEAVED, 0);
	EVENTUALLY(sim_value("stats", "running_tiles") == card_info(fd).cores);
	group = new_shared(fd, 1, 1, 0);
	check_matmul(&group);
}

TEST(the_last_group_leaves_its_cores_in_reset, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group groups[] = { new_shared(fd, 2, 2, 0), new_shared(fd, 3, 1, 0) };

	for (u32 i = 0; i < ARRAY_SIZE(groups); i++) {
		check_matmul(&groups[i]);
		OK(tt_group_destroy(&groups[i]));
	}
	CHECK_EQ(sim_value("stats", "running_tiles"), 0);
}

TEST(a_new_group_avoids_a_core_that_turns_out_sick, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group group;

	fence(3, 1);
	group = new_shared(fd, 1, 1, 0);
	sim("fault core-config %u %u 71 %u", noc_x(&group), noc_y(&group), 1 << 19);
	OK(tt_group_destroy(&group));
	OK(tt_group_create(fd, &group, UINT32_MAX, KIB, ELASTIC));
	CHECK_EQ(group.width, 2);
	check_matmul(&group);
	CHECK_EQ(card_info(fd).quarantined_cores, 1);
	OK(tt_reset(fd));
}
