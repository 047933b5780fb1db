// SPDX-License-Identifier: GPL-2.0-only
/* Faults of the whole chip: a wedged NoC, a silent ARC and a reset that fails. */
#include "fault.h"

/* Long enough for a test of something that is sure not to answer. */
#define IN_VAIN_MS	200

/* Calls @discover on a wedged chip, with a job running and a bystander at work. */
static void check_wedge(void (*discover)(struct culprit *culprit))
{
	struct bystander *bystander = bystander_start(0);
	struct culprit culprit = new_culprit(open_card(), 1), blocked = new_culprit(open_card(), 2);
	int idle = open_card(), fd = blocked.group.fd;
	u32 resets = card_info(idle).resets;
	long long seen = sim_value("resets", "count");
	struct tt_buffer buffer;
	struct tt_group group;

	block(&blocked);
	discover(&culprit);
	REFUSED(outcome(&blocked), EIO, "reset");
	CHECK_EQ(blocked.fault.cause, DRM_FTT_CAUSE_RESET);
	CHECK_EQ(bystander_error(bystander), EIO);
	REFUSED(tt_buffer_create(fd, &buffer, KIB, DRM_FTT_PLACE_DRAM, 0), EIO, "open the device again");

	/* A file that held nothing has lost nothing. */
	group = new_group(idle, 2, 0);
	check_matmul(&group);
	check_serves(0);
	CHECK_EQ(card_info(idle).resets, resets + 1);
	CHECK_EQ(sim_value("resets", "count"), seen + 1);
}

static void by_a_timeout(struct culprit *culprit)
{
	sim("fault noc-wedge");
	commit(culprit, (struct misdeed_job){ BEHAVE, .options.timeout_ms = 20 });
	REFUSED(outcome(culprit), EIO, "reset");
}

static void by_a_new_group(struct culprit *culprit)
{
	struct tt_group group;

	sim("fault noc-wedge");
	REFUSED(tt_group_create(culprit->group.fd, &group, 1, 0, 0), EIO, "stopped answering");
}

static void by_a_destroy(struct culprit *culprit)
{
	sim("fault noc-wedge");
	OK(tt_group_destroy(&culprit->group));
}

static void by_the_kernel_that_did_it(struct culprit *culprit)
{
	sim("lenient on");
	commit(culprit, (struct misdeed_job){ READ_NOWHERE });
	EVENTUALLY(culprit->gate->reached);
	OK(tt_group_destroy(&culprit->group));
}

TEST(a_wedged_noc_that_a_timeout_finds_is_reset, .needs = NEEDS_MODEL)
{
	check_wedge(by_a_timeout);
}

TEST(a_wedged_noc_that_a_new_group_finds_is_reset, .needs = NEEDS_MODEL)
{
	check_wedge(by_a_new_group);
}

TEST(a_wedged_noc_that_a_destroy_finds_is_reset, .needs = NEEDS_MODEL)
{
	check_wedge(by_a_destroy);
}

TEST(a_noc_that_a_kernel_wedges_is_reset, .needs = NEEDS_MODEL)
{
	check_wedge(by_the_kernel_that_did_it);
}

static struct bystander *on_another_card(void)
{
	return have(NEEDS_TWO_CARDS) ? bystander_start(1) : NULL;
}

static void check_unloads(struct bystander *elsewhere)
{
	if (elsewhere)
		bystander_finish(elsewhere);
	CHECK_EQ(shell("rmmod foundry_tt"), 0);
	sim("clear");
	CHECK_EQ(shell("modprobe foundry_tt"), 0);
	check_serves(0);
}

TEST(a_silent_arc_spares_running_work_and_refuses_the_rest, .needs = NEEDS_MODEL)
{
	struct bystander *elsewhere = on_another_card(), *bystander = bystander_start(0);
	int fd = open_card();
	struct tt_group group;

	sim("fault arc-silent");
	check_serves(0);
	set_parameter("hw_timeout_ms", IN_VAIN_MS);
	bystander_finish(bystander);

	/* The first group on an idle card needs the ARC to raise the clock. */
	REFUSED(tt_group_create(fd, &group, 1, 0, 0), ETIMEDOUT, "the ARC does not answer");
	CHECK_EQ(card_info(fd).free_cores, card_info(fd).cores);
	sim("clear");
	set_parameter("hw_timeout_ms", PATIENT_MS);
	check_serves(0);

	sim("fault arc-silent");
	set_parameter("hw_timeout_ms", IN_VAIN_MS);
	close(fd);
	check_unloads(elsewhere);
}

static void check_out_of_service(void)
{
	int fd = open_card();
	struct tt_group group;

	REFUSED(tt_group_create(fd, &group, 1, 0, DRM_FTT_GROUP_WAIT), EIO, "out of service");
	CHECK_EQ(card_info(fd).free_cores, 0);
	close(fd);
}

TEST(a_failed_reset_leaves_the_card_out_of_service_until_one_succeeds, .needs = NEEDS_MODEL)
{
	struct bystander *elsewhere = on_another_card(), *bystander = bystander_start(0);
	int fd = open_card();
	struct tt_group group;

	set_parameter("hw_timeout_ms", IN_VAIN_MS);
	sim("fault reset-fails");
	sim("fault noc-wedge");
	REFUSED(tt_group_create(fd, &group, 1, 0, 0), EIO, "its reset failed");
	CHECK_EQ(bystander_error(bystander), EIO);
	check_out_of_service();
	REFUSED(tt_reset(fd), EIO, "did not come back");

	sim("clear");
	check_out_of_service();
	set_parameter("hw_timeout_ms", PATIENT_MS);
	OK(tt_reset(fd));
	check_serves(0);

	set_parameter("hw_timeout_ms", IN_VAIN_MS);
	sim("fault reset-fails");
	REFUSED(tt_reset(fd), EIO, "did not come back");
	close(fd);
	check_unloads(elsewhere);
}

TEST(a_chip_that_comes_back_too_late_can_be_bound_again, .needs = NEEDS_MODEL)
{
	int fd = open_card();

	set_parameter("hw_timeout_ms", IN_VAIN_MS);
	sim("fault reset-slow %u", PATIENT_MS);
	REFUSED(tt_reset(fd), EIO, "did not come back");
	REFUSED(tt_reset(fd), EIO, "does not answer on PCI");
	close(fd);
	sim("clear");
	set_parameter("hw_timeout_ms", PATIENT_MS);
	unbind_card();
	OK(bind_card());
	check_serves(0);
}
