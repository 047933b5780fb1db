// SPDX-License-Identifier: GPL-2.0-only
/* Faults that cost one group its work, and at worst the card a core. */
#include "fault.h"

#include "kernels/forget.h"

/* For kernels that never stop when asked, so the wait is always in vain. */
#define NO_GRACE_MS	20

/* Where the grid lies on the NoC. */

/* The group fails for good, its cores are free before anyone is told, and they work. */
static struct culprit check_recovers(struct misdeed_job job)
{
	int fd = open_card();
	u32 free_cores = card_info(fd).free_cores;
	struct culprit culprit;

	context("misdeed %u on processor %u", job.misdeed, job.processor);
	culprit = overrun(fd, 2, job);
	CHECK_EQ(card_info(fd).free_cores, free_cores);
	CHECK_EQ(tt_poll(&culprit.group, culprit.seqno), -ETIMEDOUT);
	REFUSED(EXECUTE(&culprit.group, tt_op_nop()), ETIMEDOUT, "timed out");
	CHECK_EQ(culprit.fault.op, MISDEED_OP);
	CHECK_EQ(culprit.fault.processor, job.processor);
	check_reusable(&culprit);
	return culprit;
}

TEST(a_spinning_kernel_times_out)
{
	struct bystander *bystander = bystander_start(0);

	set_parameter("stop_timeout_ms", NO_GRACE_MS);
	for (int processor = 0; processor < DRM_FTT_PROCESSORS; processor += rounds(2, 1))
		check_recovers((struct misdeed_job){ SPIN, processor });
	bystander_finish(bystander);
}

TEST(the_default_timeout_is_the_parameter)
{
	struct culprit culprit = new_culprit(open_card(), 1);

	set_parameter("job_timeout_ms", 50);
	commit(&culprit, (struct misdeed_job){ AWAIT_CB });
	REFUSED(outcome(&culprit), ETIMEDOUT, "timed out");
}

TEST(a_kernel_blocked_on_a_circular_buffer_stops_when_asked)
{
	struct bystander *bystander = bystander_start(0);

	/* Longer than the test may take. */
	set_parameter("stop_timeout_ms", 100 * PATIENT_MS);
	for (int processor = 0; processor < DRM_FTT_PROCESSORS; processor += rounds(2, 1))
		check_recovers((struct misdeed_job){ AWAIT_CB, processor });
	bystander_finish(bystander);
}

TEST(a_coprocessor_blocked_on_a_semaphore_is_drained)
{
	struct bystander *bystander = bystander_start(0);

	set_parameter("stop_timeout_ms", NO_GRACE_MS);
	for (int processor = DRM_FTT_TRISC0; processor <= DRM_FTT_TRISC2; processor++)
		check_recovers((struct misdeed_job){ AWAIT_SEMAPHORE, processor });
	bystander_finish(bystander);
}

TEST(a_kernel_that_hits_ebreak_times_out, .needs = NEEDS_MODEL)
{
	struct bystander *bystander = bystander_start(0);

	set_parameter("stop_timeout_ms", NO_GRACE_MS);
	check_recovers((struct misdeed_job){ BREAK, DRM_FTT_BRISC });
	check_recovers((struct misdeed_job){ BREAK, DRM_FTT_TRISC1 });
	bystander_finish(bystander);
}

TEST(overwritten_firmware_is_loaded_again, .needs = NEEDS_MODEL)
{
	struct bystander *bystander = bystander_start(0);

	set_parameter("stop_timeout_ms", NO_GRACE_MS);
	check_recovers((struct misdeed_job){ OVERWRITE_FIRMWARE, .word = EBREAK });
	sim("lenient on");
	check_recovers((struct misdeed_job){ OVERWRITE_FIRMWARE, .word = UINT32_MAX });
	bystander_finish(bystander);
}

/* The core at which @lost starts is out of service until a reset, and the others are not. */
static void check_quarantined(const struct tt_group *lost, struct bystander *bystander)
{
	int fd = open_card();
	struct drm_ftt_device_info info = card_info(fd);
	struct tt_group group;

	set_parameter("hw_timeout_ms", PATIENT_MS);
	CHECK_OP(info.quarantined_cores, >=, 1);
	CHECK_EQ(info.free_cores, info.cores - info.quarantined_cores - BYSTANDER_CORES);
	REFUSED(tt_group_create(fd, &group, info.cores, 0, DRM_FTT_GROUP_WAIT), ENOSPC, "quarantined");
	group = new_group(fd, 1, 0);
	CHECK(group.x != lost->x || group.y != lost->y);
	check_matmul(&group);
	bystander_finish(bystander);
	CHECK_EQ(card_info(fd).resets, info.resets);

	sim("clear");
	OK(tt_reset(fd));
	CHECK_EQ(card_info(fd).free_cores, info.cores);
	bystander = bystander_start(0);
	group = new_group(open_card(), 1, 0);
	CHECK(group.x == lost->x && group.y == lost->y);
	check_matmul(&group);
}

TEST(a_coprocessor_that_cannot_be_drained_is_quarantined, .needs = NEEDS_MODEL)
{
	struct bystander *bystander = bystander_start(0);
	struct tt_group group = new_group(open_card(), 1, 0);

	set_parameter("stop_timeout_ms", NO_GRACE_MS);
	kernel_log();
	REFUSED(EXECUTE(&group, tt_op_run(new_program(group.fd, "forget"),
					  ARGS(tt_arg(ON_ALL, ALL_AWAIT_OPERANDS)))),
		EREMOTEIO, "returned 1");
	CHECK(strstr(kernel_log(), "is quarantined"));
	check_quarantined(&group, bystander);
}

TEST(math_that_waits_for_operands_times_out_and_is_freed)
{
	set_parameter("stop_timeout_ms", NO_GRACE_MS);
	check_recovers((struct misdeed_job){ AWAIT_SOURCES, DRM_FTT_TRISC1 });
}

/* Every later sum would be of the tile before, and the kernel that did it has succeeded. */
TEST(a_tile_left_in_the_coprocessor_never_reaches_the_next_client)
{
	struct culprit culprit = new_culprit(open_card(), 1);

	commit(&culprit, (struct misdeed_job){ LEAVE_A_TILE, DRM_FTT_TRISC0 });
	OK(outcome(&culprit));
	OK(tt_destroy(culprit.group.fd, culprit.group.handle));
	check_reusable(&culprit);
}

static void check_stuck(u32 word, u32 bits)
{
	struct bystander *bystander = bystander_start(0);
	int fd = open_card();
	struct tt_group lost = new_group(fd, 1, 0), group;

	OK(tt_destroy(fd, lost.handle));
	sim("fault core-config %u %u %u %u", noc_x(&lost), noc_y(&lost), word, bits);
	kernel_log();
	group = new_group(fd, 1, 0);
	CHECK(strstr(kernel_log(), "computes wrongly"));
	OK(tt_group_destroy(&group));
	check_quarantined(&lost, bystander);
}

TEST(the_health_check_notices_relu, .needs = NEEDS_MODEL)
{
	check_stuck(2, 1 << 2);
}

TEST(the_health_check_notices_accumulation_in_l1, .needs = NEEDS_MODEL)
{
	check_stuck(71, 1 << 19);
}

static void kill_core(const struct tt_group *group)
{
	sim("fault core-dead %u %u", noc_x(group), noc_y(group));
	set_parameter("hw_timeout_ms", SHORT_HW_TIMEOUT_MS);
}

TEST(a_core_that_does_not_boot_again_is_quarantined, .needs = NEEDS_MODEL)
{
	struct bystander *bystander = bystander_start(0);
	struct culprit culprit = new_culprit(open_card(), 1);

	set_parameter("stop_timeout_ms", NO_GRACE_MS);
	kill_core(&culprit.group);
	commit(&culprit, (struct misdeed_job){ BEHAVE, .options.timeout_ms = 1 });
	REFUSED(outcome(&culprit), ETIMEDOUT, "timed out");
	check_quarantined(&culprit.group, bystander);
}

TEST(a_new_group_passes_over_a_dead_core, .needs = NEEDS_MODEL)
{
	struct bystander *bystander = bystander_start(0);
	int fd = open_card();
	struct tt_group lost = new_group(fd, 1, 0), group;

	OK(tt_destroy(fd, lost.handle));
	kill_core(&lost);
	group = new_group(fd, 1, 0);
	check_matmul(&group);
	OK(tt_group_destroy(&group));
	check_quarantined(&lost, bystander);
}

TEST(a_false_completion_fails_only_its_group)
{
	/* Three jobs have completed, and the fourth lies. */
	static const struct misdeed_job lies[] = {
		{ FORGE_COMPLETION, .word = 5 }, { FORGE_COMPLETION, .word = 2 },
		{ FORGE_COMPLETION, .word = 0 }, { FORGE_COMPLETION, .word = INT32_MAX },
		{ FORGE_COMPLETION, .word = UINT32_MAX }, { FORGE_FAILURE },
	};
	struct bystander *bystander = bystander_start(0);

	for (u32 i = 0; i < ARRAY_SIZE(lies); i++) {
		struct culprit culprit = new_culprit(open_card(), 1);

		context("lie %u", i);
		for (u32 n = 0; n < 3; n++)
			OK(EXECUTE(&culprit.group, tt_op_nop()));
		commit(&culprit, lies[i]);
		CHECK_EQ(culprit.seqno, 4);
		REFUSED(outcome(&culprit), EPROTO, "impossible");
		CHECK_EQ(culprit.group.status->completed, 3);
		check_reusable(&culprit);
	}
	bystander_finish(bystander);
}

/* The driver cannot tell this lie from the truth, but the group gets no further. */
TEST(an_early_completion_harms_only_its_group)
{
	struct bystander *bystander = bystander_start(0);
	struct culprit culprit = new_culprit(open_card(), 1);

	commit(&culprit, (struct misdeed_job){ FORGE_COMPLETION, .word = 1 });
	OK(outcome(&culprit));
	commit(&culprit, (struct misdeed_job){ BEHAVE, .options.timeout_ms = 50 });
	REFUSED(outcome(&culprit), ETIMEDOUT, "timed out");
	check_reusable(&culprit);
	bystander_finish(bystander);
}
