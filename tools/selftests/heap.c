// SPDX-License-Identifier: GPL-2.0-only
/* Where buffers of card memory go, and what is said when they cannot. */
#include <foundry_tt/l1.h>

#include "selftest.h"

#define BANK_BYTES	(4080 * MIB)
#define SLOTS		64

static struct drm_ftt_bank_info bank_info(int fd, u32 bank)
{
	struct drm_ftt_bank_info info;

	OK(tt_query(fd, DRM_FTT_QUERY_BANK, bank, &info, sizeof(info)));
	return info;
}

static struct tt_buffer in_bank(int fd, u64 size, u32 bank)
{
	return new_buffer(fd, size, DRM_FTT_PLACE_BANK, bank);
}

TEST(a_named_bank_is_the_one_given)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 1, 0);
	u32 banks = card_info(fd).dram_banks;
	struct tt_buffer buffer;

	for (u32 bank = 0; bank < banks; bank++) {
		buffer = in_bank(fd, 100, bank);
		CHECK_EQ(buffer.bank, bank);
		CHECK_EQ(buffer.reserved_bytes, 128);
		CHECK_EQ(bank_info(fd, bank).free_bytes, BANK_BYTES - 128);
		OK(EXECUTE(&group, tt_op_fill(tt_at(&buffer, 0), 100 + bank, 4)));
		if (have(NEEDS_MODEL))
			CHECK_EQ(simctl_value(sim("dram-peek %u %lu", bank, buffer.offset),
					      "value"),
				 100 + bank);
	}
	REFUSED(tt_buffer_create(fd, &buffer, 64, DRM_FTT_PLACE_BANK, banks), EINVAL, "no bank");
	REFUSED(tt_buffer_create(fd, &buffer, 64, DRM_FTT_PLACE_BANK, -1), EINVAL, "no bank");
}

TEST(unplaced_buffers_go_to_the_emptiest_bank)
{
	int fd = open_card();
	u32 banks = card_info(fd).dram_banks;

	for (u32 bank = 0; bank < banks; bank++)
		in_bank(fd, bank == 5 ? KIB : MIB, bank);
	CHECK_EQ(new_buffer(fd, 2 * MIB, DRM_FTT_PLACE_DRAM, 0).bank, 5);
	CHECK_OP(new_buffer(fd, 2 * MIB, DRM_FTT_PLACE_DRAM, 0).bank, !=, 5);
}

TEST(local_memory_follows_the_group)
{
	int fd = open_card();
	u32 rows = card_info(fd).grid_height, seen = 0;

	/* Which bank is nearest is a KUnit case; here, half rows cover the card. */
	for (u32 i = 0; i < 2 * rows; i++) {
		struct tt_group group;

		OK(tt_group_create_shape(fd, &group, card_info(fd).grid_width / 2, 1, 0, 0));
		seen |= 1 << new_buffer(fd, 64, DRM_FTT_PLACE_LOCAL, group.handle).bank;
	}
	CHECK_OP(__builtin_popcount(seen), >=, 4);
}

TEST(free_neighbours_merge_and_the_smallest_hole_is_taken)
{
	static const u32 kib[] = { 8, 1, 2, 1, 4, 1 };
	struct tt_buffer buffers[ARRAY_SIZE(kib)];
	u64 at[ARRAY_SIZE(kib)];
	int fd = open_card();

	for (u32 i = 0; i < ARRAY_SIZE(kib); i++) {
		buffers[i] = in_bank(fd, kib[i] * KIB, 0);
		at[i] = buffers[i].offset;
	}
	for (u32 i = 0; i < ARRAY_SIZE(kib); i += 2)
		OK(tt_buffer_close(fd, &buffers[i]));
	buffers[4] = in_bank(fd, 3 * KIB, 0);
	buffers[2] = in_bank(fd, 2 * KIB, 0);
	CHECK_EQ(buffers[4].offset, at[4]);
	CHECK_EQ(buffers[2].offset, at[2]);
	OK(tt_buffer_close(fd, &buffers[2]));
	OK(tt_buffer_close(fd, &buffers[1]));
	CHECK_EQ(in_bank(fd, 11 * KIB, 0).offset, at[0]);
}

TEST(random_blocks_are_aligned_apart_and_accounted)
{
	struct tt_buffer live[SLOTS] = {};
	int fd = open_card();
	u64 taken = 0;

	for (u32 step = 0; step < rounds(1000, 50000); step++) {
		struct tt_buffer *buffer = &live[random_in(0, SLOTS - 1)];
		u64 size = random_in(1, 1 << random_in(0, 22)), reserved = 64;
		u64 alignment = step % 3 ? 0 : 1 << random_in(0, 24);
		bool power = !random_in(0, 3);

		taken -= buffer->reserved_bytes;
		if (buffer->handle)
			OK(tt_buffer_close(fd, buffer));
		OK(tt_buffer_create_aligned(fd, buffer, size, DRM_FTT_PLACE_BANK, 1, alignment,
					    power ? DRM_FTT_BO_POWER_OF_TWO : 0));
		while (reserved < size)
			reserved += power ? reserved : 64;
		CHECK_EQ(buffer->reserved_bytes, reserved);
		CHECK_EQ(buffer->offset % (power ? reserved : 64), 0);
		CHECK_EQ(buffer->offset % (alignment ?: 1), 0);
		for (struct tt_buffer *other = live; other < live + SLOTS; other++)
			CHECK(other == buffer || other->offset >= buffer->offset + reserved ||
			      other->offset + other->reserved_bytes <= buffer->offset);
		taken += reserved;
		CHECK_EQ(bank_info(fd, 1).free_bytes, BANK_BYTES - taken);
	}
	close(fd);
	CHECK_EQ(bank_info(open_card(), 1).largest_free_bytes, BANK_BYTES);
}

TEST(an_interleaved_buffer_is_striped_over_every_bank, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 1, 0);
	u32 banks = card_info(fd).dram_banks, first[2] = {};
	struct tt_buffer buffer;

	/* The banks' parts need not start at one address. */
	for (u32 bank = 1; bank < banks; bank++)
		in_bank(fd, bank * 64, bank);
	buffer = new_buffer(fd, 2 * banks * DRM_FTT_STRIPE_BYTES, DRM_FTT_PLACE_INTERLEAVED, 0);
	CHECK_EQ(buffer.reserved_bytes, buffer.size);
	for (u32 stripe = 0; stripe < 2 * banks; stripe++)
		OK(EXECUTE(&group, tt_op_fill(tt_at(&buffer, stripe * DRM_FTT_STRIPE_BYTES),
					      100 + stripe, 4)));

	/* A row has a stripe in each bank, in order, and the next row starts at another. */
	for (u32 row = 0; row < 2; row++) {
		for (u32 bank = 0; bank < banks; bank++) {
			u32 address = bank * 64 + row * DRM_FTT_STRIPE_BYTES;
			u32 stripe = simctl_value(sim("dram-peek %u %u", bank, address), "value") - 100;

			if (!bank)
				first[row] = stripe % banks;
			CHECK_EQ(stripe, row * banks + (first[row] + bank) % banks);
		}
	}
	CHECK_OP(first[0], !=, first[1]);
}

TEST(a_full_bank_says_what_is_left_and_no_other_is_used, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_buffer hole = in_bank(fd, 1024, 2), buffer;
	u64 free_bytes;

	in_bank(fd, BANK_BYTES - 1024 - 2048, 2);
	OK(tt_buffer_close(fd, &hole));
	free_bytes = card_info(fd).dram_free_bytes;
	CHECK_EQ(bank_info(fd, 2).largest_free_bytes, 2048);
	REFUSED(tt_buffer_create(fd, &buffer, 2560, DRM_FTT_PLACE_BANK, 2), ENOMEM, "2560 bytes");
	CHECK(strstr(tt_error(), "3072 are free") &&
	      strstr(tt_error(), "largest free block has 2048"));
	REFUSED(tt_buffer_create(fd, &buffer, MIB, DRM_FTT_PLACE_INTERLEAVED, 0), ENOMEM, "bank 2");
	REFUSED(tt_buffer_create(fd, &buffer, BANK_BYTES + 1, DRM_FTT_PLACE_DRAM, 0), ENOMEM,
		"free");
	CHECK_EQ(card_info(fd).dram_free_bytes, free_bytes);
}

TEST(bad_requests_have_their_own_reasons)
{
	static const struct {
		struct drm_ftt_bo_create args;
		int error;
		const char *word;
	} cases[] = {
		{ { .size = 0 }, EINVAL, "zero" },
		{ { .size = UINT64_MAX }, EINVAL, "wrap" },
		{ { .size = UINT64_MAX - 62, .placement = DRM_FTT_PLACE_INTERLEAVED }, EINVAL,
		  "wrap" },
		{ { .size = (1ULL << 63) + 1, .flags = DRM_FTT_BO_POWER_OF_TWO }, EINVAL, "wrap" },
		{ { .size = 2 * GIB + 1, .flags = DRM_FTT_BO_POWER_OF_TWO }, ENOMEM, "no room" },
		{ { .size = 1, .alignment = 96 }, EINVAL, "power of two" },
		{ { .size = 1, .address = 4096 }, EINVAL, "no address" },
		{ { .size = 1, .placement = DRM_FTT_PLACE_LOCAL }, ENOENT, "group" },
		{ { .size = 1, .placement = DRM_FTT_PLACE_HOST, .alignment = 64 }, EINVAL,
		  "alignment" },
		{ { .size = DRM_FTT_MAX_HOST_BYTES + 1, .placement = DRM_FTT_PLACE_HOST }, E2BIG,
		  "limit" },
	};
	int fd = open_card();

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct drm_ftt_bo_create args = cases[i].args;

		context("case %u", i);
		REFUSED(tt_ioctl(fd, DRM_IOCTL_FTT_BO_CREATE, &args), cases[i].error,
			cases[i].word);
		CHECK_EQ(args.handle, 0);
	}
	wait_until_idle(fd);
}

TEST(l1_is_split_between_buffers_and_circular_buffers)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, 1000), none = new_group(fd, 1, 0);
	struct tt_buffer all = new_buffer(fd, 1024, DRM_FTT_PLACE_L1, group.handle), more;

	CHECK_EQ(none.cb_bytes, 1351680);
	CHECK_EQ(group.cb_bytes, none.cb_bytes - 1024);
	CHECK_EQ(all.offset, FTT_L1_QUEUE - 1024);
	REFUSED(tt_buffer_create(fd, &more, 1, DRM_FTT_PLACE_L1, group.handle), ENOMEM, "L1");
	REFUSED(tt_buffer_create(fd, &more, 1, DRM_FTT_PLACE_L1, none.handle), ENOMEM,
		"0 are free");
	REFUSED(EXECUTE(&none, tt_op_fill(tt_at(&all, 0), 0, 1)), EINVAL, "another group's L1");
	REFUSED(tt_group_create(fd, &group, 1, FTT_CB_ARENA_BYTES - FTT_CB_MIN_BYTES + 1, 0), E2BIG,
		"limit");
}

TEST(objects_per_file_are_limited)
{
	int fd = open_card();
	struct tt_buffer buffer = in_bank(fd, 64, 0);
	struct tt_group group;
	struct tt_arena arena;

	for (u32 i = 0; i < DRM_FTT_MAX_OBJECTS; i++)
		OK(tt_arena_create(fd, &arena, &buffer));
	REFUSED(tt_arena_create(fd, &arena, &buffer), EMFILE, "65535");
	REFUSED(tt_group_create(fd, &group, 1, 0, 0), EMFILE, "65535");
	CHECK_EQ(card_info(fd).free_cores, card_info(fd).cores);
	OK(tt_destroy(fd, arena.handle));
	group = new_group(fd, 1, 0);
	check_matmul(&group);
}

TEST(buffers_per_file_are_limited, .needs = NEEDS_LONG | NEEDS_OWN_GUEST)
{
	int fd = open_card();
	struct tt_buffer buffer;

	for (u32 i = 0; i < DRM_FTT_MAX_BUFFERS; i++)
		buffer = in_bank(fd, 1, 0);
	REFUSED(tt_buffer_create(fd, &buffer, 1, DRM_FTT_PLACE_DRAM, 0), EMFILE, "limit");
	OK(tt_buffer_close(fd, &buffer));
	in_bank(fd, 1, 0);
}
