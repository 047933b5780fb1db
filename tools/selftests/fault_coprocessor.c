// SPDX-License-Identifier: GPL-2.0-only
/* What a kernel or other software leaves in a coprocessor is gone when its core boots again. */
#include "fault.h"

#include "kernels/forget.h"

#define MANY_TILES	6

/* Returns whether the mistake blocked a TRISC. */
static bool check_mistake(enum mistake mistake, u32 tiles, u32 from, u32 until, bool multiplies)
{
	int fd = open_card();
	struct culprit culprit = { new_group(fd, 1, 0) };
	struct tt_group group = culprit.group;
	int err;

	context("mistake %u at tiles %u to %u of %u, multiplying %u", mistake, from, until, tiles,
		multiplies);
	err = EXECUTE(&group, tt_op_run(new_program(fd, "forget"),
					ARGS(tt_arg(ON_ALL, mistake), tt_arg(ON_ALL, tiles),
					     tt_arg(ON_ALL, from), tt_arg(ON_ALL, until),
					     tt_arg(ON_ALL, multiplies))));
	CHECK(!err || err == -EREMOTEIO);
	OK(tt_group_destroy(&group));
	check_reusable(&culprit);
	CHECK_EQ(card_info(fd).quarantined_cores, 0);
	close(fd);
	return err;
}

/* In a kernel's only tile, in one tile of many, and in all of them. Returns how many blocked. */
static u32 check_everywhere(enum mistake mistake)
{
	u32 blocked = 0;

	set_parameter("stop_timeout_ms", 5);
	for (u32 multiplies = 0; multiplies < 2; multiplies++)
		blocked += check_mistake(mistake, 1, 0, 1, multiplies) +
			   check_mistake(mistake, MANY_TILES, 1, 2, multiplies) +
			   check_mistake(mistake, MANY_TILES, 0, MANY_TILES, multiplies);
	return blocked;
}

TEST(a_forgotten_unpack_costs_no_core)
{
	CHECK(!check_mistake(NO_MISTAKE, MANY_TILES, 0, 0, false));
	CHECK(!check_mistake(NO_MISTAKE, MANY_TILES, 0, 0, true));
	for (enum mistake mistake = NO_UNPACK_A; mistake <= NO_UNPACKS; mistake++)
		CHECK_EQ(check_everywhere(mistake), 6);
}

TEST(nor_does_a_forgotten_step_of_math_or_packing)
{
	for (enum mistake mistake = NO_MATH; mistake <= NO_PACK_RELEASE; mistake++)
		CHECK_EQ(!check_everywhere(mistake), mistake == NO_PACK);
}

TEST(nor_does_a_mistake_whose_effect_is_undefined, .needs = NEEDS_MODEL)
{
	sim("lenient on");
	for (enum mistake mistake = NO_UNPACK_INIT; mistake <= MISLEADING_UNPACK; mistake++)
		check_everywhere(mistake);
}

TEST(one_clients_relu_and_accumulation_do_not_reach_the_next)
{
	for (u32 client = 0; client < 2; client++) {
		int fd = open_card();
		struct tt_group group = new_group(fd, 2, 0);

		check_matmul(&group);
		OK(EXECUTE(&group, tt_op_run(new_program(fd, "settings"), ARGS(tt_arg(ON_ALL, 1)))));
		OK(tt_group_destroy(&group));
		wait_until_idle(fd);
	}
}

TEST(cores_that_other_software_left_dirty_compute_correctly, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group group;

	sim("dirty-cores");
	group = new_group(fd, card_info(fd).cores, 0);
	OK(EXECUTE(&group, tt_op_run(new_program(fd, "settings"), NO_ARGS)));
	check_matmul(&group);
	problem_solve(&group, &(struct problem){ DRM_FTT_OP_RMS_NORM, 32, 0, 64 });
	CHECK_EQ(card_info(fd).quarantined_cores, 0);
}

TEST(the_data_cache_is_off_only_for_the_cautious)
{
	int fd = open_card();

	for (u32 cautious = 0; cautious < 2; cautious++) {
		struct tt_group group;

		set_parameter("cautious", cautious);
		group = new_group(fd, 2, 0);
		OK(EXECUTE(&group, tt_op_run(new_program(fd, "settings"),
					     ARGS(tt_arg(ON_ALL, 0), tt_arg(ON_ALL, cautious)))));
		check_matmul(&group);
	}
}
