// SPDX-License-Identifier: GPL-2.0-only
/* A chip that has hung is left alone, reset without its ARC's help, and reported truthfully. */
#include <fcntl.h>
#include <glob.h>

#include "fault.h"

#define IN_VAIN_MS	200
/* The first, and at most four more. */
#define MAX_HUNG_READS	5
/* A few slots and doorbells, and no firmware image. */
#define MAX_HUNG_BYTES	256

static enum drm_ftt_state ping(int fd)
{
	struct drm_ftt_device_info info;

	OK(tt_query(fd, DRM_FTT_QUERY_PING, 0, &info, sizeof(info)));
	return info.state;
}

/* @discover meets the hang, on a chip with two groups of forty cores. The first is at (1, 2). */
static void check_left_alone(const char *fault, void (*discover)(struct culprit *culprit))
{
	long long reads = sim_value("host-stats", "hung_reads");
	long long bytes = sim_value("host-stats", "hung_write_bytes");
	struct culprit culprit = new_culprit(open_card(), 40), other = new_culprit(open_card(), 40);
	int fd = open_card();
	u32 resets = card_info(fd).resets;

	context("%s", fault);
	block(&other);
	/* The buffers have been zeroed and the program loaded before anything hangs. */
	commit(&culprit, (struct misdeed_job){ BEHAVE });
	OK(outcome(&culprit));
	kernel_log();
	sim("fault %s", fault);
	discover(&culprit);
	REFUSED(outcome(&other), EIO, "the chip was reset");
	CHECK_EQ(card_info(fd).resets, resets + 1);
	CHECK(strstr(strtok((char *)kernel_log(), "\n"), "the chip stopped answering"));
	CHECK_OP(sim_value("host-stats", "hung_reads") - reads, >=, 1);
	CHECK_OP(sim_value("host-stats", "hung_reads") - reads, <=, MAX_HUNG_READS);
	CHECK_OP(sim_value("host-stats", "hung_write_bytes") - bytes, <=, MAX_HUNG_BYTES);
	check_serves(0);
}

static void by_a_timeout(struct culprit *culprit)
{
	commit(culprit, (struct misdeed_job){ BEHAVE, .options.timeout_ms = 20 });
	REFUSED(outcome(culprit), EIO, "reset");
}

TEST(a_timeout_leaves_a_wedged_noc_alone, .needs = NEEDS_MODEL)
{
	check_left_alone("noc-wedge", by_a_timeout);
}

TEST(a_timeout_leaves_a_hung_core_alone_though_the_arc_answers, .needs = NEEDS_MODEL)
{
	check_left_alone("core-hang 1 2", by_a_timeout);
}

static void by_a_new_group(struct culprit *culprit)
{
	struct tt_group group;

	REFUSED(tt_group_create(culprit->group.fd, &group, 8, 0, 0), EIO, "stopped answering");
}

TEST(a_new_group_sends_no_firmware_into_a_wedged_noc, .needs = NEEDS_MODEL)
{
	check_left_alone("noc-wedge", by_a_new_group);
}

static bool sensor_answers(void)
{
	char value[16];
	glob_t paths;

	CHECK(!glob(DEVICE "hwmon/hwmon*/temp1_input", 0, NULL, &paths));
	return read(SYS(open(paths.gl_pathv[0], O_RDONLY)), value, sizeof(value)) > 0;
}

static void by_a_sensor(struct culprit *culprit)
{
	CHECK(!sensor_answers());
}

TEST(a_sensor_that_finds_a_hang_has_the_chip_reset, .needs = NEEDS_MODEL)
{
	if (access(DEVICE "hwmon", F_OK))
		skip("the kernel has no hwmon");
	check_left_alone("noc-wedge", by_a_sensor);
}

static void by_a_ping(struct culprit *culprit)
{
	ping(culprit->group.fd);
}

TEST(a_ping_that_finds_a_hang_has_the_chip_reset, .needs = NEEDS_MODEL)
{
	check_left_alone("noc-wedge", by_a_ping);
}

static void boot_in_vain(void *unused)
{
	struct tt_group group;

	REFUSED(tt_group_create(open_card(), &group, 1, 0, 0), EIO, "stopped answering");
}

TEST(waiting_for_a_write_to_arrive_holds_nobody_else_up, .needs = NEEDS_MODEL)
{
	long long reads;
	pid_t child;

	if (access(DEVICE "hwmon", F_OK))
		skip("the kernel has no hwmon");
	/* This group keeps the clock up, so that the next needs no message to the ARC. */
	new_group(open_card(), 1, 0);
	set_parameter("hw_timeout_ms", 2 * SHORT_HW_TIMEOUT_MS);
	kernel_log();
	sim("fault lose-writes");
	reads = sim_value("mmio", "reads");
	child = spawn(boot_in_vain, NULL);
	EVENTUALLY(sim_value("mmio", "reads") > reads + 4);
	CHECK(sensor_answers());
	join(child);
	CHECK(strstr(kernel_log(), "does not keep what is written"));
	check_serves(0);
}

TEST(all_ones_in_a_mailbox_is_no_hang, .needs = NEEDS_RIG)
{
	int fd = open_card();
	struct culprit culprit = new_culprit(fd, 2);
	u32 resets = card_info(fd).resets;

	CHECK_EQ(EXECUTE(&culprit.group,
			 tt_op_run(new_program(fd, "exit"), ARGS(tt_arg(ON(BRISC), UINT32_MAX)))),
		 -EREMOTEIO);
	CHECK_EQ(card_info(fd).resets, resets);
	discard_dumps();
}

TEST(the_watchdog_resets_a_chip_whose_arc_is_dead, .needs = NEEDS_MODEL)
{
	int fd = open_card();

	CHECK_OP(sim_value("host-stats", "watchdog_ms"), >, 2 * IN_VAIN_MS);
	set_parameter("hw_timeout_ms", 2 * IN_VAIN_MS);
	sim("fault arc-dead");
	OK(tt_reset(fd));
	set_parameter("hw_timeout_ms", PATIENT_MS);
	check_serves(0);
}

TEST(a_chip_that_the_watchdog_reset_unasked_returns_to_service, .needs = NEEDS_MODEL)
{
	long long seen = sim_value("resets", "count");
	int fd = open_card();
	u32 resets = card_info(fd).resets;

	sim("fault arc-dead");
	EVENTUALLY(sim_value("resets", "count") > seen);
	ping(fd);
	EVENTUALLY(card_info(fd).resets > resets && card_info(fd).state == DRM_FTT_STATE_READY);
	check_serves(0);
}

static void see_a_silent_arc(void *fd)
{
	become_nobody();
	CHECK_EQ(ping(*(int *)fd), DRM_FTT_STATE_ARC_SILENT);
}

TEST(anyone_learns_that_the_arc_is_silent_and_that_it_woke, .needs = NEEDS_MODEL)
{
	long long idle_mhz = sim_value("stats", "aiclk");
	int fd = open_card();
	struct tt_group group;

	CHECK_EQ(ping(fd), DRM_FTT_STATE_READY);
	set_parameter("hw_timeout_ms", IN_VAIN_MS);
	sim("fault arc-silent");
	CHECK_EQ(card_info(fd).state, DRM_FTT_STATE_READY);
	join(spawn(see_a_silent_arc, &fd));
	CHECK_EQ(card_info(fd).state, DRM_FTT_STATE_ARC_SILENT);
	sim("clear");
	CHECK_EQ(ping(fd), DRM_FTT_STATE_READY);

	/* The ARC raises the clock when it wakes, for a group that was never made. */
	sim("fault arc-silent");
	CHECK_EQ(tt_group_create(fd, &group, 1, 0, 0), -ETIMEDOUT);
	CHECK_EQ(card_info(fd).state, DRM_FTT_STATE_ARC_SILENT);
	sim("clear");
	CHECK_EQ(ping(fd), DRM_FTT_STATE_READY);
	CHECK_EQ(sim_value("stats", "aiclk"), idle_mhz);
}

static void reset(void *fd)
{
	OK(tt_reset(*(int *)fd));
}

TEST(a_reset_in_progress_shows_at_once_and_the_log_names_who_asked, .needs = NEEDS_RIG)
{
	long long seen = sim_value("resets", "count");
	int fd = open_card();
	char line[64];
	pid_t child;

	kernel_log();
	sim("fault reset-slow %u", PATIENT_MS);
	child = spawn(reset, &fd);
	EVENTUALLY(sim_value("resets", "count") > seen);
	CHECK_EQ(ping(fd), DRM_FTT_STATE_RESETTING);
	sim("clear");
	join(child);
	CHECK_EQ(ping(fd), DRM_FTT_STATE_READY);
	snprintf(line, sizeof(line), "ftt-selftest[%d] asks for a chip reset", child);
	CHECK(strstr(kernel_log(), line));
}

TEST(a_reset_that_failed_is_never_called_done, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct culprit culprit = new_culprit(fd, 2);
	struct tt_buffer buffer;
	const char *log;

	commit(&culprit, (struct misdeed_job){ BEHAVE });
	OK(outcome(&culprit));
	set_parameter("hw_timeout_ms", IN_VAIN_MS);
	kernel_log();
	sim("fault reset-fails");
	sim("fault noc-wedge");
	commit(&culprit, (struct misdeed_job){ BEHAVE, .options.timeout_ms = 20 });
	REFUSED(outcome(&culprit), EIO, "reset failed");
	REFUSED(tt_buffer_create(fd, &buffer, KIB, DRM_FTT_PLACE_DRAM, 0), EIO, "reset failed");
	CHECK_EQ(ping(fd), DRM_FTT_STATE_OUT_OF_SERVICE);
	log = kernel_log();
	CHECK(strstr(log, "stopped answering") && strstr(log, "reset failed"));
	CHECK(!strstr(log, "was reset"));

	sim("clear");
	set_parameter("hw_timeout_ms", PATIENT_MS);
	OK(tt_reset(fd));
	CHECK_EQ(ping(fd), DRM_FTT_STATE_READY);
}
