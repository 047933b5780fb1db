// SPDX-License-Identifier: GPL-2.0-only
/* New memory reads as zero, whoever had it before and whoever scrubs it. */
#include <foundry_tt/kernel_abi.h>

#include "share.h"

#define L1_BYTES	(FTT_CB_ARENA_BYTES - FTT_CB_MIN_BYTES)
/* Large enough for a free core to take on. */
#define LARGE_BYTES	(96 * MIB)

TEST(a_second_client_reads_only_zeros_at_the_same_addresses)
{
	const u64 bytes = have(NEEDS_LONG) || (have(NEEDS_MODEL) &&
					       !have(NEEDS_DEBUG)) ? 16 * MIB : MIB;
	u64 addresses[FTT_MAX_BANKS + 2];

	for (int second = 0; second < 2; second++) {
		int fd = open_card();
		struct tt_group group = new_group(fd, 2, L1_BYTES);
		u32 banks = card_info(fd).dram_banks;

		for (u32 i = 0; i < banks + 2; i++) {
			struct tt_buffer buffer = i < banks ? new_buffer(fd, bytes,
									 DRM_FTT_PLACE_BANK, i) :
				new_buffer(fd, L1_BYTES, DRM_FTT_PLACE_L1, group.handle);
			struct drm_ftt_operand start = tt_at_core(&buffer, i > banks, 0);
			u64 address = (group.x << 8 | group.y) * 4 * GIB + buffer.offset;

			context("client %d, buffer %u", second, i);
			if (second) {
				CHECK_EQ(address, addresses[i]);
				check_reads(&group, start, 0, buffer.size);
			} else {
				addresses[i] = address;
				OK(EXECUTE(&group, tt_op_fill(start, REPEATED(DIRT), buffer.size)));
				start.offset = buffer.size - 64;
				check_reads(&group, start, DIRT, 64);
			}
			OK(tt_buffer_close(fd, &buffer));
		}
		OK(tt_group_destroy(&group));
		close(fd);
	}
}

TEST(a_kernel_finds_nothing_of_the_previous_client_in_l1)
{
	for (u32 second = 0; second < 2; second++) {
		int fd = open_card();
		struct tt_group group = new_group(fd, 2, 0);
		u32 program = new_program(fd, "dirty");

		/* The first also shows that the search would find it. */
		if (second)
			OK(EXECUTE(&group, tt_op_run(program, ARGS(tt_arg(ON(BRISC), false)))));
		else
			REFUSED(EXECUTE(&group, tt_op_run(program, ARGS(tt_arg(ON(BRISC), true)))),
				EREMOTEIO, "returned");
		OK(tt_group_destroy(&group));
		wait_until_idle(fd);
	}
}

TEST(reused_memory_of_any_size_and_placement_is_zero)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 3, 256 * KIB);

	for (u32 round = 0; round < rounds(40, 1000); round++) {
		enum drm_ftt_placement placement = round % DRM_FTT_PLACE_USER;
		bool l1 = placement == DRM_FTT_PLACE_L1;
		u32 target = l1 || placement == DRM_FTT_PLACE_LOCAL ? group.handle : 0;
		struct tt_buffer buffer = new_buffer(fd, random_in(1, 256 * KIB >> random_in(0, 9)),
						     placement, target);

		context("placement %u, %lu bytes", placement, buffer.size);
		/* A first use that writes a part must neither skip the rest nor be undone. */
		OK(EXECUTE(&group, tt_op_fill(tt_at_core(&buffer, 2 * l1, 0), 'x', 1)));
		check_reads(&group, tt_at_core(&buffer, 2 * l1, 0), 'x', 1);
		if (buffer.size > 1)
			check_reads(&group, tt_at_core(&buffer, 2 * l1, 1), 0, buffer.size - 1);
		OK(EXECUTE(&group, tt_op_fill(tt_at_core(&buffer, l1 ? DRM_FTT_EVERY_CORE : 0, 0),
					      REPEATED(DIRT), buffer.size)));
		OK(tt_buffer_close(fd, &buffer));
	}
}

TEST(what_a_buffer_covers_is_zeroed_and_no_more, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 1, 0);
	struct tt_buffer buffer;

	for (u32 bank = 0; bank < FTT_MAX_BANKS - 1; bank++)
		soil(bank, 0, MIB);
	buffer = new_buffer(fd, MIB + 1, DRM_FTT_PLACE_INTERLEAVED, 0);
	check_reads(&group, tt_at(&buffer, 0), 0, buffer.size);
	CHECK_EQ(peek(0, buffer.reserved_bytes / card_info(fd).dram_banks), REPEATED(DIRT));
}

TEST(a_free_core_scrubs_a_large_buffer_before_its_first_use, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_buffer buffer;
	struct tt_group group;

	soil(4, LARGE_BYTES - KIB, 2 * KIB);
	buffer = new_buffer(fd, LARGE_BYTES, DRM_FTT_PLACE_BANK, 4);
	EVENTUALLY(!peek(4, LARGE_BYTES - 4));
	EVENTUALLY(card_info(fd).free_cores == card_info(fd).cores);
	CHECK_EQ(peek(4, LARGE_BYTES), REPEATED(DIRT));
	group = new_group(fd, 1, 0);
	sim("stats-reset");
	check_reads(&group, tt_at(&buffer, LARGE_BYTES - KIB), 0, KIB);
	CHECK_EQ(sim_value("stats", "dram_write_bytes"), 0);
}

TEST(a_late_scrub_never_erases_what_the_first_use_wrote, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, 0);

	for (u32 round = 0; round < rounds(3, 30); round++) {
		struct tt_buffer buffer = new_buffer(fd, LARGE_BYTES, DRM_FTT_PLACE_BANK, 4);
		struct drm_ftt_op ops[LARGE_BYTES / (8 * MIB)];

		for (u32 i = 0; i < ARRAY_SIZE(ops); i++)
			ops[i] = tt_op_fill(tt_at(&buffer, i * 8 * MIB + round * 64), REPEATED('x'),
					    64);
		usleep(round % 8 * 15000);
		OK(tt_execute(&group, TT_ARRAY(ops, ARRAY_SIZE(ops))));
		EVENTUALLY(card_info(fd).free_cores == card_info(fd).cores - 2);
		for (u32 i = 0; i < ARRAY_SIZE(ops); i++) {
			check_reads(&group, ops[i].out, 'x', 64);
			if (round)
				check_reads(&group, tt_at(&buffer, i * 8 * MIB), 0, round * 64);
		}
		OK(tt_buffer_close(fd, &buffer));
	}
}

static u64 submit_fill(const struct tt_group *group, const struct tt_buffer *buffer, u64 offset,
		       u8 byte)
{
	struct drm_ftt_op op = tt_op_fill(tt_at(buffer, offset), REPEATED(byte), KIB);
	uint64_t seqno;

	OK(tt_submit_ops(group, TT_ARRAY(&op, 1), NULL, &seqno));
	return seqno;
}

TEST(two_groups_may_be_the_first_to_use_a_buffer, .needs = NEEDS_RIG)
{
	int fd = open_card();
	struct tt_group slow = new_group(fd, 1, 0), fast = new_group(fd, 4, 0);
	struct tt_buffer buffer = soiled_buffer(&fast, 2 * MIB);
	u64 first, second;

	sim("pause");
	first = submit_fill(&slow, &buffer, 0, 'a');
	second = submit_fill(&fast, &buffer, buffer.size - KIB, 'b');
	sim("resume");
	OK(tt_wait(&fast, second, TT_FOREVER, NULL));
	OK(tt_wait(&slow, first, TT_FOREVER, NULL));
	check_reads(&fast, tt_at(&buffer, 0), 'a', KIB);
	check_reads(&fast, tt_at(&buffer, KIB), 0, buffer.size - 2 * KIB);
	check_reads(&fast, tt_at(&buffer, buffer.size - KIB), 'b', KIB);
}

TEST(a_scrub_that_was_cancelled_is_done_again)
{
	int fd = open_card();
	struct tt_group doomed = new_group(fd, 1, 0), group = new_group(fd, 1, 0);
	struct tt_buffer buffer = soiled_buffer(&group, 64 * KIB);
	struct drm_ftt_op run = tt_op_run(new_program(fd, "meet"), ARGS(tt_arg(ON(BRISC), 1)));
	uint64_t seqno;

	run.semaphores = 1;
	OK(tt_submit_ops(&doomed, TT_ARRAY(&run, 1), NULL, &seqno));
	submit_fill(&doomed, &buffer, 0, 'a');
	OK(tt_group_destroy(&doomed));
	check_reads(&group, tt_at(&buffer, 0), 0, buffer.size);
}

TEST(sixteen_gib_cost_the_model_little_and_stall_no_other_client, .needs = NEEDS_MODEL)
{
	long long resident = sim_value("stats", "resident_bytes");
	int fd = open_card();
	struct tt_group other = new_group(open_card(), 1, 0), group = new_group(fd, 1, 0);
	struct tt_buffer huge = new_buffer(fd, 16 * GIB, DRM_FTT_PLACE_INTERLEAVED, 0);
	u64 seqno = submit_fill(&group, &huge, huge.size - KIB, 'x');

	for (int i = 0; i < 3; i++)
		check_matmul(&other);
	CHECK_EQ(tt_poll(&group, seqno), 0);
	CHECK_OP(sim_value("stats", "resident_bytes") - resident, <, 64 * MIB);
}

TEST(a_buffer_beyond_four_gib_is_zeroed_and_addressed_to_its_end, .needs = NEEDS_MODEL | NEEDS_LONG)
{
	int fd = open_card();
	u64 each = 16 * GIB / card_info(fd).dram_banks;
	long long resident = sim_value("stats", "resident_bytes");
	struct tt_group group = new_group(fd, 8, 0);
	struct tt_buffer huge;

	soil(1, each - MIB, MIB);
	huge = new_buffer(fd, 16 * GIB, DRM_FTT_PLACE_INTERLEAVED, 0);
	for (u32 gib = 0; gib < 16; gib++)
		submit_fill(&group, &huge, gib * GIB, 'a' + gib);
	for (u32 gib = 0; gib < 16; gib++)
		check_reads(&group, tt_at(&huge, gib * GIB), 'a' + gib, KIB);
	check_reads(&group, tt_at(&huge, huge.size - MIB), 0, MIB);
	CHECK_OP(sim_value("stats", "resident_bytes") - resident, <, 64 * MIB);
}
