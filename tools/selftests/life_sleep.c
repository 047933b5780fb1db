// SPDX-License-Identifier: GPL-2.0-only
/* DRAM buffers come through a suspend in which the card loses its power. */
#include "share.h"

#define BUFFERS		24
#define MOST_BYTES	(96 * KIB)
#define UNOWNED_ADDRESS	GIB

/* The chip really has forgotten what nobody saved. */
static void sleep_without_power(void)
{
	soil(0, UNOWNED_ADDRESS, PAGE);
	sim("fault power-loss");
	OK(suspend());
	CHECK_OP(peek(0, UNOWNED_ADDRESS), !=, REPEATED(DIRT));
}

TEST(buffers_of_every_client_keep_their_bytes, .needs = NEEDS_MODEL)
{
	static const enum drm_ftt_placement placements[] = {
		DRM_FTT_PLACE_BANK, DRM_FTT_PLACE_DRAM, DRM_FTT_PLACE_INTERLEAVED,
	};
	static u8 data[BUFFERS][MOST_BYTES];
	struct tt_group groups[] = { new_group(open_card(), 1, 0), new_group(open_card(), 1, 0) };
	const int fds[] = { groups[0].fd, groups[1].fd };
	u32 resets = card_info(fds[0]).resets;
	struct tt_buffer buffers[BUFFERS], unused;

	random_bytes(data, sizeof(data));
	for (u32 i = 0; i < BUFFERS; i++) {
		buffers[i] = new_buffer(fds[i % 2], random_in(1, MOST_BYTES >> random_in(0, 8)),
					placements[i % ARRAY_SIZE(placements)], 0);
		upload(&groups[i % 2], tt_at(&buffers[i], 0), data[i], buffers[i].size);
	}
	/* The banks then have holes. */
	for (u32 i = 0; i < BUFFERS; i += 5)
		OK(tt_buffer_close(fds[i % 2], &buffers[i]));
	unused = new_buffer(fds[0], MOST_BYTES, DRM_FTT_PLACE_INTERLEAVED, 0);
	CHECK_EQ(suspend(), -EBUSY);

	for (u32 round = 0; round < 2; round++) {
		for (u32 i = 0; i < ARRAY_SIZE(groups); i++)
			OK(tt_group_destroy(&groups[i]));
		sleep_without_power();
		for (u32 i = 0; i < ARRAY_SIZE(groups); i++)
			groups[i] = new_group(fds[i], 1, 0);
		for (u32 i = 0; i < BUFFERS; i++) {
			context("suspend %u, buffer %u", round, i);
			if (buffers[i].handle)
				CHECK_SAME(download(&groups[i % 2], tt_at(&buffers[i], 0), buffers[i].size),
					   data[i], buffers[i].size);
		}
		check_reads(&groups[0], tt_at(&unused, 0), 0, unused.size);
	}
	CHECK_EQ(card_info(fds[0]).resets, resets);
	CHECK(accounts_add_up(fds[0]));
}

TEST(a_large_buffer_that_is_being_zeroed_is_zero_afterwards, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_buffer large = new_buffer(fd, BACKGROUND_BYTES, DRM_FTT_PLACE_BANK, 0);
	struct tt_group group;

	sleep_without_power();
	group = new_group(fd, 1, 0);
	for (u64 end = large.size / 8; end <= large.size; end += large.size / 8)
		check_reads(&group, tt_at(&large, end - PAGE), 0, PAGE);
}

TEST(more_than_the_host_may_hold_refuses_the_suspend_and_loses_nothing, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 1, 0);
	struct tt_buffer dram = new_buffer(fd, 8 * MIB, DRM_FTT_PLACE_INTERLEAVED, 0);

	OK(EXECUTE(&group, tt_op_fill(tt_at(&dram, 0), REPEATED('x'), PAGE)));
	OK(tt_group_destroy(&group));
	set_parameter("host_limit_mb", 4);
	sim("fault power-loss");
	kernel_log();
	CHECK_EQ(suspend(), -ENOMEM);
	CHECK(strstr(kernel_log(), "host_limit_mb"));
	new_buffer(fd, 3 * MIB, DRM_FTT_PLACE_HOST, 0);
	group = new_group(fd, 1, 0);
	check_reads(&group, tt_at(&dram, 0), 'x', PAGE);
}
